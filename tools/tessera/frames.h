// Lists of frames, and the names that have a frame's number in them.
#ifndef TESSERA_TOOLS_TESSERA_FRAMES_H
#define TESSERA_TOOLS_TESSERA_FRAMES_H

#include "arguments.h"

#include <limits.h>

// As 1-100x2,105.
bool is_frame_list(const char *text);
// Without a list there is one.
int64_t count_frames(const Job *job);
bool has_several_frames(const Job *job);
// Returns false past the end of the list, or if there is none.
bool find_frame(const Job *job, int64_t index, int64_t *frame);

// Whether ####, $F4 or %04d stands in it, of any width, outside the folders that exist under just that name.
bool is_numbered(const char *name);
// Says so if the result is too long, and returns the exit status.
int number_name(const char *name, int64_t frame, char numbered[PATH_MAX]);

// These two say that several frames would share this file, or which of the job's they would. They return the exit
// status.
int refuse_shared_name(const Job *job, const char *name);
int refuse_shared_names(const Job *job);

// Runs the job for each of its frames, with their numbers in its names, up to the first that fails. Without a list of
// frames it runs once, as it is. Returns the exit status.
int for_each_frame(const Job *job, int (*run)(Job *frame, void *context), void *context);

#endif

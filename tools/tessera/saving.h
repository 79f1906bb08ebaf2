// A job's files: none may take the place of another, and an interruption leaves none half written.
#ifndef TESSERA_TOOLS_TESSERA_SAVING_H
#define TESSERA_TOOLS_TESSERA_SAVING_H

#include "arguments.h"

// The length of a name without `extension`, or without any extension if that is NULL.
size_t stem_length(const char *name, size_t length, const char *extension);

// Neither need exist yet.
bool is_same_file(const char *a, const char *b);

// Whether it is one of the scene's images.
bool is_read_by(const TesseraScene *scene, const char *path);

// These three say what is wrong, if anything, and return the exit status. `scene` may be NULL. `start` is when the job
// began.
int refuse_overwriting(const Job *job, const TesseraScene *scene);
int check_job_outputs(const Job *job, const TesseraScene *scene);
int save_job(const Job *job, const TesseraPicture *picture, double start);

// Whether its pictures and its samples are there, and not empty.
bool has_all_outputs(const Job *job);

// Beside each output, with .unfinished before the extension.
void save_unfinished(const Job *job, const TesseraPicture *picture);
void remove_unfinished(const Job *job);

#endif

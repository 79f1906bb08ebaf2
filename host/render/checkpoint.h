// Checkpoint files: a render's state as blocks of bytes, behind a description of its job. docs/batch.md has the format.
#ifndef TESSERA_RENDER_CHECKPOINT_H
#define TESSERA_RENDER_CHECKPOINT_H

#include "base/file.h"
#include "scene/settings.h"

#include <cJSON.h>

enum { CHECKPOINT_VERSION = 1, MAX_BLOCKS = 8 };

typedef struct {
    struct {
        void *bytes;
        size_t size;
    } items[MAX_BLOCKS];
    size_t count;
} Blocks;

static inline void add_block(Blocks *blocks, void *bytes, size_t size)
{
    blocks->items[blocks->count].bytes = bytes;
    blocks->items[blocks->count++].size = size;
}

struct Checkpoint {
    const char *path;
    double every, saved_at; // in seconds, and by the clock
    const cJSON *job;
    double clamp; // on indirect light. The render sets it, unless it was found
    bool was_found, is_saved;
    Bytes file; // until it is restored
    size_t blocks_start;
};

// Reads the file if there is one, and refuses one that is damaged or of another job. Close it either way.
bool open_checkpoint(const char *path, double every, const cJSON *job, Checkpoint *checkpoint, Error *error);
void close_checkpoint(Checkpoint *checkpoint);

// Leaves the blocks alone if no file was found.
bool restore_checkpoint(Checkpoint *checkpoint, const Blocks *blocks, Error *error);
bool refuse_damaged_checkpoint(const Checkpoint *checkpoint, Error *error);

// Close the draft whether or not this succeeds.
bool draft_checkpoint(const Checkpoint *checkpoint, const Blocks *blocks, Draft *draft, Error *error);

#endif

// A film that lies on the host, while devices take tasks from it and hand back their sums. It is whole at any moment,
// so it can be saved at any moment, and a device that fails costs only its task.
#ifndef TESSERA_RENDER_SHARING_H
#define TESSERA_RENDER_SHARING_H

#include "render/bands.h"
#include "render/checkpoint.h"
#include "render/crew.h"

typedef struct {
    // On the member's thread. The first reads only its own bands, and the second has the film to itself.
    bool (*perform)(void *engine, Member *member, Task task, Progress progress);
    void (*commit)(void *engine, const Member *member, Task task);
    // On the caller's, with the film to itself. `in_hand` is the work that unfinished tasks have done.
    bool (*show)(void *engine, double in_hand, Error *error);
    void *engine;
    Crew *crew;
    Progress progress;
    FilmBands bands;
    Checkpoint *checkpoint; // or NULL
    Blocks blocks;          // that it holds
    bool is_unsaved;
    struct {
        double pace, last_work, work; // the last is of the task in hand
    } members[MAX_DEVICES];
} Sharing;

// A lone device without a checkpoint keeps the film to itself, which is faster.
static inline bool must_share(const Crew *crew, const Checkpoint *checkpoint)
{
    return checkpoint || count_present(crew) > 1;
}

// Adds the bands to the blocks, and fills those from the checkpoint if there is one. Its bands may have up to `end`.
bool resume_sharing(Sharing *sharing, uint32_t end, Error *error);

// Brings each band to `goal`.
bool share_bands(Sharing *sharing, uint32_t goal, Error *error);

// Saves what is new, if there is a checkpoint, and no more after that. A failure is only a notice.
void close_checkpoint_of(Sharing *sharing);

#endif

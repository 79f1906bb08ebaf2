// The devices that render one frame. One that fails leaves, and the rest go on.
#ifndef TESSERA_RENDER_CREW_H
#define TESSERA_RENDER_CREW_H

#include "render/device_scene.h"

#include <stdatomic.h>

typedef struct Crew Crew;

typedef struct {
    Crew *crew;
    DeviceScene *scene;
    Error error;    // of all its work
    uint64_t paths; // of the latest film
    bool has_left;
    // What its thread tells the caller's.
    atomic_bool has_failed, has_notice;
    _Atomic Stage stage;
    _Atomic double done;
    char notice[MESSAGE_SIZE];
} Member;

struct Crew {
    Member *members;
    size_t count;
    atomic_bool must_stop;
};

size_t count_present(const Crew *crew);
// NULL if all have left.
Member *first_present(const Crew *crew);

// Whether the others can take over from a member that has failed.
bool is_own_failure(const Member *member);
void tell_of_leaving(Progress progress, const Error *cause);

// Passes on the failure of a member that worked on the caller's thread. Returns false.
bool pass_failure(const Member *member, Error *error);

typedef struct {
    bool (*work)(void *context, Member *member, Progress progress); // it fails into the member's error
    bool (*watch)(void *context, Error *error);                     // on the caller's thread, ten times a second
    void *context;
} Shift;

// Each member works on a thread of its own. Fails if none is left, or for a cause that is not one device's.
bool work_together(Crew *crew, Shift shift, Progress progress, Error *error);

#endif

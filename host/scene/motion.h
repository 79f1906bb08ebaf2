// Transforms that change while the shutter is open, and boxes that follow what moves.
#ifndef TESSERA_SCENE_MOTION_H
#define TESSERA_SCENE_MOTION_H

#include "scene/scene.h"

enum { MAX_MOTION_KEYS = 1 << 16 };

static inline uint32_t key_count(const Scene *scene) { return scene->key_times ? scene->key_time_count : 2; }
static inline double key_time(const Scene *scene, uint32_t key)
{
    return scene->key_times ? scene->key_times[key] : key;
}
static inline double key_span(const Scene *scene) { return key_time(scene, key_count(scene) - 1) - key_time(scene, 0); }

typedef struct {
    double start, end;
} Period;

// From its earlier end to its later, rounded as kernels see them.
static inline Period shutter_period(const Scene *scene)
{
    const SceneCamera *camera = &scene->camera;
    return (Period){(float)least(camera->shutter_open, camera->shutter_close),
                    (float)most(camera->shutter_open, camera->shutter_close)};
}

// The longest time between the first key and a moment of the shutter.
static inline double longest_drift(const Scene *scene)
{
    Period shutter = shutter_period(scene);
    return most(fabs(shutter.start - key_time(scene, 0)), fabs(shutter.end - key_time(scene, 0)));
}

static inline double time_in(Period period, double share) { return period.start + (period.end - period.start) * share; }

// How many keys from its first a deforming mesh has come.
static inline double key_progress(const Scene *scene, const Mesh *mesh, double time)
{
    return clamp((time - key_time(scene, 0)) / most(key_span(scene), 1e-30), 0, 1) * mesh->later_keys;
}

// The way of a thing that moves with a transform's keys.
typedef struct {
    const Scene *scene;
    const Transform *keys; // NULL if it stays
    Transform inner;       // comes before the keys
    Vec3 origin;           // of the space that poses lead to, in world space
} Track;

// The first key must not flatten space. `first_pose` is the thing's there.
Track make_track(const Scene *scene, const Transform *keys, Vec3 origin, Transform first_pose);

// From one key to the next, a point is stretched, then turned, then shifted, and each changes at an even rate.
typedef struct {
    Transform stretch[2];
    Vec3 axis;
    double angle;
    Vec3 shift[2];
    double times[2];
} Leg;

Leg track_leg(const Track *track, uint32_t first_key);
Transform track_pose(const Track *track, double time);

// The boxes at a period's two ends. Their blend holds the thing at every time between.
typedef struct {
    Bounds start, end;
} Sweep;

static inline Bounds sweep_bounds(Sweep sweep) { return bounds_union(sweep.start, sweep.end); }

// An instance's track, and before it that of an object that moves within its own space.
typedef struct {
    Track inner, outer; // the first counts only if it has keys
} Route;

// For the object's space with its origin moved to `centre`, which `first_pose` takes to where the instance starts.
Route make_route(const Scene *scene, const SceneInstance *instance, Vec3 centre, Vec3 origin, Transform first_pose);
// Makes the route begin with `transform`.
void precede_route(Route *route, Transform transform);
Transform route_pose(const Route *route, double time);
// Of a box that is carried along it.
Sweep route_sweep(const Route *route, Period period, Bounds bounds);

static inline bool instance_moves(const SceneInstance *instance) { return instance->keys || instance->inner_keys; }

// Of all that an instance of an object with these bounds covers while the shutter is open.
Bounds instance_bounds(const Scene *scene, const SceneInstance *instance, Bounds bounds);

// Widens `sweep` to hold `bounds` at `share` of the way through its period.
void widen_sweep(Sweep *sweep, double share, Bounds bounds);

// Gives a still mesh a second key. `velocity` has `count` numbers: three, or three a vertex.
bool apply_velocity(const Scene *scene, Mesh *mesh, const double *velocity, size_t count, Place place, Error *error);

#endif

// A pool of paths on the device, and the loop that takes a run of samples through its stages.
#ifndef TESSERA_RENDER_WAVE_H
#define TESSERA_RENDER_WAVE_H

#include "render/device_scene.h"
#include "shared/frame.h"
#include "shared/wave.h"

typedef struct {
    uint64_t paths, rays, shadow_rays, shader_runs;
    uint64_t visibility_samples, lattice_points; // of the micropolygon engines; the second are not on diced grids
    uint32_t samples;                            // the most that a pixel got
    bool is_out_of_time;
} PathCounts;

static inline void add_counts(PathCounts *total, const PathCounts *more)
{
    total->paths += more->paths;
    total->rays += more->rays;
    total->shadow_rays += more->shadow_rays;
    total->shader_runs += more->shader_runs;
    total->visibility_samples += more->visibility_samples;
    total->lattice_points += more->lattice_points;
}

typedef struct {
    DeviceScene *scene;
    Frame frame;
    size_t segment_count, ring_size;
    size_t window; // with a texture cache: how many samples are traced together
    Buffer paths, stacks, constants, segments, frame_buffer, slots, report_buffer;
    SegmentReport *reports;
    cl_kernel begin_run, trace, shade, trace_shadows, report, dispatch, serve, hold, list_wishes;
    cl_kernel look_up;      // only with shadow maps
    cl_kernel sort_casters; // only in the wave that makes those
    cl_kernel travel, travel_shadows;
    PathCounts *counts; // the wave adds its rays and shader runs
    Error *error;
} Wave;

// Where a run's paths come from, and where their samples go.
typedef struct {
    bool (*generate)(void *user, uint32_t limit); // starts the run's samples below `limit` on free paths
    bool (*retire)(void *user, uint32_t first_group, uint32_t count);
    bool (*before_tracing)(void *user, uint32_t queue); // may be NULL
    void *user;
} RunEnds;

// The first parameters of a stage that has a frame and slots.
#define WAVE_ARGUMENTS(wave) \
    BUFFER_ARGUMENT((wave)->paths), BUFFER_ARGUMENT((wave)->segments), BUFFER_ARGUMENT((wave)->frame_buffer), \
        BUFFER_ARGUMENT((wave)->slots)

// Sizes it for `total_paths`, within the memory that is left. Close it whether or not this succeeds.
bool open_wave(DeviceScene *scene, const Frame *frame, uint64_t total_paths, PathCounts *counts, Wave *wave,
               Error *error);
void close_wave(Wave *wave);

// Takes each of the frame's `run.pixel_count` pixels from sample `first` on to `end`.
bool trace_samples(Wave *wave, RunEnds ends, uint32_t first, uint32_t end);

// With a geometry cache: takes the hits whose grids are absent out of their queues.
bool hold_paths(Wave *wave);

// With media: takes the rays that have just been traced through those.
bool travel(Wave *wave, size_t segments, uint32_t is_for_samples);

// For a kernel that does not read the heap.
bool launch_plain(Wave *wave, cl_kernel kernel, size_t groups, const Argument *arguments, size_t count);

// Of a kernel that retires `count` groups.
static inline size_t retiring_groups(const Wave *wave, uint32_t count)
{
    return (smaller(count, wave->frame.run.pixel_count) + RETIRED_PIXELS - 1) / RETIRED_PIXELS;
}

#endif

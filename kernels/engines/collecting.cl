// The stages on both sides of `trace` that find what a bucket's samples see, and the points that must be shaded for it.
#include "base/features.h"
#include "raster/records.h"
#include "raster/samples.h"
#include "raster/table.h"
#include "raster/vertices.h"

// Puts each sample's ray in a path, and in QUEUE_RAY unless it has its hit.
STAGE cast(WAVE_PARAMETERS, global const Frame *restrict frame, BUCKET_PARAMETERS, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, ~0U);
    GROUP_FOR (k, own_sample_count(count)) {
        uint sample = own_sample(list, first, k);
        SampleSite site = sample_site(heap, frame, area, sample);
        store_ray(segment, k, PATH_RAY, sample_ray(heap, frame, site), list ? layer_hit(layers + sample) : (Hit){0});
        if (HAS_PAGING)
            segment.state->wishes[k] = 0;
        if (!list || layer_stage(layers + sample) % SAMPLE_IS_COVERED == SAMPLE_SEEKS)
            enqueue(segment, QUEUE_RAY, k);
        if (list)
            continue;
        global float *record = record_at(frame, samples, sample);
        for (uint part = FILM_PASSES;
             part < frame->raster.record_floats - (frame->raster.has_clamps ? 0 : TAIL_INDIRECT); ++part)
            record[part] = 0;
        store_four(record + FILM_RGBA, (float4)(0, 0, 0, 1));
        record[FILM_WEIGHT] = 1;
        store_four(record + frame->film.pixel_floats, (float4)(site.offset, FLT_MAX, 0));
    }
    close_segment(segment);
}

typedef struct {
    Heap heap;
    global const Frame *frame;
    global uint *table;
    global Point *points;
    global RasterCounts *counts;
} Claimant;

// The latest of the times at which surfaces are shaded that is not after the ray's.
INLINE float shading_time(global const Frame *frame, float time)
{
    float open = frame->camera.shutter_open, span = frame->camera.shutter_close - open,
          steps = (float)frame->raster.motion_steps;
    return steps > 1 ? open + span * (clamp1(round_down((time - open) / span * steps), 0, steps - 1) / steps) : open;
}

INLINE void count_paths(Claimant claimant, uint paths)
{
    if (paths > peek(&claimant.counts->most_paths))
        atomic_max(&claimant.counts->most_paths, paths);
}

// Returns false if the surface is too large for a lattice.
INLINE bool share_vertices(Claimant claimant, Ray ray, Hit hit, global SampleLayer *layer)
{
    float time = shading_time(claimant.frame, ray.time);
    float2 at = 0;
    Lattice lattice = find_lattice(claimant.heap, claimant.frame, ray, hit, time, &at);
    if (!(lattice.cells.x <= MOST_CELLS && lattice.cells.y <= MOST_CELLS))
        return false;
    Stencil stencil = find_stencil(&lattice, at, claimant.frame->raster.shade_at);
    bool is_diced = hit_grid(claimant.heap, hit);
    uint8 prints = fingerprints(hit, is_diced ? 0 : hit.lane, time, &lattice, &stencil);
    layer->weights = stencil.weights;
    for (uint k = 0; k < 4; ++k) {
        if (((const float *)&stencil.weights)[k] == 0)
            continue;
        bool is_new = false;
        uint2 print = (uint2)(((const uint *)&prints)[k], ((const uint *)&prints)[4 + k]);
        uint place = layer->places[k] = claim_vertex(claimant.table, claimant.frame->raster.table_mask, print, &is_new);
        if (!is_new)
            continue;
        uint number = claimant.table[(size_t)place * ENTRY_WORDS + ENTRY_POINT] = atomic_inc(&claimant.counts->points);
        float4 vertex = (float4)(((const float *)&stencil.x)[k], ((const float *)&stencil.y)[k],
                                 ((const float *)&stencil.columns)[k], ((const float *)&stencil.rows)[k]);
        Hit found = hit; // copies, so that the common path keeps its own in registers
        Lattice owner = lattice;
        describe_vertex(claimant.heap, claimant.frame, &found, &owner, &vertex, time, claimant.points + number);
        count_paths(claimant, claimant.points[number].paths);
        if (!is_diced)
            atomic_inc(&claimant.counts->lattice_points);
    }
    return true;
}

// A pixel's samples share out the paths that one vertex would have.
INLINE void shade_alone(Claimant claimant, SampleSite site, Ray ray, Hit hit, global SampleLayer *layer)
{
    global const Raster *raster = &claimant.frame->raster;
    uint cells = raster->side * raster->side, paths = (raster->ray_samples + cells - 1) / cells;
    uint number = layer->places[0] = atomic_inc(&claimant.counts->points);
    claimant.points[number] = own_point(site, ray, hit, max1(1 / (float)raster->side, 0.25F), paths, POINT_OWN);
    layer->weights = (float4)(1, 0, 0, 0);
    count_paths(claimant, paths);
}

// Gives each sample its layer. With a geometry cache, `wishes` gets the grids that samples wait for.
STAGE claim(WAVE_PARAMETERS, global const Frame *restrict frame, BUCKET_PARAMETERS, global uint *table,
            global Point *restrict points, global RasterCounts *counts, global uint *wishes, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 0);
    Claimant claimant = {heap, frame, table, points, counts};
    (void)samples;
    GROUP_FOR (k, own_sample_count(count)) {
        uint sample = own_sample(list, first, k), before = list ? layer_stage(layers + sample) : SAMPLE_SEEKS;
        Hit hit = load_hit(segment, k, PATH_RAY);
        Ray ray = load_ray(segment, k, PATH_RAY);
        uint stage = SAMPLE_SHARES, wished = HAS_PAGING ? segment.state->wishes[k] >> WISH_GRID_SHIFT : 0;
        if (wished) {
            atomic_max(wishes + wished - 1, ~sample);
            stage = SAMPLE_SEEKS;
        } else if (!hit.leaf) {
            stage = SAMPLE_MISSED;
        } else if (before % SAMPLE_IS_COVERED == SAMPLE_WANTS_OWN ||
                   !share_vertices(claimant, ray, hit, layers + sample)) {
            shade_alone(claimant, sample_site(heap, frame, area, sample), ray, hit, layers + sample);
            stage = SAMPLE_HAS_OWN;
        }
        set_layer(layers + sample, hit, stage | (before & SAMPLE_IS_COVERED));
    }
}

// The stages on both sides of `trace` that find what a bucket's samples see, and the points that must be shaded for it.
#include "base/features.h"
#include "engines/travel.h"
#include "raster/cells.h"
#include "raster/records.h"
#include "raster/samples.h"
#include "raster/table.h"
#include "raster/vertices.h"

INLINE void begin_record(global const Frame *frame, global float *record, float2 offset)
{
    for (uint part = FILM_PASSES; part < frame->raster.record_floats - (frame->raster.has_clamps ? 0 : TAIL_INDIRECT);
         ++part)
        record[part] = 0;
    store_four(record + FILM_RGBA, (float4)(0, 0, 0, 1));
    record[FILM_WEIGHT] = 1;
    store_four(record + frame->film.pixel_floats, (float4)(offset, FLT_MAX, 0));
}

// Puts each sample's ray in a path, and in QUEUE_RAY unless it has its hit.
STAGE cast(WAVE_PARAMETERS, global const Frame *restrict frame, BUCKET_PARAMETERS, global const uint4 *restrict media,
           HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, ~0U);
    uint own_count = own_sample_count(count);
    GROUP_FOR (batch, (own_count + BATCH_SIZE - 1) / BATCH_SIZE) {
        uint start = batch * BATCH_SIZE, end = min(start + BATCH_SIZE, own_count);
        SampleSite sites[BATCH_SIZE];
        for (uint k = start; k < end; ++k)
            sites[k - start] = sample_site(heap, frame, area, own_sample(list, first, k));
        for (uint k = start; k < end; ++k)
            store_ray(segment, k, PATH_RAY, sample_ray(heap, frame, sites[k - start]),
                      list ? layer_hit(layers + own_sample(list, first, k)) : (Hit){0});
        for (uint k = start; k < end; ++k) {
            uint sample = own_sample(list, first, k);
            if (HAS_PAGING)
                segment.state->wishes[k] = 0;
            if (!list || layer_stage(layers + sample) % SAMPLE_IS_COVERED == SAMPLE_SEEKS)
                enqueue(segment, QUEUE_RAY, k);
            for (uint field = 0; HAS_VOLUMES && list && field < SAMPLE_MEDIA_FIELDS; ++field)
                *path_words(segment, k, PATH_MEDIA + field) = media[(size_t)sample * SAMPLE_MEDIA_FIELDS + field];
            if (!list)
                start_in_cameras_medium(heap, segment, k);
            if (!list)
                begin_record(frame, record_at(frame, samples, sample), sites[k - start].offset);
        }
    }
    close_segment(segment);
}

typedef struct {
    Heap heap;
    global const Frame *frame;
    global uint *table;
    global Point *points;
    global RasterCounts *counts;
    Segment segment;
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

// With media, a point is in those of the sample that made it.
INLINE void store_point_at(const Claimant *claimant, uint number, Point point, uint path)
{
    claimant->points[number] = point;
    for (uint field = 0; HAS_VOLUMES && field < POINT_MEDIA_FIELDS; ++field)
        ((global uint4 *)claimant->points)[point_media_start(claimant->frame, number) + field] =
            *path_words(claimant->segment, path, PATH_MEDIA + field);
    count_paths(*claimant, point.paths);
}

// A sample that has a hit, on its way to its vertices.
typedef struct {
    Stencil stencil;
    uint8 prints;
    Ray ray; // in the space of the hit's instance
    Lattice lattice;
    Hit hit;
    float2 at;
    float time;
    uint path, sample;
} Seeker;

// NOLINTBEGIN(clang-analyzer-core.*): it cannot tell that each loop of `claim` covers the same seekers
INLINE void choose_lattice(Claimant claimant, Seeker *seeker)
{
    Heap heap = claimant.heap;
#ifdef FEATURE_VOLUMES
    if (hit_medium(heap, seeker->hit)) {
        seeker->lattice =
            cell_lattice(heap, claimant.frame, seeker->ray, &seeker->hit,
                         load_media(claimant.segment, seeker->path, PATH_RAY).slab, seeker->time, &seeker->at);
        return;
    }
#endif
    seeker->lattice = find_lattice(heap, claimant.frame, seeker->ray, seeker->hit, seeker->time, &seeker->at);
}

INLINE void find_vertices(Claimant claimant, Seeker *seeker)
{
    seeker->stencil = find_stencil(&seeker->lattice, seeker->at, claimant.frame->raster.shade_at);
}

INLINE void name_vertices(Claimant claimant, Seeker *seeker)
{
    uint part = hit_grid(claimant.heap, seeker->hit) ? 0 : seeker->hit.lane;
    if (HAS_VOLUMES) { // samples in other media, or in another slab, must not share
        uint4 media = *path_words(claimant.segment, seeker->path, PATH_MEDIA),
              instances = *path_words(claimant.segment, seeker->path, PATH_MEDIA + 1);
        uint slab = hit_medium(claimant.heap, seeker->hit) ? as_uint(seeker->hit.t) : 0;
        part += hash32(hash32(media.x + hash32(media.y + hash32(slab))) + instances.x + 3 * instances.y +
                       5 * instances.z + 7 * instances.w);
    }
    seeker->prints = fingerprints(seeker->hit, part, seeker->time, &seeker->lattice, &seeker->stencil);
#pragma unroll
    for (uint k = 0; k < 4; ++k)
        prefetch_line(claimant.table +
                      (size_t)first_place(((const uint *)&seeker->prints)[k], claimant.frame->raster.table_mask) *
                          ENTRY_WORDS);
}

OUTLINE void add_vertex(const Claimant *claimant, const Seeker *seeker, uint k, uint place)
{
    uint number = claimant->table[(size_t)place * ENTRY_WORDS + ENTRY_POINT] = atomic_inc(&claimant->counts->points);
    const Stencil *stencil = &seeker->stencil;
    float4 vertex = (float4)(((const float *)&stencil->x)[k], ((const float *)&stencil->y)[k],
                             ((const float *)&stencil->columns)[k], ((const float *)&stencil->rows)[k]);
    Point point =
        hit_medium(claimant->heap, seeker->hit)
            ? cell_point(claimant->heap, claimant->frame, seeker->hit, &seeker->lattice, vertex, seeker->time)
            : vertex_point(claimant->heap, claimant->frame, seeker->hit, &seeker->lattice, vertex, seeker->time);
    store_point_at(claimant, number, point, seeker->path);
    if (!hit_grid(claimant->heap, seeker->hit))
        atomic_inc(&claimant->counts->lattice_points);
}

INLINE void claim_vertices(Claimant claimant, const Seeker *seeker, global SampleLayer *layer)
{
    layer->weights = seeker->stencil.weights;
#pragma unroll
    for (uint k = 0; k < 4; ++k) {
        if (((const float *)&seeker->stencil.weights)[k] == 0)
            continue;
        bool is_new = false;
        uint2 print = (uint2)(((const uint *)&seeker->prints)[k], ((const uint *)&seeker->prints)[4 + k]);
        layer->places[k] = claim_vertex(claimant.table, claimant.frame->raster.table_mask, print, &is_new);
        if (is_new) {
            Claimant copy = claimant; // so that the other samples keep theirs in registers
            add_vertex(&copy, seeker, k, layer->places[k]);
        }
    }
}

// A pixel's samples share out the paths that one vertex would have.
OUTLINE void shade_alone(const Claimant *given, const int4 *area, uint path, uint sample, global SampleLayer *layer)
{
    Claimant claimant = *given;
    Hit hit = load_hit(claimant.segment, path, PATH_RAY);
    global const Raster *raster = &claimant.frame->raster;
    uint cells = raster->side * raster->side, paths = (raster->ray_samples + cells - 1) / cells;
    uint number = layer->places[0] = atomic_inc(&claimant.counts->points);
    store_point_at(given, number,
                   own_point(sample_site(claimant.heap, claimant.frame, *area, sample),
                             load_ray(claimant.segment, path, PATH_RAY), hit, max1(1 / (float)raster->side, 0.25F),
                             paths, POINT_OWN),
                   path);
    layer->weights = (float4)(1, 0, 0, 0);
    set_layer(layer, hit, SAMPLE_HAS_OWN | (layer_stage(layer) & SAMPLE_IS_COVERED));
}

// Gives each sample its layer. With a geometry cache, `wishes` gets the grids that samples wait for.
STAGE claim(WAVE_PARAMETERS, global const Frame *restrict frame, BUCKET_PARAMETERS, global uint4 *restrict media,
            global uint *table, global Point *restrict points, global RasterCounts *counts, global uint *wishes,
            HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 0);
    const Claimant claimant = {heap, frame, table, points, counts, segment}, spare = claimant;
    (void)samples;
    uint own_count = own_sample_count(count);
    GROUP_FOR (batch, (own_count + BATCH_SIZE - 1) / BATCH_SIZE) {
        Seeker seekers[BATCH_SIZE], *end = seekers;
        for (uint k = batch * BATCH_SIZE; k < min((batch + 1) * BATCH_SIZE, own_count); ++k) {
            uint sample = own_sample(list, first, k), before = list ? layer_stage(layers + sample) : SAMPLE_SEEKS;
            uint wished = HAS_PAGING ? segment.state->wishes[k] >> WISH_GRID_SHIFT : 0;
            Hit hit = load_hit(segment, k, PATH_RAY);
            prefetch_line(path_field(segment, min(k + 2 * BATCH_SIZE, own_count - 1), PATH_RAY));
            for (uint field = 0; HAS_VOLUMES && field < SAMPLE_MEDIA_FIELDS; ++field)
                media[(size_t)sample * SAMPLE_MEDIA_FIELDS + field] = *path_words(segment, k, PATH_MEDIA + field);
            bool goes_on = wished || hit_container(heap, hit);
            set_layer(layers + sample, hit,
                      (goes_on    ? SAMPLE_SEEKS
                       : hit.leaf ? SAMPLE_SHARES
                                  : SAMPLE_MISSED) |
                          (before & SAMPLE_IS_COVERED));
            if (wished) {
                atomic_max(wishes + wished - 1, ~sample);
            } else if (before % SAMPLE_IS_COVERED == SAMPLE_WANTS_OWN) {
                shade_alone(&spare, &area, k, sample, layers + sample);
            } else {
                prefetch_line(BVH_RECORD(heap, uchar, hit.leaf));
                end->hit = hit;
                end->path = k;
                end->sample = sample;
                end += hit.leaf && !goes_on;
            }
        }
        // One loop a step, as in shading.
        for (Seeker *seeker = seekers; seeker < end; ++seeker) {
            seeker->ray = ray_in_instance(heap, load_ray(segment, seeker->path, PATH_RAY), seeker->hit.instance);
            seeker->time = shading_time(frame, seeker->ray.time);
        }
        for (Seeker *seeker = seekers; seeker < end; ++seeker)
            choose_lattice(claimant, seeker);
        for (Seeker *seeker = seekers; seeker < end; ++seeker)
            find_vertices(claimant, seeker);
        for (Seeker *seeker = seekers; seeker < end; ++seeker)
            name_vertices(claimant, seeker);
        for (Seeker *seeker = seekers; seeker < end; ++seeker) {
            if (seeker->lattice.cells.x <= MOST_CELLS && seeker->lattice.cells.y <= MOST_CELLS)
                claim_vertices(claimant, seeker, layers + seeker->sample);
            else
                shade_alone(&spare, &area, seeker->path, seeker->sample, layers + seeker->sample);
        }
    }
}
// NOLINTEND(clang-analyzer-core.*)

// The stages that put a layer's shading, its fog and at last the environment behind what a sample has so far.
#include "engines/passes.h"
#include "lights/lights.h"
#include "raster/records.h"
#include "raster/samples.h"

// What lets less through is opaque.
#define LEAST_CLEAR 1e-6F
// Deep in hair or smoke, samples that let less through go on only by chance, and count for more if they do.
#define LEAST_CLEAR_IN_HAIR 0.125F
#define LEAST_CLEAR_IN_SMOKE (1.0F / 64)

// A layer as its sample sees it.
typedef struct {
    global const float *records[4];
    float4 weights;
    float4 colour; // w: its alpha, less its mean opacity
    float4 cover;  // as a point's tail
    float share;   // of the data passes
} Blend;

INLINE Blend blend_layer(global const Frame *frame, global const SampleLayer *layer, global const uint *table,
                         global float *values)
{
    Blend blend = {.weights = layer->weights};
    bool is_shared = layer_stage(layer) % SAMPLE_IS_COVERED == SAMPLE_SHARES;
#pragma unroll
    for (uint k = 0; k < 4; ++k) {
        float weight = ((global const float *)&layer->weights)[k];
        if (weight == 0)
            continue;
        uint place = layer->places[k];
        global const float *record = blend.records[k] =
            record_at(frame, values, is_shared ? table[(size_t)place * ENTRY_WORDS + ENTRY_POINT] : place);
        blend.colour += load_four(record + FILM_RGBA) * weight;
        blend.share += record[FILM_WEIGHT] * weight;
        blend.cover += load_four(record + frame->film.pixel_floats) * weight;
    }
    blend.colour.w -= blend.share;
    blend.cover.w = is_shared ? blend.cover.w : 0;
    return blend;
}

// A CPU fetches what later samples read: the layer first, then the table's entries that it names, then their points.
INLINE void prefetch_layers(global const Frame *frame, global const SampleLayer *layers, global float *samples,
                            global const uint *table, global float *values, uint3 later)
{
    prefetch_line(layers + later.z);
    prefetch_line(record_at(frame, samples, later.z));
#pragma unroll
    for (uint k = 0; k < 4; k += 2) {
        prefetch_line(table + (size_t)(layers[later.y].places[k] & frame->raster.table_mask) * ENTRY_WORDS);
        prefetch_line(record_at(
            frame, values,
            table[(size_t)(layers[later.x].places[k] & frame->raster.table_mask) * ENTRY_WORDS + ENTRY_POINT]));
    }
}

INLINE bool has_shading(uint stage)
{
    return stage % SAMPLE_IS_COVERED == SAMPLE_SHARES || stage % SAMPLE_IS_COVERED == SAMPLE_HAS_OWN;
}

// Makes the cache's first points those of the samples' fog, with their layers' colours as their values.
STAGE ready_fog(global const Frame *restrict frame, BUCKET_PARAMETERS, global const uint *restrict table,
                global Point *restrict points, global float *restrict values, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    (void)samples;
    GROUP_FOR (k, own_sample_count(count)) {
        uint sample = own_sample(list, first, k), number = own_sample(0, 0, k);
        points[number].paths = 0;
        points[number].kind = POINT_FOG;
        if (!has_shading(layer_stage(layers + sample)))
            continue;
        Blend blend = blend_layer(frame, layers + sample, table, values);
        global float *record = record_at(frame, values, number);
        store_four(record + FILM_RGBA, blend.colour + (float4)(0, 0, 0, 1));
        store_four(record + frame->film.pixel_floats, blend.cover);
        Hit hit = layer_hit(layers + sample);
        bool is_hole = largest(abs3(blend.colour.xyz) + abs3(blend.cover.xyz - 1)) < LEAST_CLEAR;
        if (is_hole || blend.cover.w > 0 || is_holdout(heap, hit, HEAP_RECORD(heap, Surface, hit_face(heap, hit).x)))
            continue;
        SampleSite site = sample_site(heap, frame, area, sample);
        points[number] = own_point(site, sample_ray(heap, frame, site), hit, 1, 1, POINT_FOG);
    }
}

INLINE void add_background(Heap heap, global const Frame *frame, int4 area, uint sample, global float *record,
                           float3 clear)
{
    global const FilmLayout *film = &frame->film;
    if (film->is_transparent) {
        record[FILM_RGBA + 3] -= average(clear);
        return;
    }
    if (!shading_header(heap)->has_environment)
        return;
    float3 direction = HAS_TEXTURES ? sample_ray(heap, frame, sample_site(heap, frame, area, sample)).direction : 0;
    for (uint k = 0; k < scene_header(heap)->far_light_count; ++k) {
        global const Light *light = scene_light(heap, k);
        float3 radiance = clear * far_radiance(heap, light, direction).xyz;
        store_four(record + FILM_RGBA, load_four(record + FILM_RGBA) + (float4)(radiance, 0));
        if (film->pass_count)
            add_to_light_passes(film, record, radiance, LEDGER_BACKGROUND, light->flags >> LIGHT_LAYER_SHIFT);
    }
}

// `light` is what the layer's own is multiplied by.
INLINE void add_layer_passes(global const Frame *frame, global float *record, const Blend *blend, float3 light)
{
    global const FilmLayout *film = &frame->film;
    float left = record[FILM_WEIGHT], exports = left == 1 && blend->share > 0 ? 1 / blend->share : 0;
    for (uint k = 0; k < 4; ++k) {
        float weight = ((const float *)&blend->weights)[k];
        if (weight == 0)
            continue;
        Shares shares = {light * weight, left * weight, exports * weight};
        add_passes(film, record, blend->records[k], &shares);
        if (frame->raster.has_clamps)
            add_to_film(record + film->pixel_floats + TAIL_INDIRECT,
                        (float4)(load_three(blend->records[k] + film->pixel_floats + TAIL_INDIRECT) * shares.light, 0),
                        3);
    }
    record[FILM_WEIGHT] = min1(left * max1(1 - blend->share, 0.0F), blend->share > 0 ? ALMOST_ONE : 1);
}

// `fogged` is the layer after its fog, or 0. Returns what the sample lets through afterwards.
INLINE float3 add_layer(global const Frame *frame, global float *record, Blend *blend, global const float *fogged,
                        float3 clear, float depth)
{
    global const FilmLayout *film = &frame->film;
    Fogging fog = {1, 0};
    if (fogged) {
        float4 colour = load_four(fogged + FILM_RGBA) - (float4)(0, 0, 0, 1);
        fog = fog_between(blend->colour.xyz, colour.xyz);
        blend->colour = colour;
        blend->cover = load_four(fogged + film->pixel_floats);
    }
    store_four(record + FILM_RGBA, load_four(record + FILM_RGBA) + blend->colour * (float4)(clear, average(clear)));
    global float *top = record + film->pixel_floats + TAIL_DEPTH;
    *top = blend->share > 0 ? min1(*top, depth) : *top;
    if (film->pass_count)
        add_layer_passes(frame, record, blend, clear * fog.kept);
    if (film->pass_count && fogged)
        add_to_light_passes(film, record, clear * fog.added, LEDGER_DIRECT + SCATTER_VOLUME, 0);
    return clear * blend->cover.xyz;
}

INLINE float3 thin_out(Heap heap, global const Frame *frame, int4 area, uint sample, Hit hit, float3 clear)
{
    float chance = largest(clear) * (1 / (hit_medium(heap, hit) ? LEAST_CLEAR_IN_SMOKE : LEAST_CLEAR_IN_HAIR));
    if (chance >= 1 || chance == 0 || !(hit_curve(heap, hit) || hit_medium(heap, hit)))
        return clear;
    SampleSite site = sample_site(heap, frame, area, sample);
    uint state = site.key + hash32(site.index + hash32(as_uint(hit.t)));
    return keep_if(clear / chance, next_random(&state) < chance);
}

// NOLINTBEGIN(clang-analyzer-core.*): it follows one work-item, and misses what the others write
// Samples that are not finished go to `next`. `clears` holds what each of those lets through.
STAGE collapse(global const Frame *restrict frame, BUCKET_PARAMETERS, global const uint *restrict table,
               global float *restrict values, global float4 *restrict clears, global uint *restrict next,
               global RasterCounts *counts, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    GROUP_SHARED uint unfinished[SEGMENT_PATHS], unfinished_count, start;
    if (group_rank() == 0)
        unfinished_count = 0;
    group_barrier();
    GROUP_FOR (k, own_sample_count(count)) {
        uint sample = own_sample(list, first, k), stage = layer_stage(layers + sample);
        if (GROUP_SIZE == 1 && list && k + 24 < own_sample_count(count))
            prefetch_layers(frame, layers, samples, table, values,
                            (uint3)(own_sample(list, first, k + 8), own_sample(list, first, k + 16),
                                    own_sample(list, first, k + 24)));
        global float *record = record_at(frame, samples, sample);
        float3 clear = stage & SAMPLE_IS_COVERED ? clears[sample].xyz : 1;
        bool goes_on = stage % SAMPLE_IS_COVERED != SAMPLE_MISSED;
        if (!goes_on) {
            add_background(heap, frame, area, sample, record, clear);
        } else if (has_shading(stage)) {
            Blend blend = blend_layer(frame, layers + sample, table, values);
            Hit hit = layer_hit(layers + sample);
            if (blend.cover.w > 0) {
                set_layer(layers + sample, hit, SAMPLE_WANTS_OWN | (stage & SAMPLE_IS_COVERED));
            } else {
                global const float *fogged =
                    frame->raster.fog_place == FOG_AT_COLLAPSE ? record_at(frame, values, own_sample(0, 0, k)) : 0;
                clear = add_layer(frame, record, &blend, fogged, clear, hit.t);
                clear = thin_out(heap, frame, area, sample, hit, clear);
                goes_on = largest(clear) > LEAST_CLEAR;
                if (goes_on) {
                    clears[sample] = (float4)(clear, 0);
                    set_layer(layers + sample, hit, SAMPLE_SEEKS | SAMPLE_IS_COVERED);
                }
            }
        }
        if (goes_on)
            unfinished[group_add(&unfinished_count, 1)] = sample;
        else if (frame->raster.has_clamps)
            clamp_record(&frame->film, record);
    }
    group_barrier();
    if (group_rank() == 0)
        start = atomic_add(&counts->unfinished, unfinished_count);
    group_barrier();
    GROUP_FOR (k, unfinished_count)
        next[start + k] = unfinished[k];
}
// NOLINTEND(clang-analyzer-core.*)

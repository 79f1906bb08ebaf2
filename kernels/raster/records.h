// Adds records to each other: points to a sample, and samples to the film.
#ifndef KERNELS_RASTER_RECORDS_H
#define KERNELS_RASTER_RECORDS_H

#include "film/layers.h"
#include "shared/buckets.h"

// What each kind of pass is multiplied by.
typedef struct {
    float3 light;
    float data, exports;
} Shares;

INLINE global float *record_at(global const Frame *frame, global float *records, uint index)
{
    return records + (size_t)index * frame->raster.record_floats;
}

// In uint4s from the first point.
INLINE size_t point_media_start(global const Frame *frame, uint number)
{
    return (frame->raster.table_mask / 2 + 1) * (sizeof(Point) / sizeof(uint4)) + (size_t)number * POINT_MEDIA_FIELDS;
}

OUTLINE void add_passes(global const FilmLayout *film, global float *to, global const float *from, const Shares *shares)
{
    for (global const FilmPass *pass = film->passes; pass < film->passes + film->pass_count; ++pass) {
        global float *sums = to + pass->film_offset;
        global const float *values = from + pass->film_offset;
        if (is_light_pass(pass->kind)) {
            for (uint k = 0; k < pass->floats; k += 3)
                add_to_film(sums + k, (float4)(load_three(values + k) * shares->light, 0), 3);
        } else if (pass->kind == PASS_CRYPTOMATTE) {
            for (uint k = 0; k < pass->floats; k += 2)
                if (values[k] != 0 && values[k + 1] * shares->data != 0)
                    count_id(sums + k - k % (2 * MATTE_PLACES), values[k], values[k + 1] * shares->data);
        } else if (pass->filter == PASS_FILTERED) {
            float share = pass->kind == PASS_EXPORT    ? shares->exports
                          : pass->kind == PASS_REMOVED ? average(shares->light)
                                                       : shares->data;
            for (uint k = 0; k < pass->floats; ++k)
                sums[k] += values[k] * share;
        }
    }
}

// For light that no point has: `part` is its layer among the light passes, and `group` among the light groups.
OUTLINE void add_to_light_passes(global const FilmLayout *film, global float *record, float3 light, uint part,
                                 uint group)
{
    for (global const FilmPass *pass = film->passes; pass < film->passes + film->pass_count; ++pass)
        if (is_light_pass(pass->kind) && pass->kind != PASS_INDIRECT)
            add_to_film(record + pass->film_offset + (size_t)3 * (pass->kind == PASS_LIGHT ? part : group),
                        (float4)(light, 0), 3);
}

// Each path was clamped, but layers, fog and the background can add up to more.
OUTLINE void clamp_record(global const FilmLayout *film, global float *record)
{
    float3 colour = load_three(record + FILM_RGBA), indirect = load_three(record + film->pixel_floats + TAIL_INDIRECT);
    ClampedSample clamped = clamp_totals(film, colour - indirect, indirect);
    if (clamped.factors.x == 1 && clamped.factors.y == 1)
        return;
    vstore3(clamped.colour, 0, record + FILM_RGBA);
    float3 ratio = colour != 0 ? clamped.colour / colour : 1;
    for (global const FilmPass *pass = film->passes; pass < film->passes + film->pass_count; ++pass) {
        global float *sums = record + pass->film_offset;
        if (pass->kind == PASS_REMOVED)
            *sums += average(colour - clamped.colour);
        for (uint k = 0; is_light_pass(pass->kind) && k < pass->floats; k += 3) {
            float factor =
                pass->kind == PASS_LIGHT && k < 3 * LEDGER_SAMPLED_SPLIT ? clamped.factors.x : clamped.factors.y;
            vstore3(load_three(sums + k) * (pass->kind == PASS_LIGHT_GROUPS ? ratio : factor), 0, sums + k);
        }
    }
}

#endif

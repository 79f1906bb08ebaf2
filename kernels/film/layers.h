// Adds the passes of one pixel's samples to the film.
#ifndef KERNELS_FILM_LAYERS_H
#define KERNELS_FILM_LAYERS_H

#include "film/clamp.h"
#include "film/ledger.h"

typedef struct {
    global const Frame *frame;
    global const float4 *slots;
    uint first, count;
    float2 factors[MAX_GROUP_SAMPLES]; // of each sample's direct and indirect light, with its weight
} Group;

INLINE global const float4 *group_slot(const Group *group, uint k)
{
    return group->slots + slot_start(group->frame, group->first + k);
}

INLINE void add_to_film(global float *sums, float4 value, uint channels)
{
    const float *parts = (const float *)&value;
    for (uint channel = 0; channel < channels; ++channel)
        sums[channel] += parts[channel];
}

// Fog changes a total after its parts are known. What it took dims them all, and what it added is left over.
typedef struct {
    float3 kept, added;
} Fogging;

INLINE Fogging fog_between(float3 before, float3 after)
{
    int3 is_dimmed = before > after && after >= 0;
    return (Fogging){is_dimmed ? after / before : 1, is_dimmed ? 0 : after - before};
}

INLINE Fogging fogging(global const FilmLayout *film, float3 total, global const float4 *parts, uint count,
                       size_t stride)
{
    if (!film->has_fog)
        return (Fogging){1, 0};
    float3 sum = 0;
    for (size_t k = 0; k < count; ++k)
        sum += parts[k * stride].xyz;
    return fog_between(sum, total);
}

INLINE void retire_light(const Group *group, FilmPass pass, global float *sums)
{
    float3 direct[LEDGER_SAMPLED_SPLIT] = {0}, indirect[SCATTER_KINDS] = {0};
    for (uint k = 0; k < group->count; ++k) {
        global const float4 *slot = group_slot(group, k), *fields = slot + pass.field;
        if (group->factors[k].x != 0) {
            Fogging fog = fogging(&group->frame->film, slot[SLOT_DIRECT].xyz, fields, LEDGER_SAMPLED_SPLIT, 1);
#pragma unroll
            for (uint part = 0; part < LEDGER_SAMPLED_SPLIT; ++part)
                direct[part] += fields[part].xyz * (fog.kept * group->factors[k].x);
            direct[LEDGER_DIRECT + SCATTER_VOLUME] += fog.added * group->factors[k].x;
        }
        float3 light = scaled_light(slot[SLOT_INDIRECT].xyz, group->factors[k].y);
        indirect[SCATTER_GLOSSY] += glossy_part(fields[LEDGER_BOUNCED_SPLIT], light);
        indirect[(int)fields[LEDGER_BOUNCED_SPLIT].w] += other_part(fields[LEDGER_BOUNCED_SPLIT], light);
    }
    for (size_t part = 0; part < LEDGER_SAMPLED_SPLIT + SCATTER_KINDS; ++part)
        add_to_film(sums + 3 * part,
                    (float4)(part < LEDGER_SAMPLED_SPLIT ? direct[part] : indirect[part - LEDGER_SAMPLED_SPLIT], 0), 3);
}

INLINE void retire_light_groups(const Group *group, FilmPass pass, global float *sums)
{
    uint count = pass.floats / 3;
    for (uint k = 0; k < 2 * group->count; ++k) {
        global const float4 *slot = group_slot(group, k / 2) + k % 2;
        float factor = k % 2 ? group->factors[k / 2].y : group->factors[k / 2].x;
        Fogging fog = fogging(&group->frame->film, slot[SLOT_DIRECT].xyz, slot + pass.field, count, 2);
        for (size_t layer = 0; layer < count && factor != 0; ++layer)
            add_to_film(sums + 3 * layer,
                        (float4)((slot[pass.field + 2 * layer].xyz * fog.kept + (layer ? 0 : fog.added)) * factor, 0),
                        3);
    }
}

// A pixel's table has pairs of an id and its weight. When it is full, a new id takes the place of the lightest.
INLINE void count_id(global float *table, float id, float weight)
{
    size_t place = 0;
    for (size_t k = 0; k < MATTE_PLACES; ++k) {
        if (table[2 * k] == id) {
            table[2 * k + 1] += weight;
            return;
        }
        place = abs1(table[2 * k + 1]) < abs1(table[2 * place + 1]) ? k : place;
    }
    table[2 * place] = id;
    table[2 * place + 1] = weight;
}

INLINE void retire_mattes(const Group *group, FilmPass pass, global float *sums)
{
    for (uint k = 0; k < group->count; ++k) {
        global const float4 *slot = group_slot(group, k);
        if (slot[pass.field].x == 0)
            continue;
        count_id(sums, slot[pass.field].x, slot[SLOT_INDIRECT].w);
        count_id(sums + (size_t)2 * MATTE_PLACES, slot[pass.field].y, slot[SLOT_INDIRECT].w);
    }
}

// What is not a number was never light.
INLINE float removed_light(const Group *group)
{
    float sum = 0;
    for (uint k = 0; k < group->count; ++k) {
        global const float4 *slot = group_slot(group, k);
        float2 cut = (float2)(average(slot[SLOT_DIRECT].xyz), average(slot[SLOT_INDIRECT].xyz)) *
                     (slot[SLOT_INDIRECT].w - group->factors[k]);
        sum += is_finite(cut.x + cut.y) ? cut.x + cut.y : 0;
    }
    return sum;
}

INLINE void retire_histogram(const Group *group, global float *sums)
{
    float highest = exp2(HISTOGRAM_LOWEST_POWER + (float)HISTOGRAM_BINS / HISTOGRAM_BINS_A_POWER);
    for (uint k = 0; k < group->count; ++k) {
        global const float4 *slot = group_slot(group, k);
        float exposure = group->frame->film.exposure;
        float direct =
            min1(average(abs3(scaled_light(slot[SLOT_DIRECT].xyz, group->factors[k].x))) * exposure, highest);
        float indirect =
            min1(average(abs3(scaled_light(slot[SLOT_INDIRECT].xyz, group->factors[k].y))) * exposure, highest);
        float place = (log2(indirect + 1e-30F) - HISTOGRAM_LOWEST_POWER) * HISTOGRAM_BINS_A_POWER;
        add_to_film(sums + HISTOGRAM_DIRECT, (float4)(direct, direct * direct, 0, 0), 2);
        add_to_film(sums + HISTOGRAM_FIRST_BIN + 3 * (size_t)(int)clamp1(place, 0, HISTOGRAM_BINS - 1),
                    (float4)(1, indirect, indirect * indirect, 0), 3);
    }
}

INLINE void retire_pass(const Group *group, FilmPass pass, bool is_first_group, global float *sums)
{
    if (pass.kind == PASS_LIGHT) {
        retire_light(group, pass, sums);
    } else if (pass.kind == PASS_LIGHT_GROUPS) {
        retire_light_groups(group, pass, sums);
    } else if (pass.kind == PASS_CRYPTOMATTE) {
        retire_mattes(group, pass, sums);
    } else if (pass.kind == PASS_REMOVED) {
        *sums += removed_light(group);
    } else if (pass.kind == PASS_INDIRECT) {
        float3 sum = 0;
        for (uint k = 0; k < group->count; ++k)
            sum += scaled_light(group_slot(group, k)[SLOT_INDIRECT].xyz, group->factors[k].y);
        add_to_film(sums, (float4)(sum, 0), 3);
    } else if (pass.kind == PASS_HISTOGRAM) {
        retire_histogram(group, sums);
    } else if (pass.kind == PASS_SAMPLES) {
        *sums += (float)group->count;
    } else if (pass.filter == PASS_UNFILTERED) {
        add_to_film(sums, is_first_group ? group_slot(group, 0)[pass.field] : 0, pass.floats);
    } else {
        float4 sum = 0;
        for (uint k = 0; k < group->count; ++k)
            sum += group_slot(group, k)[pass.field] * group_slot(group, k)[SLOT_INDIRECT].w;
        add_to_film(sums, sum, pass.floats);
    }
}

#endif

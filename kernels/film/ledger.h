// Adds light to a sample's slot: to its direct or indirect total, and to the passes that split those.
#ifndef KERNELS_FILM_LEDGER_H
#define KERNELS_FILM_LEDGER_H

#include "film/slots.h"

// An account names the total in its lowest bit. Passes that are on add the way that the light came, and its group
// from 1.
enum { WAY_SHIFT = 1, WAY_BITS = 7, GROUP_SHIFT = 4, NO_ACCOUNT = 0xffff };

enum {
    WAY_INDIRECT,
    WAY_EMISSION,
    WAY_BACKGROUND,
    WAY_SAMPLED, // by a shadow ray from the first surface
    WAY_BOUNCED, // by the ray that left it
    WAY_OCCLUSION,
};

// Light that has bounced at most once on its way to the camera is direct.
INLINE uint total_account(uint bounces) { return bounces <= 1 ? SLOT_DIRECT : SLOT_INDIRECT; }

// How one direction's light is shared among the kinds of lobe: xyz is glossy, and the rest of the kind in w.
INLINE float4 lobe_split(float3 glossy, uint kind) { return (float4)(glossy, (float)kind); }

INLINE float3 glossy_part(float4 split, float3 light) { return light * split.xyz; }
INLINE float3 other_part(float4 split, float3 light) { return light * (1 - split.xyz); }

OUTLINE void deposit_in_passes(global const FilmLayout *film, global float4 *slot, uint account, float3 light)
{
    uint way = account >> WAY_SHIFT & WAY_BITS, total = account & 1;
    if (way == WAY_OCCLUSION) {
        slot[film->fields[PASS_AO]].x += average(light);
        return;
    }
    slot[total] += (float4)(light, 0);
    if (film->fields[PASS_LIGHT_GROUPS])
        slot[film->fields[PASS_LIGHT_GROUPS] + 2 * ((account >> GROUP_SHIFT) - 1) + total] += (float4)(light, 0);
    if (!film->fields[PASS_LIGHT] || way == WAY_INDIRECT)
        return;
    global float4 *fields = slot + film->fields[PASS_LIGHT];
    if (way < WAY_SAMPLED) {
        fields[way == WAY_EMISSION ? LEDGER_EMISSION : LEDGER_BACKGROUND] += (float4)(light, 0);
        return;
    }
    float4 split = fields[way == WAY_SAMPLED ? LEDGER_SAMPLED_SPLIT : LEDGER_BOUNCED_SPLIT];
    fields[LEDGER_DIRECT + SCATTER_GLOSSY] += (float4)(glossy_part(split, light), 0);
    fields[LEDGER_DIRECT + (int)split.w] += (float4)(other_part(split, light), 0);
}

INLINE void deposit(global const FilmLayout *film, global float4 *slot, uint account, float3 light)
{
    if (account <= SLOT_INDIRECT)
        slot[account] += (float4)(light, 0);
    else if (largest(abs3(light)) != 0)
        deposit_in_passes(film, slot, account, light);
}

#endif

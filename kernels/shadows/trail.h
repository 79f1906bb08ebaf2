// What one ray from a light has met, and the mean of a texel's rays.
#ifndef KERNELS_SHADOWS_TRAIL_H
#define KERNELS_SHADOWS_TRAIL_H

#include "shadows/fade.h"
#include "shared/shadow_maps.h"

// Of a texel's ramps, behind layers.
enum { STOP_RAMPS = 2 };

// An opaque surface is kept apart: in one ramp with the layers before it, it would lie in its own shadow.
typedef struct {
    Fade layers;
    Ramp stop; // at FAR_AWAY if there is none
} Trail;

INLINE Trail clear_trail(void) { return (Trail){clear_fade(), {FAR_AWAY, FAR_AWAY, 0}}; }

// The stop follows the layers' ramps.
INLINE float start_in_trail(global const Trail *trail, uint index)
{
    return index < FADE_RAMPS    ? ramp_of(&trail->layers, index).start
           : index == FADE_RAMPS ? trail->stop.start
                                 : FAR_AWAY;
}

// Takes the rays' ramps in the order of their starts.
INLINE Fade mean_fade(global const Trail *trails, uint count)
{
    uchar next[MAX_TEXEL_SAMPLES];
    uint layer_count = 0, stop_count = 0;
    for (uint k = 0; k < count; ++k) {
        next[k] = unused_ramps(trails[k].layers.starts);
        layer_count += FADE_RAMPS - next[k];
        stop_count += trails[k].stop.start < FAR_AWAY;
    }
    Fade layers = clear_fade(), stops = clear_fade();
    for (uint taken = 0; taken < layer_count + stop_count; ++taken) {
        uint nearest = 0;
        float least = FAR_AWAY;
        for (uint k = 0; k < count; ++k) {
            float start = start_in_trail(trails + k, next[k]);
            nearest = start < least ? k : nearest;
            least = min1(start, least);
        }
        uint index = next[nearest]++;
        Ramp ramp = index < FADE_RAMPS ? ramp_of(&trails[nearest].layers, index) : trails[nearest].stop;
        ramp.loss /= (float)count;
        if (index < FADE_RAMPS)
            layers = with_ramp(layers, ramp, FADE_RAMPS - min(stop_count, (uint)STOP_RAMPS));
        else
            stops = with_ramp(stops, ramp, layer_count ? STOP_RAMPS : FADE_RAMPS);
    }
    return both_fades(layers, stops);
}

#endif

// Writes the tracks of what moves to the heap.
#ifndef TESSERA_RENDER_PACK_MOTION_H
#define TESSERA_RENDER_PACK_MOTION_H

#include "render/light_tree.h"
#include "render/packer.h"
#include "shared/motion.h"

// pack_motion.c
Address allocate_track(Packer *packer, uint32_t leg_count);
TrackLeg packed_leg(const Leg *leg, uint32_t leg_count, Address outer);
Address pack_route(Packer *packer, const Route *route);

// moving_lights.c
// What the lights of one placed shape have in common.
typedef struct {
    const Shape *shape;
    Transform to_render; // at the first key
    Route route;         // from there on, if it has a track
    Address track;
} LightMotion;

LightMotion begin_light_motion(Packer *packer, const Placement *placement, uint32_t shape);
// The shape at the key that a face's light is to be made from. It is `copy` for a mesh that deforms.
const Shape *resting_shape(const LightMotion *motion, uint32_t face, Shape *copy);
// Gives the light its track if it moves, and widens its reach to all that it passes.
void set_light_in_motion(Packer *packer, const LightMotion *motion, uint32_t face, Light *light, LightReach *reach);

#endif

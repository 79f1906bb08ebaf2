// Micro-volumes: a lattice across the screen, as the camera sees a medium at the time of shading, in each slab of
// depth.
#ifndef KERNELS_RASTER_CELLS_H
#define KERNELS_RASTER_CELLS_H

#include "engines/screen_motion.h"
#include "film/camera.h"
#include "raster/lattice.h"
#include "raster/sight.h"
#include "volume/sets.h"

#ifdef FEATURE_VOLUMES

// It has this many cells along each side, with the picture's corner in the middle.
#define SCREEN_CELLS 0x1p15F
// A sample adds up many cells, so each gets this share of the ray samples.
#define CELL_SHARE 0.125F

// `cell` is a micropolygon's side in pixels. The hit's distance becomes that of its lattice. A slab that a surface cuts
// short gets no lattice, since its middle may lie on the wrong side.
INLINE Lattice cell_lattice(Heap heap, global const Frame *frame, Ray ray, Hit *hit, float slab, float cell, float time,
                            float2 *at)
{
    global const Camera *camera = &frame->camera;
    float whole = depth_of_lane(hit->lane) / slab, count = round_down(whole + 0.5F);
    Moment moment = moment_at(heap, camera, hit->instance, time);
    float3 own = ray.origin + ray.direction * hit->t;
    float2 pixel = (screen_position(heap, frame, posed_point(&moment.pose, own), time) -
                    (float2)(camera->corner[0], camera->corner[1])) /
                   (float2)(camera->step[0], camera->step[1]);
    *at = pixel / (cell * SCREEN_CELLS) + 0.5F;
    bool is_shared =
        count >= 1 && abs1(whole - count) < 0.01F && abs1(at->x - 0.5F) < 0.5F && abs1(at->y - 0.5F) < 0.5F;
    hit->t = (round_down(sight_of(&moment, own).distance / slab) + 0.5F) * slab;
    hit->lane = lane_of_depth(slab * count);
    return (Lattice){is_shared ? SCREEN_CELLS : INFINITY, 1, CELL_SHARE,
                     frame->raster.shade_at == SHADE_AT_CENTRE ? CENTRED_X | CENTRED_Y : 0};
}

INLINE Ray cell_ray(Heap heap, global const Camera *camera, float2 at, float cell, float time)
{
    float span = camera->shutter_close - camera->shutter_open;
    Ray ray = camera_ray(heap, camera, (at - 0.5F) * (cell * SCREEN_CELLS), 0,
                         span != 0 ? (time - camera->shutter_open) / span : 0);
    ray.time = time;
    return ray;
}

#endif

#endif

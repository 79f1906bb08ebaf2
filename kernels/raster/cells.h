// Micro-volumes: a lattice across the screen, as the camera sees a medium at the time of shading, in each slab of
// depth.
#ifndef KERNELS_RASTER_CELLS_H
#define KERNELS_RASTER_CELLS_H

#include "engines/screen_motion.h"
#include "film/camera.h"
#include "raster/vertices.h"

// It has this many cells along each side, with the picture's corner in the middle.
#define SCREEN_CELLS 0x1p15F
// A sample adds up many cells, so each gets this share of the ray samples.
#define CELL_SHARE 0.125F

// `ray` is in the space of the hit's instance. The hit's distance becomes that of its lattice. A slab that a surface
// cuts short gets no lattice, since its middle may lie on the wrong side.
INLINE Lattice cell_lattice(Heap heap, global const Frame *frame, Ray ray, Hit *hit, float slab, float time, float2 *at)
{
    float cell = wanted_cell(heap, frame, HEAP_RECORD(heap, Surface, hit_face(heap, *hit).x), hit->instance);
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

// As vertex_point.
INLINE Point cell_point(Heap heap, global const Frame *frame, Hit hit, const Lattice *lattice, float4 vertex,
                        float time)
{
    global const Camera *camera = &frame->camera;
    global const Surface *surface = HEAP_RECORD(heap, Surface, hit_face(heap, hit).x);
    float span = camera->shutter_close - camera->shutter_open, cell = wanted_cell(heap, frame, surface, hit.instance);
    Ray ray = camera_ray(heap, camera, (vertex.xy - 0.5F) * (cell * SCREEN_CELLS), 0,
                         span != 0 ? (time - camera->shutter_open) / span : 0);
    uint4 words = pack_hit(hit, RAY_CAMERA);
    Point point = {(float4)(ray.origin, cell),
                   (float4)(ray.direction, time),
                   0,
                   {words.x, words.y, words.z, words.w},
                   0,
                   0,
                   max((uint)((float)paths_at(heap, frame, surface) * lattice->share), 1U),
                   POINT_SHARED};
    hit.lane = as_uint(hit.t);
    set_sequence(heap, frame, hit, lattice, convert_uint2(vertex.zw), time, &point);
    return point;
}

#endif

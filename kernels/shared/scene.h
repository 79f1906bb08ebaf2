// The record at the start of the heap, from which kernels find all else.
#ifndef KERNELS_SHARED_SCENE_H
#define KERNELS_SHARED_SCENE_H

#include "shared/shaders.h"

enum {
    SOBOL_INDEX_BYTES = 3,
    SOBOL_INDEX_BITS = 20, // so a pixel takes up to 2^20 samples
};

typedef struct {
    u32 bank_shift; // a bank starts every 2^bank_shift bytes
    u32 bvh_root;
    Address sobol; // for each byte of a bit-reversed index, four bit-reversed dimensions

    Address lights; // far lights come first
    u32 far_light_count;
    float far_light_chance;
    Address light_tree;
    Address light_groups;
    u32 light_group_count; // 0 unless the path tracer samples all lights
    u32 has_see_through;
    float motion_start, motion_rate; // (time - start) * rate runs from 0 at the first key to 1 at the last
    float slice_start, slice_rate;   // the same from 0 to slice_count, over the shutter
    u32 slice_count;
    u32 root_step; // as an Instance's, for the top level
    u32 has_leaf_keys;
    Address camera_track;
    Address grid_pages; // for each grid, where its data are or 0; only with a geometry cache
    u32 can_hit_light;  // a surface or an environment gives off light

    Address media;     // the addresses of Medium records
    u32 camera_medium; // its position in those, from 1
    u32 padding[2];

    Affine srgb_to_film_space;
    ShadingHeader shading;
} SceneHeader;

#endif

// The records of lights' shadow maps.
#include "geometry/sweeps.h"
#include "render/device_scene.h"
#include "shared/motion.h"

#include <string.h>

enum {
    SMALL_PICTURE = 256, // pixels along the longer side; a smaller picture gets shadows as sharp as this one's
    BOUNCE_TILES = 4096,
    SMOKE_SAMPLES = 4,
    TEXELS_A_PIXEL = 4, // at a resolution of 1, with room for levels that overlap and tiles that are partly used
};

// A shadow's edge is about two texels wide. The unit is between 1 and 2.
static void set_softness(ShadowMap *map, size_t kind, double softness)
{
    map->least_sides[kind] = (float)(softness / 2);
    map->units[kind] = softness > 0 ? (float)(2 * frexp(softness, &(int){0})) : 1;
}

static bool shader_reads_map(Packer *packer, uint32_t binding)
{
    Address use = pack_binding(packer, binding);
    return use && !packer_failed(packer) &&
           strstr(packer->shaders->items[((const ShaderUse *)heap_at(packer->heap, use))->shader].code.text,
                  "ask_shadow_map(");
}

// A ray through smoke is dear and hardly noisy, unlike one through hair or blur.
static bool casts_smooth_shadows(const Packer *packer)
{
    for (size_t i = 0; packer->medium_count && i < packer->scene->shapes.count; ++i)
        if (packer->scene->shapes.items[i].kind == SHAPE_STRANDS)
            return false;
    return packer->medium_count && count_slices(&packer->layout) == 0;
}

void pack_shadow_map(Packer *packer, const SceneLight *source, Light *light)
{
    // It has then cast its shadow itself.
    light->flags |= !source->shadow_shader && shader_reads_map(packer, source->shader) ? LIGHT_SHADOWLESS : 0;
    const MapWishes *wishes = &source->map;
    if (!wishes->samples)
        return;
    const Settings *settings = packer->settings;
    Transform turn = without_scale(&source->to_world), to_light = identity_transform();
    invert(&turn, &to_light);
    double pixel_scale = least(most(settings->width, settings->height) / SMALL_PICTURE, 1);
    ShadowMap map = {.to_light = to_affine(to_light),
                     .position = vec_float4(vec_sub(transform_column(&source->to_world, 3), packer->layout.origin), 0),
                     .is_detailed = wishes->is_detailed,
                     .samples =
                         wishes->has_default_samples && casts_smooth_shadows(packer) ? SMOKE_SAMPLES : wishes->samples,
                     .texel_scale = (float)(1 / wishes->resolution),
                     .pixel_scale = (float)pixel_scale};
    set_softness(&map, 0, radians(least(wishes->softness, MAX_MAP_SOFTNESS)));
    set_softness(&map, 1, wishes->softness);
    double pixels = (double)settings->width * settings->height / (pixel_scale * pixel_scale),
           tiles = (TEXELS_A_PIXEL * pixels / pow(tile_side(map.is_detailed), 2) + BOUNCE_TILES) *
                   pow(wishes->resolution / (map.is_detailed ? 1 : 2), 2);
    light->surface = heap_store(packer->heap, &map, sizeof map, packer->error);
    light->flags |= LIGHT_MAPPED;
    packer->features |= FEATURE_SHADOW_MAPS;
    (void)APPEND(packer->result->maps, ((PackedMap){light->surface, map, (size_t)tiles}), packer->error);
}

static double node_plane(const void *node, NodeFormat format, size_t axis, size_t side, size_t child)
{
    const PackedNode *packed = node;
    return format == NODES_WIDE
               ? ((const WideNode *)node)->planes[axis][side][child]
               : packed->origin[axis] + ldexp(packed->planes[axis][side][child], packed->exponents[axis] - 127);
}

// Widens `bounds` to hold a node's children, at both ends of its slice of the shutter if it has a `drift`.
static Bounds with_children(Bounds bounds, const NodeLinks *node, NodeFormat format, const NodeDrift *drift)
{
    for (size_t child = 0; child < BVH_WIDTH && node->children[child] != BVH_END; ++child) {
        for (size_t side = 0; side < 2; ++side) {
            double start[3], end[3];
            for (size_t axis = 0; axis < 3; ++axis) {
                start[axis] = node_plane(node, format, axis, side, child);
                end[axis] = start[axis] +
                            (drift ? drift->base[axis] + (double)drift->step * drift->planes[axis][side][child] : 0);
            }
            bounds =
                bounds_with(bounds_with(bounds, (Vec3){start[0], start[1], start[2]}), (Vec3){end[0], end[1], end[2]});
        }
    }
    return bounds;
}

// The BVH's root knows how far displacement and motion reach.
void bound_shadow_maps(Packer *packer)
{
    const SceneHeader *header = heap_header(packer->heap);
    PackedMaps maps = packer->result->maps;
    NodeFormat format = packer->result->profile.nodes;
    Bounds bounds = empty_bounds();
    for (uint32_t slice = 0; maps.count && slice < (header->root_step ? header->slice_count : 1); ++slice) {
        const char *node = heap_at(packer->heap, header->bvh_root + slice * header->root_step);
        bounds = with_children(bounds, (const NodeLinks *)node, format,
                               header->root_step ? (const NodeDrift *)(node + node_size(format)) : NULL);
    }
    for (size_t i = 0; i < maps.count && !bounds_are_empty(bounds); ++i) {
        ShadowMap *map = heap_at(packer->heap, maps.items[i].address);
        map->lower = vec_float4(bounds.lower, 0);
        map->upper = vec_float4(bounds.upper, 0);
    }
}

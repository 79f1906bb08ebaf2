// A preview packs a scene again at each edit. Grids, strands and the BVH lie at the heap's end, behind a gap, and are
// copied from the earlier heap if all that they refer to is still where it was.
#include "geometry/sweeps.h"
#include "render/device_scene.h"

#include <string.h>

enum { GAP_BYTES = 1 << 20 };

static const DeviceShader *next_displacer(const DeviceShaders *shaders, const DeviceShader *from)
{
    while (from < shaders->items + shaders->count && !displaces(from))
        ++from;
    return from < shaders->items + shaders->count ? from : NULL;
}

static bool displace_alike(const DeviceShaders *first, const DeviceShaders *second)
{
    const DeviceShader *a = next_displacer(first, first->items), *b = next_displacer(second, second->items);
    for (; a && b && strcmp(a->code.text, b->code.text) == 0; b = next_displacer(second, b + 1))
        a = next_displacer(first, a + 1);
    return !a && !b;
}

static bool surfaces_agree(const Packer *packer, const DeviceScene *earlier)
{
    for (size_t i = 0; i < packer->scene->shapes.count; ++i) {
        Address address = packer->layout.shapes[i].surface;
        const Surface *a = heap_at(packer->heap, address), *b = heap_at(&earlier->heap, address);
        if (address && ((a->flags ^ b->flags) & SURFACE_SEE_THROUGH || a->grid_channels != b->grid_channels ||
                        a->cell != b->cell || a->first_light != b->first_light))
            return false;
    }
    return true;
}

static bool can_keep(const Packer *packer, const DeviceScene *earlier)
{
    const DeviceScene *scene = packer->result;
    return earlier && packer->heap->size <= earlier->geometry_start && scene->surfaces == earlier->surfaces &&
           !(earlier->features & (FEATURE_MOTION | FEATURE_PAGING)) && count_slices(&packer->layout) == 0 &&
           !packer->scene->camera.keys && scene->shading.light_count == earlier->shading.light_count &&
           heap_header(packer->heap)->far_light_count == heap_header(&earlier->heap)->far_light_count &&
           displace_alike(&scene->shaders, &earlier->shaders) && surfaces_agree(packer, earlier);
}

bool keep_geometry(Packer *packer, const DeviceScene *earlier)
{
    DeviceScene *scene = packer->result;
    Heap *heap = packer->heap;
    if (!can_keep(packer, earlier)) {
        heap_allocate(heap, GAP_BYTES, HEAP_UNIT, packer->error);
        scene->geometry_start = heap->size;
        return false;
    }
    size_t start = scene->geometry_start = earlier->geometry_start;
    if (!heap_allocate(heap, earlier->heap.size - heap->size, HEAP_UNIT, packer->error))
        return false;
    memcpy(heap->pages.bytes + start, earlier->heap.pages.bytes + start, earlier->heap.size - start);
    heap_header(heap)->bvh_root = heap_header(&earlier->heap)->bvh_root;
    packer->features |= earlier->features & GEOMETRY_FEATURES;
    scene->micropolygons = earlier->micropolygons;
    return scene->has_kept_geometry = true;
}

#include "support/grids.h"

static bool coincide(const GridMesh *mesh, uint32_t a, uint32_t b)
{
    return vec_length(vec_sub(vec_xyz(mesh->vertices.items[a]), vec_xyz(mesh->vertices.items[b]))) == 0;
}

static void add_triangle(GridMesh *mesh, uint32_t a, uint32_t b, uint32_t c)
{
    Error error = {0};
    if (!coincide(mesh, a, b) && !coincide(mesh, b, c) && !coincide(mesh, c, a))
        require(APPEND(mesh->indices, a, &error) && APPEND(mesh->indices, b, &error) &&
                    APPEND(mesh->indices, c, &error),
                &error);
}

static void add_grid(const Heap *heap, const Grid *grid, GridMesh *mesh)
{
    Error error = {0};
    const float *x = heap_at(heap, grid->data);
    size_t plane = 4 * (size_t)grid_layout(grid->width, grid->height, 1, 0).plane;
    uint32_t first = (uint32_t)mesh->vertices.count, row = grid->width + 1U;
    for (size_t i = 0; i < (size_t)row * (grid->height + 1); ++i)
        require(APPEND(mesh->vertices, ((Float4){x[i], x[plane + i], x[2 * plane + i], 0}), &error), &error);
    for (uint32_t quad = 0; quad < (uint32_t)grid->width * grid->height; ++quad) {
        uint32_t corner = first + quad / grid->width * row + quad % grid->width;
        add_triangle(mesh, corner, corner + 1, corner + row + 1);
        add_triangle(mesh, corner, corner + row + 1, corner + row);
    }
    ++mesh->grid_count;
}

static void add_subtree(const Heap *heap, uint32_t link, GridMesh *mesh)
{
    const void *record = heap_at(heap, link & ~(uint32_t)BVH_KIND_BITS);
    for (int k = 0; k < BVH_WIDTH && (link & BVH_KIND_BITS) == BVH_NODE; ++k)
        add_subtree(heap, ((const NodeLinks *)record)->children[k], mesh);
    if ((link & BVH_KIND_BITS) == BVH_ANALYTIC && ((const Grid *)record)->kind == SHAPE_GRID)
        add_grid(heap, record, mesh);
}

GridMesh read_grids(Rig *rig)
{
    Error error = {0};
    GridMesh mesh = {0};
    DeviceScene packed;
    require(pack_scene(&rig->scene, &rig->scene.settings, &rig->device, rig->packed.profile, (Progress){0}, &packed,
                       &error),
            &error);
    add_subtree(&packed.heap, heap_header(&packed.heap)->bvh_root, &mesh);
    free_device_scene(&packed);
    return mesh;
}

#include "support/grids.h"

#include "base/table.h"
#include "formats/pbrt/pbrt.h"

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
    for (uint32_t quad = 0; mesh->vertices.items && quad < (uint32_t)grid->width * grid->height; ++quad) {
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

static GridMesh pack_and_read(const Scene *scene, Device *device, Profile profile, Vec3 *origin)
{
    Error error = {0};
    GridMesh mesh = {0};
    DeviceScene packed;
    require(pack_scene(scene, &scene->settings, device, profile, (Progress){0}, &packed, &error), &error);
    add_subtree(&packed.heap, heap_header(&packed.heap)->bvh_root, &mesh);
    *origin = packed.origin;
    free_device_scene(&packed);
    return mesh;
}

GridMesh read_grids(Rig *rig) { return pack_and_read(&rig->scene, &rig->device, rig->packed.profile, &(Vec3){0}); }

GridMesh dice_file(const char *path)
{
    Error error = {0};
    Scene scene;
    Device device;
    Vec3 origin;
    open_default_device(&device);
    require(read_pbrt(path, &scene, &(Warnings){.is_strict = true}, &error), &error);
    GridMesh mesh = pack_and_read(&scene, &device, choose_profile(&device.facts, NULL), &origin);
    for (size_t i = 0; i < mesh.vertices.count; ++i)
        mesh.vertices.items[i] = vec_float4(vec_add(vec_xyz(mesh.vertices.items[i]), origin), 0);
    close_device(&device);
    free_scene(&scene);
    return mesh;
}

void free_grid_mesh(GridMesh *mesh)
{
    free(mesh->vertices.items);
    free(mesh->indices.items);
    *mesh = (GridMesh){0};
}

// The edge that starts at this corner of a triangle.
static void edge_ends(const GridMesh *mesh, size_t corner, bool is_reversed, Float4 ends[2])
{
    ends[is_reversed] = mesh->vertices.items[mesh->indices.items[corner]];
    ends[!is_reversed] = mesh->vertices.items[mesh->indices.items[corner - corner % 3 + (corner + 1) % 3]];
}

size_t count_open_edges(const GridMesh *mesh)
{
    Error error = {0};
    Table uses = {0};
    Float4 ends[2], back[2];
    for (size_t i = 0; i < mesh->indices.count; ++i) {
        edge_ends(mesh, i, false, ends);
        require(table_put(&uses, ends, sizeof ends, table_find(&uses, ends, sizeof ends) + 1, &error), &error);
    }
    size_t count = 0;
    for (size_t i = 0; i < mesh->indices.count; ++i) {
        edge_ends(mesh, i, false, ends);
        edge_ends(mesh, i, true, back);
        count += table_find(&uses, ends, sizeof ends) != table_find(&uses, back, sizeof back);
    }
    table_free(&uses);
    return count;
}

double enclosed_volume(const GridMesh *mesh)
{
    double sum = 0;
    for (size_t i = 0; i < mesh->indices.count; i += 3) {
        Vec3 p[3];
        for (size_t k = 0; k < 3; ++k)
            p[k] = vec_xyz(mesh->vertices.items[mesh->indices.items[i + k]]);
        sum += vec_dot(p[0], vec_cross(p[1], p[2])) / 6;
    }
    return sum;
}

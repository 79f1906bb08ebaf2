#include "scene/diced.h"

#include "scene/cage.h"
#include "scene/patches.h"

#include <string.h>

// As pbrt does before it displaces a mesh.
static bool add_smooth_normals(Mesh *mesh, Error *error)
{
    size_t keys = (size_t)mesh->later_keys + 1;
    mesh->normals = ALLOCATE(float, 3 * keys * mesh->vertex_count, error);
    mesh->has_normal_keys = keys > 1;
    for (size_t i = 0; mesh->normals && i < keys * mesh->face_count; ++i) {
        uint32_t face = (uint32_t)(i % mesh->face_count);
        size_t first = i / mesh->face_count * mesh->vertex_count;
        Vec3 p[3];
        for (uint32_t k = 0; k < 3; ++k)
            p[k] = vec_load(mesh->positions + 3 * (first + mesh_vertex(mesh, face, k)));
        Vec3 normal = vec_unit(vec_cross(vec_sub(p[1], p[0]), vec_sub(p[2], p[0])));
        for (uint32_t k = 0; k < mesh->face_size; ++k) {
            float *sum = mesh->normals + 3 * (first + mesh_vertex(mesh, face, k));
            sum[0] += (float)normal.x;
            sum[1] += (float)normal.y;
            sum[2] += (float)normal.z;
        }
    }
    return mesh->normals != NULL;
}

static Site lattice_site(uint32_t patch, uint32_t vertex, uint32_t steps)
{
    return (Site){patch,
                  {site_between(0, PATCH_SPAN, vertex % (steps + 1), steps),
                   site_between(0, PATCH_SPAN, vertex / (steps + 1), steps)}};
}

static void fill_lattice(PatchReader *reader, uint32_t patch, uint32_t steps, Mesh *mesh)
{
    uint32_t row = steps + 1;
    for (uint32_t i = 0; i < row * row; ++i) {
        uint32_t x = i % row, y = i / row, at = patch * row * row + i;
        Site site = lattice_site(patch, i, steps);
        for (uint32_t key = 0; key <= mesh->later_keys; ++key) {
            PatchPoint point = evaluate_site(reader, site, key, WANT_UV);
            size_t vertex = (size_t)key * mesh->vertex_count + at;
            vec_store(mesh->positions + 3 * vertex,
                      evaluate_site(reader, owning_site(reader->set, site), key, WANT_POSITION).position);
            vec_store(mesh->normals + 3 * vertex, vec_unit(point.normal));
            memcpy(mesh->uvs + 2 * (size_t)at, (float[]){(float)point.uv[0], (float)point.uv[1]}, sizeof(float[2]));
        }
        if (x == steps || y == steps)
            continue;
        memcpy(mesh->indices + 3 * (size_t)mesh->face_count,
               (uint32_t[]){at, at + 1, at + row + 1, at, at + row + 1, at + row}, sizeof(uint32_t[6]));
        mesh->face_count += 2;
    }
}

// Gives the attribute a value for each vertex or each face of the patches' lattices.
static void spread_attribute(PatchReader *reader, uint32_t steps, SceneValue *attribute, Pool *pool, Error *error)
{
    const PatchSet *set = reader->set;
    bool is_on_faces = attribute->rate == RATE_FACE;
    size_t size = attribute->components, each = is_on_faces ? 2 * steps * steps : (steps + 1) * (steps + 1);
    double *numbers = pool_adopt(pool, ALLOCATE(double, set->count *each *size, error), error);
    for (size_t i = 0; numbers && i < set->count * each; ++i) {
        uint32_t patch = (uint32_t)(i / each), sources[4] = {set->patches[patch].face};
        PatchPoint point = {.weights = {1}};
        if (!is_on_faces) {
            patch_vertices(set, patch, sources);
            point = evaluate_site(reader, lattice_site(patch, (uint32_t)(i % each), steps), 0, WANT_NORMAL);
        }
        for (size_t k = 0; k < 4 * size; ++k)
            numbers[i * size + k / 4] += point.weights[k % 4] * attribute->numbers[sources[k % 4] * size + k / 4];
    }
    attribute->numbers = numbers;
    attribute->count = set->count * each * size;
}

// Makes a curved shape a mesh of triangles.
static bool tessellate_shape(Shape *shape, Pool *pool, Error *error)
{
    enum { WANTED_QUADS = 16384, MOST_STEPS = 16 };
    PatchSet set;
    Mesh mesh = {.face_size = 3, .later_keys = shape->mesh.later_keys, .has_normal_keys = shape->mesh.later_keys > 0};
    if (make_patches(shape, &set, error)) {
        uint32_t steps = (uint32_t)clamp(sqrt(WANTED_QUADS / (double)larger(set.count, 1)), 1, MOST_STEPS);
        size_t vertices = mesh.vertex_count = (uint32_t)set.count * (steps + 1) * (steps + 1);
        mesh.positions = ALLOCATE(float, 3 * vertices * (mesh.later_keys + 1), error);
        mesh.normals = ALLOCATE(float, 3 * vertices * (mesh.later_keys + 1), error);
        mesh.uvs = ALLOCATE(float, 2 * vertices, error);
        mesh.indices = ALLOCATE(uint32_t, 6 * set.count * steps * steps, error);
        PatchReader reader = open_patch_reader(&set);
        for (uint32_t patch = 0; patch < set.count && error->status == STATUS_OK; ++patch)
            fill_lattice(&reader, patch, steps, &mesh);
        for (size_t k = 0; k < shape->attribute_count && error->status == STATUS_OK; ++k)
            if (shape->attributes[k].is_bound && shape->attributes[k].rate != RATE_CONSTANT)
                spread_attribute(&reader, steps, shape->attributes + k, pool, error);
        close_patch_reader(&reader, error);
    }
    free_patches(&set);
    free_mesh(&shape->mesh);
    free_curved(&shape->curved);
    shape->mesh = mesh;
    return error->status == STATUS_OK;
}

bool settle_dicing(Scene *scene, Shape *shape, Warnings *warnings, Error *error)
{
    if (shape->kind == SHAPE_STRANDS) { // a displacement in force is meant for the skin beside them
        shape->displacement = 0;
        return !shape->has_height || warn(warnings, error, shape->place, "curves and points cannot be displaced");
    }
    if (shape->has_height && shape->displacement)
        return FAIL_AT(error, shape->place,
                       "this shape has a displacement texture and a Displacement shader; it can have one of them");
    const Emission *emission = &shape->emission;
    if ((shape->has_height || shape->displacement) && emission->is_on && !bounces_suffice(shape)) {
        shape->has_height = false;
        shape->displacement = 0;
        if (!warn(warnings, error, shape->place,
                  "a light that has a power or a shadow shader, or that bounces cannot see, is not displaced"))
            return false;
    }
    bool is_displaced = shape->has_height || shape->displacement, is_curved = shape->curved.form != FORM_PLAIN;
    // Lights are sampled by faces, which must not change with the view.
    shape->is_diced = is_displaced || (is_curved && !emission->is_on);
    // In pbrt ReverseOrientation does not turn a displacement around.
    if (shape->has_height && shape->is_reversed &&
        !multiply_inputs(scene, shape->height, scalar_input(-1), shape->place, &shape->height, error))
        return false;
    bool needs_normals = shape->has_height && !is_curved && shape->kind == SHAPE_MESH && !shape->mesh.normals;
    return !needs_normals || add_smooth_normals(&shape->mesh, error);
}

bool tessellate_lamps(Scene *scene, Error *error)
{
    for (size_t i = 0; i < scene->shapes.count; ++i) {
        Shape *shape = scene->shapes.items + i;
        if (shape->curved.form != FORM_PLAIN && !shape->is_diced && !tessellate_shape(shape, &scene->texts, error))
            return false;
    }
    return true;
}

// Records are compared as bytes, less the fields that are dealt with apart. A field that is forgotten here can then
// only make two scenes differ.
#include "scene/sameness.h"

#include <string.h>

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return a == b || (a && b && memcmp(a, b, size) == 0);
}

// Compares the arrays that a field of `a` and `b` points to, and then makes the two fields equal.
#define SETTLE(field, count) \
    (is_same &= same_bytes(a->field, b->field, (count) * sizeof *a->field), a->field = b->field)
#define SETTLE_ARRAY(field) \
    (is_same &= a->field.count == b->field.count, \
     is_same &= \
     same_bytes(a->field.items, b->field.items, smaller(a->field.count, b->field.count) * sizeof *a->field.items), \
     a->field = b->field)

static bool settle_mesh(Mesh *a, const Mesh *b)
{
    size_t vertices = a->vertex_count, keys = (size_t)a->later_keys + 1;
    bool is_same = a->vertex_count == b->vertex_count && a->face_count == b->face_count &&
                   a->face_size == b->face_size && a->later_keys == b->later_keys;
    if (!is_same)
        return false;
    SETTLE(positions, 3 * vertices * keys);
    SETTLE(normals, 3 * vertices);
    SETTLE(tangents, 3 * vertices);
    SETTLE(uvs, 2 * vertices);
    SETTLE(tangent_signs, vertices);
    SETTLE(indices, (size_t)a->face_count * a->face_size);
    for (int set = 0; set < VERTEX_SETS; ++set)
        SETTLE(sets[set], 4 * vertices);
    return is_same;
}

static bool settle_cage(Cage *a, const Cage *b, size_t faces)
{
    bool is_same = a->corner_count == b->corner_count && a->guide_count == b->guide_count &&
                   a->uv_count == b->uv_count && a->crease_count == b->crease_count;
    if (!is_same)
        return false;
    SETTLE(sizes, faces + a->guide_count);
    size_t corners = a->corner_count;
    for (size_t k = 0; is_same && k < a->guide_count; ++k)
        corners += (size_t)a->sizes[faces + k];
    SETTLE(indices, corners);
    SETTLE(uv_indices, a->corner_count);
    SETTLE(uvs, 2 * (size_t)a->uv_count);
    SETTLE(creases, 2 * (size_t)a->crease_count);
    SETTLE(sharpness, a->crease_count);
    return is_same;
}

static bool settle_nurbs(Nurbs *a, const Nurbs *b)
{
    bool is_same =
        same_bytes(a->counts, b->counts, sizeof a->counts) && same_bytes(a->orders, b->orders, sizeof a->orders);
    for (int k = 0; is_same && k < 2; ++k)
        SETTLE(knots[k], (size_t)a->counts[k] + a->orders[k]);
    if (is_same)
        SETTLE(weights, (size_t)a->counts[0] * a->counts[1]);
    return is_same;
}

static bool settle_strands(Strands *a, const Strands *b)
{
    bool is_same = true;
    SETTLE_ARRAY(vertices);
    SETTLE_ARRAY(normals);
    SETTLE_ARRAY(curves);
    return is_same;
}

// Texts are left to the bindings' strings.
static bool same_value(const SceneValue *a, const SceneValue *b)
{
    return a == b || (a && b && a->count == b->count && a->rate == b->rate && strcmp(a->name, b->name) == 0 &&
                      same_bytes(a->numbers, b->numbers, a->count * sizeof *a->numbers));
}

static bool have_same_images(const Scene *a, const Scene *b)
{
    bool is_same = a->images.count == b->images.count;
    for (size_t i = 0; is_same && i < a->images.count; ++i) {
        const SceneImage *x = a->images.items + i, *y = b->images.items + i;
        is_same = x->stamp.node && same_stamp(x->stamp, y->stamp) && x->encoding == y->encoding && x->role == y->role;
    }
    return is_same;
}

static bool have_same_textures(const Scene *a, const Scene *b)
{
    bool is_same = a->textures.count == b->textures.count;
    for (size_t i = 0; is_same && i < a->textures.count; ++i)
        is_same = same_bytes(a->textures.items + i, b->textures.items + i, offsetof(SceneTexture, place));
    return is_same && have_same_images(a, b);
}

static bool same_binding(const Scene *a, uint32_t first, const Scene *b, uint32_t second)
{
    if (!first || !second)
        return first == second;
    const Binding *x = a->bindings.items + first - 1, *y = b->bindings.items + second - 1;
    const Shader *shader = bound_shader(a, first), *other = bound_shader(b, second);
    bool is_same = strcmp(shader->path, other->path) == 0 && shader->parameter_count == other->parameter_count &&
                   x->string_count == y->string_count;
    for (size_t k = 0; is_same && k < shader->parameter_count; ++k)
        is_same = same_value(x->values[k], y->values[k]);
    for (size_t k = 0; is_same && k < x->string_count; ++k) {
        const SceneString *string = x->strings + k;
        bool has_image =
            string->images[READ_AS_COLOUR] || string->images[READ_AS_LINEAR] || string->images[READ_AS_DATA];
        is_same = strcmp(string->text, y->strings[k].text) == 0 && !string->grids.count &&
                  (!has_image || have_same_images(a, b));
    }
    return is_same;
}

static bool same_shape(const Scene *first, const Scene *second, size_t index)
{
    Shape a;
    const Shape *b = second->shapes.items + index;
    memcpy(&a, first->shapes.items + index, sizeof a);
    bool is_same = settle_mesh(&a.mesh, &b->mesh) && settle_cage(&a.curved.cage, &b->curved.cage, a.mesh.face_count) &&
                   settle_nurbs(&a.curved.nurbs, &b->curved.nurbs) && settle_strands(&a.strands, &b->strands) &&
                   same_binding(first, a.displacement, second, b->displacement) &&
                   (!a.is_diced || a.attribute_count == b->attribute_count);
    for (size_t k = 0; is_same && a.is_diced && k < a.attribute_count; ++k)
        is_same = same_value(a.attributes + k, b->attributes + k);
    a.displacement = b->displacement;
    a.attributes = b->attributes;
    a.attribute_count = b->attribute_count;
    a.material = b->material;
    a.emission.radiance = b->emission.radiance;
    a.emission.power = b->emission.power;
    a.mesh_file = b->mesh_file;
    a.name = b->name;
    a.place = b->place;
    return is_same && same_bytes(&a, b, sizeof a);
}

static bool same_instance(const SceneInstance *a, const SceneInstance *b)
{
    return same_bytes(&a->to_world, &b->to_world, sizeof a->to_world) && a->object == b->object &&
           a->visible_to == b->visible_to && a->keys == b->keys && a->inner_keys == b->inner_keys &&
           a->shading_samples == b->shading_samples && a->is_holdout == b->is_holdout &&
           (a->name && b->name ? strcmp(a->name, b->name) == 0 : a->name == b->name);
}

bool have_same_geometry(const Scene *a, const Scene *b)
{
    bool is_same = a->shapes.count == b->shapes.count && a->instances.count == b->instances.count &&
                   a->has_dicing_camera == b->has_dicing_camera &&
                   same_bytes(&a->dicing_camera, &b->dicing_camera, sizeof a->dicing_camera),
         reads_textures = false;
    for (size_t i = 0; is_same && i < a->shapes.count; ++i) {
        is_same = same_shape(a, b, i);
        reads_textures |= a->shapes.items[i].has_height && a->shapes.items[i].height.texture;
    }
    for (size_t i = 0; is_same && i < a->instances.count; ++i)
        is_same = same_instance(a->instances.items + i, b->instances.items + i);
    return is_same && (!reads_textures || have_same_textures(a, b));
}

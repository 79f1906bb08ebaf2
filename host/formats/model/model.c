#include "formats/model/model.h"

#include "base/text.h"
#include "image/colour.h"

#include <ctype.h>
#include <string.h>

bool refuse_model(const Model *model, Error *error, const char *format, ...)
{
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return FAIL(error, STATUS_BAD_INPUT, "%s: %s", model->path, text);
}

bool warn_of_model(const Model *model, const ModelReading *reading, const char *format, ...)
{
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    // In strict mode it is an error, and those get their place from the reader's caller.
    Place place = reading->warnings->is_strict ? (Place){0} : reading->place;
    return warn(reading->warnings, reading->error, place, "%s: %s", model->path, text);
}

void warn_of_lines(const Model *model, const ModelReading *reading)
{
    if (reading->wants_materials)
        warn_of_model(model, reading, "points and lines have no area, and are left out");
}

const char *keep_name(Model *model, const char *name, Error *error)
{
    return name && *name ? pool_text(&model->pool, name, strlen(name), error) : NULL;
}

void free_model(Model *model)
{
    for (size_t i = 0; i < model->parts.count; ++i)
        free_mesh(&model->parts.items[i].mesh);
    void *arrays[] = {model->images.items,     model->materials.items, model->parts.items,  model->meshes.items,
                      model->skins.items,      model->cameras.items,   model->lights.items, model->nodes.items,
                      model->animations.items, model->channels.items};
    for (size_t i = 0; i < COUNT_OF(arrays); ++i)
        free(arrays[i]);
    pool_free(&model->pool);
    *model = (Model){0};
}

ModelMaterial plain_material(void)
{
    static const double factors[PAINT_COUNT] = {[PAINT_COLOUR] = 0.6,    [PAINT_SPECULAR_TINT] = 1, [PAINT_ALPHA] = 1,
                                                [PAINT_ROUGHNESS] = 0.5, [PAINT_SPECULAR] = 1,      [PAINT_NORMAL] = 1};
    ModelMaterial material = {.eta = 1.5};
    for (int kind = 0; kind < PAINT_COUNT; ++kind)
        material.paints[kind].factor = vec_splat(factors[kind]);
    return material;
}

ModelTexture plain_texture(uint32_t image, uint32_t channel)
{
    return (ModelTexture){.image = image, .channel = channel, .to_image = identity_transform()};
}

uint32_t list_uv_sets(const ModelMaterial *material, uint32_t sets[VERTEX_SETS])
{
    uint32_t count = 0;
    sets[0] = 0;
    for (int k = 0; k < PAINT_COUNT && count < VERTEX_SETS; ++k) {
        const ModelTexture *texture = &material->paints[(PAINT_NORMAL + k) % PAINT_COUNT].texture;
        bool is_new = texture->image;
        for (uint32_t i = 0; i < count; ++i)
            is_new &= sets[i] != texture->uv_set;
        if (is_new)
            sets[count++] = texture->uv_set;
    }
    return count ? count : 1;
}

void settle_screen_colours(Mesh *mesh)
{
    float *colours = mesh->sets[VERTEX_COLOURS];
    size_t count = colours ? 4 * (size_t)mesh->vertex_count : 0;
    bool are_white = true, are_black = true;
#pragma omp parallel for reduction(& : are_white, are_black) if (count > 65536)
    for (size_t i = 0; i < count; ++i) {
        are_white &= i % 4 == 3 || colours[i] >= 1;
        are_black &= i % 4 == 3 || !(colours[i] > 0);
        colours[i] = i % 4 == 3 ? 1 : (float)decode_value(colours[i] > 0 ? least(colours[i], 1) : 0, ENCODING_SRGB);
    }
    if (are_white || are_black) {
        free(colours);
        mesh->sets[VERTEX_COLOURS] = NULL;
    }
}

bool order_nodes(Model *model, Error *error)
{
    size_t count = model->nodes.count, done = 0;
    ModelNode *nodes = model->nodes.items;
    uint32_t *order = MODEL_ARRAY(model, uint32_t, count, error), *visits = ALLOCATE(uint32_t, count + 1, error);
    for (uint32_t start = 1; order && visits && start <= count; ++start) {
        size_t length = 0;
        uint32_t above = start;
        for (; above && !visits[above]; above = nodes[above - 1].parent, ++length)
            visits[above] = start;
        if (above && visits[above] == start) {
            refuse_model(model, error, "node %u is its own ancestor", above - 1);
            break;
        }
        done += length;
        for (uint32_t number = start, k = 1; k <= length; number = nodes[number - 1].parent, ++k)
            order[done - k] = number;
    }
    for (size_t i = 0; i < done; ++i) {
        ModelNode *node = nodes + order[i] - 1;
        node->is_shown |= node->parent && nodes[node->parent - 1].is_shown;
    }
    free(visits);
    model->order = order;
    return error->status == STATUS_OK;
}

// A quaternion of any length but 0 is a rotation.
Transform stance_transform(const Stance *stance)
{
    const double *shift = stance->values[MOVES_TRANSLATION], *q = stance->values[MOVES_ROTATION],
                 *scale = stance->values[MOVES_SCALE];
    Vec3 axis = {q[0], q[1], q[2]}, columns[3] = {{scale[0], 0, 0}, {0, scale[1], 0}, {0, 0, scale[2]}};
    double square = vec_dot(axis, axis) + q[3] * q[3];
    for (int k = 0; k < 3 && square > 1e-60; ++k) {
        Vec3 across = vec_scale(vec_cross(axis, columns[k]), 2 / square);
        columns[k] = vec_add(columns[k], vec_add(vec_scale(across, q[3]), vec_cross(axis, across)));
    }
    return transform_from_columns(columns[0], columns[1], columns[2], (Vec3){shift[0], shift[1], shift[2]});
}

bool has_model_extension(const char *path, const char *extension)
{
    char packed[16];
    snprintf(packed, sizeof packed, "%s.gz", extension);
    return has_extension(path, extension) || has_extension(path, packed);
}

size_t skip_text_mark(const Model *model, const char *bytes, size_t size, Error *error)
{
    const char *start = start_of_text((Bytes){(char *)bytes, size}, model->path, error);
    return start ? smaller((size_t)(start - bytes), size) : 0;
}

size_t undo_percents(char *text)
{
    char *to = text;
    for (const char *from = text; *from; ++from, ++to) {
        bool is_escape = from[0] == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2]);
        *to = (char)(is_escape ? strtol((char[]){from[1], from[2], '\0'}, NULL, 16) : *from);
        from += is_escape ? 2 : 0;
    }
    *to = '\0';
    return (size_t)(to - text);
}

const char *find_beside_model(Model *model, const char *name, Error *error)
{
    char *path = typed_path(model->path, name, error);
    if (path && file_exists(path))
        return pool_adopt(&model->pool, path, error);
    free(path);
    return NULL;
}

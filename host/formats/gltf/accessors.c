// Unpacks typed numbers from buffers.
#include "formats/gltf/reader.h"

#include <string.h>

enum { TYPE_INT8 = 5120, TYPE_UINT8, TYPE_INT16, TYPE_UINT16, TYPE_UINT32 = 5125, TYPE_FLOAT, MAX_STRIDE = 1 << 14 };

typedef struct {
    size_t count, components;
    size_t type, size; // of a component
    bool is_normalised;
    const uint8_t *bytes; // NULL stands for zeros
    size_t stride;
    size_t sparse_count, sparse_index_size;
    const uint8_t *sparse_indices, *sparse_values;
} Accessor;

static size_t type_size(size_t type) { return type <= TYPE_UINT8 ? 1 : type <= TYPE_UINT16 ? 2 : 4; }

static bool is_unsigned(size_t type) { return type == TYPE_UINT8 || type == TYPE_UINT16 || type == TYPE_UINT32; }

static size_t get_type(Json json)
{
    size_t type = json_whole(json, "componentType", REQUIRED);
    if (!is_unsigned(type) && type != TYPE_INT8 && type != TYPE_INT16 && type != TYPE_FLOAT)
        refuse_json(json, "\"componentType\" cannot be %zu", type);
    return type;
}

// The start of `count` elements of `size` bytes, in the view that `json` names.
static const uint8_t *find_elements(Json json, size_t count, size_t size, size_t stride)
{
    Json view = json_required(json, "bufferView", LIST_VIEWS);
    Span span = open_view(view);
    size_t offset = json_whole(json, "byteOffset", 0), end = offset + (count ? (count - 1) * stride + size : 0);
    if (end > span.size)
        refuse_json(json, "its %zu elements reach to byte %zu of bufferViews[%u], which has %zu", count, end,
                    view.index, span.size);
    return gltf_failed(json.gltf) ? NULL : span.bytes + offset;
}

static size_t sparse_index(const Accessor *accessor, size_t position)
{
    return read_unsigned(accessor->sparse_indices + position * accessor->sparse_index_size,
                         accessor->sparse_index_size);
}

static void open_sparse(Json sparse, Accessor *accessor)
{
    size_t count = json_whole(sparse, "count", REQUIRED), size = accessor->components * accessor->size;
    Json indices = json_object(sparse, "indices");
    size_t type = get_type(indices), index_size = accessor->sparse_index_size = type_size(type);
    if (!is_unsigned(type))
        refuse_json(sparse, "its sparse indices must be unsigned integers");
    accessor->sparse_indices = find_elements(indices, count, index_size, index_size);
    accessor->sparse_values = find_elements(json_object(sparse, "values"), count, size, size);
    if (!accessor->sparse_indices || !accessor->sparse_values || !spend_allowance(sparse, (double)count))
        return;
    accessor->sparse_count = count;
    for (size_t i = 0; i < count && !gltf_failed(sparse.gltf); ++i)
        if (sparse_index(accessor, i) >= accessor->count ||
            (i && sparse_index(accessor, i) <= sparse_index(accessor, i - 1)))
            refuse_json(sparse, "its sparse indices must increase, and stay below its count of %zu", accessor->count);
}

static bool open_accessor(Json json, ElementForm form, Picks picks, Accessor *accessor)
{
    static const char *const shapes[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", NULL};
    int shape = json_word(json, "type", NULL, shapes);
    *accessor = (Accessor){.count = all_of(json).total,
                           .components = shape < 4 ? (size_t)shape + 1 : 16,
                           .type = get_type(json),
                           .is_normalised = json_flag(json, "normalized")};
    accessor->size = type_size(accessor->type);
    if (accessor->components != form.components && accessor->components != form.width)
        refuse_json(json, "%s cannot be of type %s", form.use, shapes[shape]);
    if (accessor->count != picks.total)
        refuse_json(json, "%s needs %zu elements, but it has %zu", form.use, picks.total, accessor->count);
    size_t size = accessor->components * accessor->size;
    Json view = json_reference(json, "bufferView", LIST_VIEWS), sparse = json_object(json, "sparse");
    accessor->stride = json_whole(view, "byteStride", 0);
    if (accessor->stride && (accessor->stride < size || accessor->stride > MAX_STRIDE))
        refuse_json(json, "its elements of %zu bytes cannot lie %zu apart", size, accessor->stride);
    accessor->stride = accessor->stride ? accessor->stride : size;
    if (view.value && !gltf_failed(json.gltf))
        accessor->bytes = find_elements(json, accessor->count, size, accessor->stride);
    if (sparse.value && !gltf_failed(json.gltf))
        open_sparse(sparse, accessor);
    return !gltf_failed(json.gltf) && spend_allowance(json, (double)picks.count * (double)form.width);
}

Picks all_of(Json accessor)
{
    size_t count = accessor.value ? json_whole(accessor, "count", REQUIRED) : 0;
    if (count > MAX_MESH_ELEMENTS)
        count = refuse_json(accessor, "its count of %zu is more than the limit of %d", count, MAX_MESH_ELEMENTS);
    return (Picks){count, NULL, count};
}

// NULL stands for zeros. `cursor` is a position among the sparse values; elements are asked for in order.
static const uint8_t *find_element(const Accessor *accessor, size_t index, size_t *cursor)
{
    while (*cursor < accessor->sparse_count && sparse_index(accessor, *cursor) < index)
        ++*cursor;
    if (*cursor < accessor->sparse_count && sparse_index(accessor, *cursor) == index)
        return accessor->sparse_values + *cursor * accessor->components * accessor->size;
    return accessor->bytes ? accessor->bytes + index * accessor->stride : NULL;
}

static float component_value(const Accessor *accessor, const uint8_t *bytes)
{
    uint32_t bits = read_unsigned(bytes, accessor->size);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    if (accessor->type == TYPE_FLOAT)
        return value;
    double range = (double)(1ULL << 8 * accessor->size),
           largest = (is_unsigned(accessor->type) ? range : range / 2) - 1;
    double number = bits > largest ? bits - range : bits;
    return (float)(accessor->is_normalised ? most(number / largest, -1) : number);
}

float *read_floats(Json json, ElementForm form, Picks picks)
{
    Accessor accessor;
    float *values = json.value && open_accessor(json, form, picks, &accessor)
                        ? ALLOCATE(float, picks.count *form.width, json.gltf->error)
                        : NULL;
    for (size_t i = 0, cursor = 0; values && i < picks.count; ++i) {
        size_t index = picks.indices ? picks.indices[i] : i;
        const uint8_t *element = find_element(&accessor, index, &cursor);
        for (size_t k = 0; k < form.width; ++k) {
            float value = k >= accessor.components ? 1
                          : element                ? component_value(&accessor, element + k * accessor.size)
                                                   : 0;
            bool is_sound = fabsf(value) <= MAX_MODEL_NUMBER;
            if (!is_sound && !form.forgives) {
                refuse_json(json, "element %zu of %s is not a finite number", index, form.use);
                free(values);
                return NULL;
            }
            values[i * form.width + k] = is_sound ? value : 0;
        }
    }
    return values;
}

uint32_t *read_wholes(Json json, ElementForm form, Picks picks)
{
    Accessor accessor;
    if (!json.value || !open_accessor(json, form, picks, &accessor) ||
        !(is_unsigned(accessor.type) || refuse_json(json, "%s must be unsigned integers", form.use)))
        return NULL;
    uint32_t *values = ALLOCATE(uint32_t, picks.count * form.width, json.gltf->error);
    for (size_t i = 0, cursor = 0; values && i < picks.count; ++i) {
        const uint8_t *element = find_element(&accessor, picks.indices ? picks.indices[i] : i, &cursor);
        for (size_t k = 0; element && k < accessor.components; ++k)
            values[i * form.width + k] = read_unsigned(element + k * accessor.size, accessor.size);
    }
    return values;
}

const float *keep_floats(Json json, ElementForm form, Picks picks)
{
    return pool_adopt(&json.gltf->model->pool, read_floats(json, form, picks), json.gltf->error);
}

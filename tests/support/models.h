// Writes glTF files, and loads models. In JSON here, ' stands for ".
#ifndef TESSERA_TESTS_SUPPORT_MODELS_H
#define TESSERA_TESTS_SUPPORT_MODELS_H

#include "api/internal.h"
#include "support/pictures.h"

#include <stb_image_write.h>
#include <string.h>

enum { AS_INT8 = 5120, AS_UINT8, AS_INT16, AS_UINT16, AS_UINT32 = 5125, AS_FLOAT };

// The accessors that every file starts with. They make a square that fills the view, faces it, and shows an image
// upright.
#define CORNERS "'POSITION': 0"
#define UVS "'TEXCOORD_0': 1"
#define NORMALS "'NORMAL': 2"
#define SQUARE_MESH(attributes, rest) \
    "'meshes': [{'primitives': [{'attributes': {" CORNERS attributes "}, 'indices': 3" rest "}]}]"

// After these nodes come a camera that sees what ORTHO does, but from +z, and a light that does what SUN does.
#define STAGED(nodes) \
    "'nodes': [" nodes \
    ", {'camera': 0, 'translation': [0, 0, 5]}, {'extensions': {'KHR_lights_punctual': {'light': 0}}}], " \
    "'cameras': [{'type': 'orthographic', 'orthographic': {'xmag': 1, 'ymag': 1}}], "
#define LIGHTS(list) "'extensions': {'KHR_lights_punctual': {'lights': [" list "]}}"
#define OWN_SUN LIGHTS("{'type': 'directional', 'intensity': 3.14159265}")
// Purely diffuse. The arguments are more of its metallic-roughness members, and of its own.
#define MATTE(base, rest) \
    "{'pbrMetallicRoughness': {'metallicFactor': 0" base \
    "}, 'extensions': {'KHR_materials_specular': {'specularFactor': 0}}" rest "}"

static struct {
    uint8_t bytes[1 << 14];
    size_t size;
    int count;
    const char *views, *accessors;
} draft;

// Each view has an accessor of the same index, which this returns.
static inline int add_bytes(const void *bytes, size_t size, const char *members)
{
    const char *comma = draft.count ? ", " : "";
    memcpy(draft.bytes + draft.size, bytes, size);
    draft.views = text("%s%s{'buffer': 0, 'byteOffset': %zu, 'byteLength': %zu}", draft.views, comma, draft.size, size);
    draft.accessors = text("%s%s{%s}", draft.accessors, comma, members);
    draft.size += round_up(size, 4);
    return draft.count++;
}

// Signed integers are normalised, and so are unsigned ones if `shape` starts with *.
static inline int add_numbers(int type, const char *shape, const char *numbers)
{
    bool is_normalised = *shape == '*' || type == AS_INT8 || type == AS_INT16;
    shape += *shape == '*';
    size_t size = type <= AS_UINT8 ? 1 : type <= AS_UINT16 ? 2 : 4, count = 0;
    uint8_t bytes[1024];
    for (char *end = NULL; *numbers; numbers = end, ++count) {
        float real = strtof(numbers, &end);
        int32_t whole = type == AS_FLOAT ? 0 : (int32_t)real;
        memcpy(bytes + count * size, type == AS_FLOAT ? (void *)&real : (void *)&whole, size);
    }
    size_t components = *shape == 'S' ? 1 : *shape == 'M' ? 16 : (size_t)(shape[3] - '0');
    return add_bytes(bytes, count * size,
                     text("'bufferView': %d, 'componentType': %d, 'type': '%s', 'count': %zu, 'normalized': %s",
                          draft.count, type, shape, count / components, is_normalised ? "true" : "false"));
}

static inline void begin_gltf(void)
{
    memset(&draft, 0, sizeof draft);
    draft.views = draft.accessors = "";
    add_numbers(AS_FLOAT, "VEC3", "-1 -1 0  1 -1 0  1 1 0  -1 1 0");
    add_numbers(AS_FLOAT, "VEC2", "0 1  1 1  1 0  0 0");
    add_numbers(AS_FLOAT, "VEC3", "0 0 1  0 0 1  0 0 1  0 0 1");
    add_numbers(AS_UINT16, "SCALAR", "0 1 2  0 2 3");
}

static inline const char *base64(const void *data, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *bytes = data;
    size_t length = (size + 2) / 3 * 4;
    char *result = memset(SCRATCH(char, length + 1), '=', length);
    for (size_t bit = 0; bit < 8 * size; bit += 6)
        result[bit / 6] =
            digits[(bytes[bit / 8] << 8 | (bit / 8 + 1 < size ? bytes[bit / 8 + 1] : 0)) >> (10 - bit % 8) & 63];
    return result;
}

// `uri` is the buffer's, or NULL for a binary file's own.
static inline char *gltf_text(const char *body, const char *uri)
{
    char *json = (char *)text("{'asset': {'version': '2.0'},\n'buffers': [{'byteLength': %zu%s}],\n'bufferViews': "
                              "[%s],\n'accessors': [%s],\n%s}\n",
                              draft.size, uri ? text(", 'uri': '%s'", uri) : "", draft.views, draft.accessors, body);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return json;
}

static inline const char *save_gltf(const char *body)
{
    return save_text("model.gltf",
                     gltf_text(body, text("data:application/octet-stream;base64,%s", base64(draft.bytes, draft.size))));
}

static inline Bytes glb_bytes(const char *body)
{
    const char *json = gltf_text(body, NULL);
    uint32_t length = (uint32_t)round_up(strlen(json), 4), size = 28 + length + (uint32_t)draft.size;
    char *bytes = memset(SCRATCH(char, size), ' ', size);
    memcpy(bytes, (uint32_t[]){0x46546c67, 2, size, length, 0x4e4f534a}, 20);
    memcpy(bytes + 20, json, strlen(json) + 1);
    bytes[20 + strlen(json)] = ' ';
    memcpy(bytes + 20 + length, (uint32_t[]){(uint32_t)draft.size, 0x004e4942}, 8);
    memcpy(bytes + 28 + length, draft.bytes, draft.size);
    return (Bytes){bytes, size};
}

// RGBA rows from the top.
static inline const char *save_png(const char *path, int width, int height, const uint8_t *texels)
{
    assert_true(stbi_write_png(path, width, height, 4, texels, 4 * width));
    return path;
}

// Red and green over blue and white, with alphas of 1, 0.8, 0.4 and 0.
static inline const char *save_quarters(const char *path)
{
    return save_png(path, 2, 2, (uint8_t[]){255, 0, 0, 255, 0, 255, 0, 204, 0, 0, 255, 102, 255, 255, 255, 0});
}

static inline TesseraScene *load_model(const char *path, TesseraOptions options)
{
    TesseraError error;
    TesseraScene *scene = NULL;
    if (tessera_load_scene(path, &options, &scene, &error) != TESSERA_OK)
        fail_msg("%s", error.message);
    return scene;
}

static inline Bounds bounds_of(const char *path, TesseraOptions options)
{
    TesseraScene *scene = load_model(path, options);
    Bounds bounds = scene ? scene->scene.bounds : empty_bounds();
    tessera_free_scene(scene);
    return bounds;
}

// Its texts are gone.
static inline TesseraContents contents_of(const char *path, TesseraOptions options)
{
    TesseraScene *scene = load_model(path, options);
    TesseraContents contents = tessera_scene_contents(scene);
    tessera_free_scene(scene);
    return contents;
}

static inline void assert_model_refused(const char *path, TesseraOptions options, TesseraStatus status,
                                        const char *words)
{
    TesseraError error = {""};
    TesseraScene *scene = NULL;
    TesseraStatus got = tessera_load_scene(path, &options, &scene, &error);
    tessera_free_scene(scene);
    if (got != status || !strstr(error.message, words))
        fail_msg("wanted status %d and \"%s\", but got %d and \"%s\"", status, words, got, error.message);
}

#endif

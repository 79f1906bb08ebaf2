// The container, the JSON's syntax, and what stands at its top.
#include "formats/gltf/gltf.h"
#include "formats/gltf/reader.h"

#include <string.h>

enum { GLB_HEADER = 12, CHUNK_HEADER = 8 };

static const char *const SUPPORTED[] = {"EXT_mesh_gpu_instancing",    "KHR_lights_punctual",
                                        "KHR_materials_clearcoat",    "KHR_materials_emissive_strength",
                                        "KHR_materials_ior",          "KHR_materials_pbrSpecularGlossiness",
                                        "KHR_materials_sheen",        "KHR_materials_specular",
                                        "KHR_materials_transmission", "KHR_materials_unlit",
                                        "KHR_materials_variants",     "KHR_materials_volume",
                                        "KHR_mesh_quantization",      "KHR_texture_transform"};

// How the names of those start that would change the picture. The others hold metadata, or have a fallback.
static const char *const VISIBLE[] = {"KHR_materials_", "EXT_materials_", "KHR_animation_", "KHR_node_visibility",
                                      "EXT_lights_"};

// Sets the JSON's text and the reader's chunk.
static bool open_container(Json top, Span file, Span *text)
{
    if (file.size < GLB_HEADER + CHUNK_HEADER)
        return refuse_json(top, "it is cut off within its header");
    size_t version = read_unsigned(file.bytes + 4, 4), size = read_unsigned(file.bytes + 8, 4);
    if (version != 2)
        return refuse_json(top, "it is binary glTF of version %zu, and only 2 is supported", version);
    if (size > file.size)
        return refuse_json(top, "it is cut off: it has %zu of its %zu bytes", file.size, size);
    for (size_t at = GLB_HEADER; at + CHUNK_HEADER <= size;) {
        Span chunk = {file.bytes + at + CHUNK_HEADER, read_unsigned(file.bytes + at, 4)};
        if (chunk.size > size - at - CHUNK_HEADER)
            return refuse_json(top, "the chunk at byte %zu reaches past the file's end", at);
        if (at == GLB_HEADER && memcmp(file.bytes + at + 4, "JSON", 4) == 0)
            *text = chunk;
        if (!top.gltf->chunk.bytes && memcmp(file.bytes + at + 4, "BIN", 4) == 0)
            top.gltf->chunk = chunk;
        at += CHUNK_HEADER + chunk.size;
    }
    return text->bytes || refuse_json(top, "its first chunk is not JSON");
}

static int line_at(const char *text, const char *at)
{
    int line = 1;
    for (; text < at; ++text)
        line += *text == '\n' || (*text == '\r' && text[1] != '\n');
    return line;
}

static cJSON *parse_file(Gltf *gltf, Span file)
{
    Json top = {gltf, NULL, LIST_COUNT, 0};
    bool is_binary = file.size >= 4 && memcmp(file.bytes, "glTF", 4) == 0;
    Span span = is_binary ? (Span){0} : file;
    if (is_binary && !open_container(top, file, &span))
        return NULL;
    const char *text = (const char *)span.bytes, *end = text + span.size, *stop = text;
    text += skip_text_mark(gltf->model, text, span.size, gltf->error);
    if (span.size >= 24 && memcmp(span.bytes, "version https://git-lfs.", 24) == 0)
        refuse_json(top, "it is a Git LFS pointer, and not the model; `git lfs pull` fetches that");
    cJSON *root = gltf_failed(gltf) ? NULL : cJSON_ParseWithLengthOpts(text, (size_t)(end - text), &stop, false);
    while (root && stop < end && (unsigned char)*stop <= ' ')
        ++stop;
    if (!root || stop < end) {
        const char *problem = file.size == 0    ? "it is empty"
                              : stop + 1 >= end ? "the JSON is cut off"
                                                : "this is not valid JSON";
        if (is_binary)
            refuse_json(top, "%s, at byte %td", problem, stop - (const char *)file.bytes);
        set_error_at(gltf->error, (Place){gltf->model->path, line_at(text, stop)}, "%s", problem);
    }
    return root;
}

static void check_version(Json top)
{
    Json asset = json_object(top, "asset");
    const char *version = json_text(asset, "version", NULL), *needed = json_text(asset, "minVersion", "2.0");
    if (!version)
        refuse_json(top, "it is not glTF 2.0: it has no \"asset\" with a \"version\"");
    else if (strncmp(version, "2.", 2) != 0 || strcmp(needed, "2.0") != 0)
        refuse_json(top, "it is glTF %.20s, and only 2.0 is supported", strcmp(needed, "2.0") != 0 ? needed : version);
}

static void check_extensions(Json top, const char *list, bool are_required)
{
    Json names = json_array(top, list);
    FOR_EACH (item, names) {
        const char *name = cJSON_IsString(item.value) ? item.value->valuestring : "";
        bool is_supported = false, is_visible = false;
        for (size_t i = 0; i < COUNT_OF(SUPPORTED); ++i)
            is_supported |= strcmp(name, SUPPORTED[i]) == 0;
        for (size_t i = 0; i < COUNT_OF(VISIBLE); ++i)
            is_visible |= strncmp(name, VISIBLE[i], strlen(VISIBLE[i])) == 0;
        if (!is_supported && are_required)
            refuse_json(top, "it requires the extension %.100s, which is not supported; export it without that", name);
        else if (!is_supported && is_visible && top.gltf->reading->wants_materials)
            warn_of_model(top.gltf->model, top.gltf->reading, "the extension %.100s is not supported, and is left out",
                          name);
    }
}

// cJSON's arrays are linked lists.
static void index_lists(Json top)
{
    Gltf *gltf = top.gltf;
    for (ListKind kind = 0; kind < LIST_COUNT && !gltf_failed(gltf); ++kind) {
        Json array =
            json_array(kind == LIST_LIGHTS ? json_extension(top, "KHR_lights_punctual") : top, LIST_NAMES[kind]);
        size_t count = (size_t)cJSON_GetArraySize(array.value);
        List *list = gltf->lists + kind;
        list->items = pool_adopt(&gltf->pool, ALLOCATE(const cJSON *, count, gltf->error), gltf->error);
        list->numbers = pool_adopt(&gltf->pool, ALLOCATE(uint32_t, count, gltf->error), gltf->error);
        FOR_EACH (item, array) {
            if (!cJSON_IsObject(item.value))
                refuse_json(top, "%s[%u] must be an object", LIST_NAMES[kind], list->count);
            list->items[list->count++] = item.value;
        }
    }
    gltf->buffers = pool_adopt(&gltf->pool, ALLOCATE(Span, gltf->lists[LIST_BUFFERS].count, gltf->error), gltf->error);
}

bool read_gltf(Model *model, const ModelReading *reading)
{
    Gltf gltf = {.model = model, .reading = reading, .error = reading->error, .allowance = FREE_NUMBERS};
    Bytes file;
    if (!read_file(model->path, &file, gltf.error) || !pool_adopt(&gltf.pool, file.bytes, gltf.error))
        return false;
    allow_for(&gltf, file.size);
    cJSON *root = parse_file(&gltf, (Span){(const uint8_t *)file.bytes, file.size});
    Json top = {&gltf, root, LIST_COUNT, 0};
    check_version(top);
    check_extensions(top, "extensionsRequired", true);
    check_extensions(top, "extensionsUsed", false);
    index_lists(top);
    bool done = !gltf_failed(&gltf) && read_gltf_nodes(top) && read_gltf_animations(&gltf);
    cJSON_Delete(root);
    free(gltf.files.items);
    table_free(&gltf.file_numbers);
    pool_free(&gltf.pool);
    return done;
}

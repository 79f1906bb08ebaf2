// URIs, buffers and views of them.
#include "base/raw_file.h"
#include "formats/gltf/reader.h"

#include <string.h>
#include <strings.h>

void allow_for(Gltf *gltf, size_t bytes) { gltf->allowance += (double)bytes * NUMBERS_A_BYTE; }

bool spend_allowance(Json json, double numbers)
{
    json.gltf->allowance -= numbers;
    return json.gltf->allowance >= 0 ||
           refuse_json(json,
                       "with this the model unpacks to more than %d numbers for each of its bytes, which is the limit",
                       NUMBERS_A_BYTE);
}

// In place, with either alphabet. Returns the length.
static size_t undo_base64(Json json, char *text)
{
    size_t size = 0;
    uint32_t bits = 0, count = 0;
    for (const char *from = text; *from && *from != '='; ++from) {
        char c = *from;
        int digit = c >= 'A' && c <= 'Z'   ? c - 'A'
                    : c >= 'a' && c <= 'z' ? c - 'a' + 26
                    : c >= '0' && c <= '9' ? c - '0' + 52
                    : c == '+' || c == '-' ? 62
                    : c == '/' || c == '_' ? 63
                                           : -1;
        if (digit < 0 && !strchr(" \t\r\n", c))
            return refuse_json(json, "its data URI is not valid base64");
        bits = digit < 0 ? bits : (bits & 0xffff) << 6 | (uint32_t)digit;
        count += digit < 0 ? 0 : 6;
        if (count >= 8)
            text[size++] = (char)(bits >> (count -= 8) & 0xff);
    }
    return size;
}

// Exporters escape names or not, as they please.
static const char *find_file(Json json, const char *uri, const char *unescaped)
{
    Gltf *gltf = json.gltf;
    unescaped += strncasecmp(unescaped, "file://", 7) == 0 ? 7 : 0;
    if (strstr(unescaped, "://")) {
        refuse_json(json, "\"%.200s\" is not a file; download it, and name the copy", uri);
        return NULL;
    }
    const char *path = find_beside_model(gltf->model, unescaped, gltf->error);
    path = path ? path : find_beside_model(gltf->model, uri, gltf->error);
    uint64_t size = 0;
    Error cause = {0};
    if (!path)
        refuse_json(json, "there is no file \"%.200s\"", unescaped);
    return path && (measure_file(path, &size, &cause) || refuse_json(json, "%s", cause.message)) ? path : NULL;
}

Span open_uri(Json json, const char *uri, const char **path)
{
    Gltf *gltf = json.gltf;
    bool is_data = strncasecmp(uri, "data:", 5) == 0;
    const char *start = is_data ? strchr(uri, ',') : uri;
    *path = NULL;
    if (!start)
        refuse_json(json, "its data URI has no comma");
    char *text = start ? pool_text(&gltf->pool, start + is_data, strlen(start), gltf->error) : NULL;
    if (!text)
        return (Span){0};
    size_t size = undo_percents(text);
    if (!is_data) {
        *path = find_file(json, uri, text);
        return (Span){0};
    }
    bool is_base64 = start - uri >= 12 && strncasecmp(start - 7, ";base64", 7) == 0;
    return (Span){(const uint8_t *)text, is_base64 ? undo_base64(json, text) : size};
}

// Only the first time counts towards the allowance, however many buffers name it.
static Span read_buffer_file(Gltf *gltf, const char *path)
{
    uint32_t number = table_find(&gltf->file_numbers, path, strlen(path));
    if (number)
        return gltf->files.items[number - 1];
    Bytes file = {0};
    if (!read_raw_file(path, &file, gltf->error) || !pool_adopt(&gltf->pool, file.bytes, gltf->error))
        return (Span){0};
    Span span = {(const uint8_t *)file.bytes, file.size};
    allow_for(gltf, file.size);
    if (APPEND(gltf->files, span, gltf->error))
        table_put(&gltf->file_numbers, path, strlen(path), (uint32_t)gltf->files.count, gltf->error);
    return span;
}

static Span open_buffer(Json json)
{
    Gltf *gltf = json.gltf;
    if (!json.value || gltf->buffers[json.index].bytes)
        return json.value ? gltf->buffers[json.index] : (Span){0};
    size_t size = json_whole(json, "byteLength", REQUIRED);
    const char *uri = json_text(json, "uri", NULL), *path = NULL;
    Span span = uri ? open_uri(json, uri, &path) : json.index == 0 ? gltf->chunk : (Span){0};
    span = path ? read_buffer_file(gltf, path) : span;
    if (!span.bytes)
        refuse_json(json, "it has no \"uri\", and the file no binary chunk for it");
    else if (span.size < size)
        refuse_json(json, "%s is cut off: it has %zu of its %zu bytes", path ? path : "its data", span.size, size);
    return gltf_failed(gltf) ? (Span){0} : (gltf->buffers[json.index] = (Span){span.bytes, size});
}

Span open_view(Json view)
{
    Span buffer = open_buffer(json_required(view, "buffer", LIST_BUFFERS));
    size_t offset = json_whole(view, "byteOffset", 0), size = json_whole(view, "byteLength", REQUIRED);
    if (offset + size > buffer.size)
        refuse_json(view, "it reaches to byte %zu of a buffer of %zu", offset + size, buffer.size);
    return gltf_failed(view.gltf) ? (Span){0} : (Span){buffer.bytes + offset, size};
}

// Takes values out of the JSON, and says where one is wrong.
#include "formats/gltf/reader.h"

#include <string.h>

const char *const LIST_NAMES[LIST_COUNT] = {"accessors", "animations", "buffers",  "bufferViews", "cameras",
                                            "images",    "materials",  "meshes",   "nodes",       "samplers",
                                            "scenes",    "skins",      "textures", "lights"};

bool refuse_json(Json json, const char *format, ...)
{
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const Gltf *gltf = json.gltf;
    if (json.list == LIST_COUNT)
        refuse_model(gltf->model, gltf->error, "%s", text);
    else
        refuse_model(gltf->model, gltf->error, "%s[%u]: %s", LIST_NAMES[json.list], json.index, text);
    return false;
}

Json list_item(Gltf *gltf, ListKind list, uint32_t index)
{
    return (Json){gltf, gltf->lists[list].items[index], list, index};
}

// Some exporters write null for what they leave out.
static const cJSON *find_member(Json json, const char *name)
{
    if (json.value && !cJSON_IsObject(json.value)) {
        refuse_json(json, "expected an object that may have \"%s\"", name);
        return NULL;
    }
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(json.value, name);
    return cJSON_IsNull(member) ? NULL : member;
}

bool json_has(Json json, const char *name) { return find_member(json, name) != NULL; }

static const cJSON *find_typed(Json json, const char *name, cJSON_bool (*is_typed)(const cJSON *), const char *type)
{
    const cJSON *member = find_member(json, name);
    return !member || is_typed(member) || refuse_json(json, "\"%s\" must be %s", name, type) ? member : NULL;
}

Json json_object(Json json, const char *name)
{
    return json_within(json, find_typed(json, name, cJSON_IsObject, "an object"));
}

Json json_array(Json json, const char *name)
{
    return json_within(json, find_typed(json, name, cJSON_IsArray, "an array"));
}

Json json_extension(Json json, const char *name) { return json_object(json_object(json, "extensions"), name); }

const char *json_text(Json json, const char *name, const char *fallback)
{
    const cJSON *member = find_typed(json, name, cJSON_IsString, "a string");
    return member ? member->valuestring : fallback;
}

const char *json_name(Json json)
{
    return keep_name(json.gltf->model, cJSON_GetStringValue(find_member(json, "name")), json.gltf->error);
}

bool json_flag(Json json, const char *name)
{
    return cJSON_IsTrue(find_typed(json, name, cJSON_IsBool, "true or false"));
}

static double number_of(Json json, const char *name)
{
    if (cJSON_IsNumber(json.value) && fabs(json.value->valuedouble) <= MAX_MODEL_NUMBER)
        return json.value->valuedouble;
    refuse_json(json, "\"%s\" takes numbers, up to %g", name, MAX_MODEL_NUMBER);
    return 0;
}

double json_number(Json json, const char *name, double fallback)
{
    const cJSON *member = find_member(json, name);
    if (member)
        return number_of(json_within(json, member), name);
    return !isnan(fallback) || refuse_json(json, "\"%s\" is missing", name) ? fallback : 0;
}

static size_t whole_of(Json json, const char *name, double number)
{
    if (number >= 0 && number <= 0x1p48 && number == floor(number))
        return (size_t)number;
    refuse_json(json, "\"%s\" cannot be %.15g", name, number);
    return 0;
}

size_t json_whole(Json json, const char *name, double fallback)
{
    return whole_of(json, name, json_number(json, name, fallback));
}

bool json_numbers(Json json, const char *name, double *numbers, size_t count)
{
    Json array = json_array(json, name);
    if (array.value && (size_t)cJSON_GetArraySize(array.value) != count)
        return refuse_json(json, "\"%s\" needs %zu numbers, but has %d", name, count, cJSON_GetArraySize(array.value));
    FOR_EACH (item, array)
        *numbers++ = number_of(item, name);
    return array.value != NULL;
}

Vec3 json_vector(Json json, const char *name, Vec3 fallback)
{
    double numbers[3] = {fallback.x, fallback.y, fallback.z};
    json_numbers(json, name, numbers, 3);
    return (Vec3){numbers[0], numbers[1], numbers[2]};
}

int json_word(Json json, const char *name, const char *fallback, const char *const *choices)
{
    const char *text = json_text(json, name, fallback);
    for (int i = 0; text && choices[i]; ++i)
        if (strcmp(text, choices[i]) == 0)
            return i;
    if (text)
        refuse_json(json, "\"%s\" cannot be \"%.60s\"", name, text);
    refuse_json(json, "\"%s\" is missing", name);
    return 0;
}

Json json_follow(Json json, const char *name, ListKind list)
{
    size_t index = json.value ? whole_of(json, name, number_of(json, name)) : 0, count = json.gltf->lists[list].count;
    if (json.value && index >= count)
        refuse_json(json, "\"%s\" refers to %s[%zu], but there are %zu", name, LIST_NAMES[list], index, count);
    return json.value && !gltf_failed(json.gltf) ? list_item(json.gltf, list, (uint32_t)index)
                                                 : json_within(json, NULL);
}

Json json_reference(Json json, const char *name, ListKind list)
{
    return json_follow(json_within(json, find_member(json, name)), name, list);
}

Json json_required(Json json, const char *name, ListKind list)
{
    if (!json_has(json, name))
        refuse_json(json, "\"%s\" is missing", name);
    return json_reference(json, name, list);
}

#include "scene/mattes.h"

#include "base/table.h"

#include <cJSON.h>
#include <stdio.h>
#include <string.h>

const char *const MATTE_LAYERS[MATTE_KINDS] = {"CryptoObject", "CryptoMaterial"};

const char *shape_name(const Scene *scene, size_t index, char made[MADE_NAME_SIZE])
{
    snprintf(made, MADE_NAME_SIZE, "shape %zu", index + 1);
    return scene->shapes.items[index].name ? scene->shapes.items[index].name : made;
}

// The first is the default one.
const char *material_name(const Scene *scene, size_t index, char made[MADE_NAME_SIZE])
{
    snprintf(made, MADE_NAME_SIZE, "material %zu", index);
    return scene->materials.items[index].name ? scene->materials.items[index].name : made;
}

static uint32_t turn_left(uint32_t x, int bits) { return x << bits | x >> (32 - bits); }

// Appleby's MurmurHash3, in its 32-bit form with a seed of 0.
uint32_t murmur_hash(const char *text)
{
    size_t length = strlen(text);
    uint32_t hash = 0;
    for (size_t start = 0; start < length; start += 4) {
        uint32_t word = 0;
        for (size_t k = 0; k < 4 && start + k < length; ++k)
            word |= (uint32_t)(unsigned char)text[start + k] << 8 * k;
        hash ^= turn_left(word * 0xcc9e2d51U, 15) * 0x1b873593U;
        hash = start + 4 <= length ? turn_left(hash, 13) * 5 + 0xe6546b64U : hash;
    }
    hash ^= (uint32_t)length;
    hash = (hash ^ hash >> 16) * 0x85ebca6bU;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
    return hash ^ hash >> 16;
}

static uint32_t matte_bits(const char *name)
{
    uint32_t hash = murmur_hash(name), exponent = hash >> 23 & 255;
    return exponent == 0 || exponent == 255 ? hash ^ 1U << 23 : hash;
}

float matte_id(const char *name)
{
    float id = 0;
    memcpy(&id, &(uint32_t){matte_bits(name)}, sizeof id);
    return id;
}

static bool list_name(cJSON *manifest, Table *listed, const char *name, Error *error)
{
    if (!name || table_find(listed, name, strlen(name)))
        return true;
    char digits[16];
    snprintf(digits, sizeof digits, "%08x", matte_bits(name));
    return table_put(listed, name, strlen(name), 1, error) && cJSON_AddStringToObject(manifest, name, digits);
}

char *matte_manifest(const Scene *scene, uint32_t kind, Error *error)
{
    Table listed = {0};
    char made[MADE_NAME_SIZE];
    cJSON *manifest = cJSON_CreateObject();
    bool done = manifest != NULL;
    for (size_t i = 0; done && i < scene->shapes.count; ++i)
        done = list_name(manifest, &listed,
                         kind == MATTE_OBJECT ? shape_name(scene, i, made)
                                              : material_name(scene, scene->shapes.items[i].material - 1, made),
                         error);
    for (size_t i = 0; done && kind == MATTE_OBJECT && i < scene->instances.count; ++i)
        done = list_name(manifest, &listed, scene->instances.items[i].name, error);
    char *text = done ? cJSON_PrintUnformatted(manifest) : NULL;
    if (!text)
        set_error(error, STATUS_NO_MEMORY, "out of memory while listing the names for cryptomatte");
    cJSON_Delete(manifest);
    table_free(&listed);
    return text;
}

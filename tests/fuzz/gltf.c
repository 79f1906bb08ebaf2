// glTF files, read and put in a scene. The input's length picks the time, the blur and whether it is subdivided.
#include "formats/model/models.h"
#include "support/fuzzing.h"

#include <cJSON.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    cJSON *parent, *item;
    unsigned seen;
} Pick;

// Each value is as likely as any other.
static void pick_value(cJSON *parent, unsigned *seed, Pick *pick)
{
    for (cJSON *item = parent->child; item; item = item->next) {
        if ((unsigned)rand_r(seed) % ++pick->seen == 0)
            *pick = (Pick){parent, item, pick->seen};
        pick_value(item, seed, pick);
    }
}

// Changed bytes are seldom JSON, so three times in four this changes, drops or copies a whole value.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
    static const double numbers[] = {0,     1,      2,   3,    4,     5,    6,    9,    16,   -1,    0.5,
                                     1e-30, 1e-320, 1e9, 1e30, -1e30, 5120, 5121, 5123, 5125, 0x1p32};
    cJSON *root = rand_r(&seed) % 4 ? cJSON_ParseWithLength((const char *)bytes, size) : NULL;
    Pick target = {0}, source = {0};
    if (root) {
        pick_value(root, &seed, &target);
        pick_value(root, &seed, &source);
    }
    int way = rand_r(&seed) % 4;
    if (target.item && cJSON_IsNumber(target.item) && way > 0)
        cJSON_SetNumberHelper(target.item, numbers[(size_t)rand_r(&seed) % COUNT_OF(numbers)]);
    else if (target.item && way < 2)
        cJSON_Delete(cJSON_DetachItemViaPointer(target.parent, target.item));
    else if (target.item && source.item)
        cJSON_InsertItemInArray(target.parent, 0, cJSON_Duplicate(way == 2 ? source.item : target.item, true));
    char *text = target.item ? cJSON_PrintUnformatted(root) : NULL;
    size_t length = text ? strlen(text) : SIZE_MAX;
    if (text && length < capacity)
        memcpy(bytes, text, length + 1);
    free(text);
    cJSON_Delete(root);
    return length < capacity ? length : LLVMFuzzerMutate(bytes, size, capacity);
}

static void check_mesh(const Mesh *mesh, bool is_cage)
{
    for (size_t i = 0; !is_cage && i < 3 * (size_t)mesh->face_count; ++i)
        insist(mesh->indices[i] < mesh->vertex_count, "faces use only the mesh's vertices");
    for (size_t i = 0; i < 3 * (size_t)mesh->vertex_count * (mesh->later_keys + 1); ++i)
        insist(isfinite(mesh->positions[i]), "vertices are finite");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static char path[4096];
    const char *input = save_input(bytes, size);
    if (!*path) { // a model is known by its extension
        snprintf(path, sizeof path, "%s.glb", input);
        insist(link(input, path) == 0, "the input can have a second name");
    }
    ModelWishes wishes = {.seconds = 0.4 * (double)(size % 5),
                          .duration = size % 3 ? 0 : 0.5,
                          .subdivides = size % 7 == 0,
                          .is_in_sequence = size % 2};
    Error error = {0};
    Warnings warnings = {0};
    Scene scene;
    bool done = read_model_scene(path, &wishes, &scene, &warnings, &error);
    insist_on_verdict(done, &error);
    for (size_t i = 0; done && i < scene.shapes.count; ++i)
        check_mesh(&scene.shapes.items[i].mesh, scene.shapes.items[i].curved.form != FORM_PLAIN);
    for (int k = 0; done && k < 12; ++k)
        insist(isfinite(scene.camera.to_world.m[k / 4][k % 4]), "the camera is finite");
    free_scene(&scene);
    table_free(&warnings.seen);
    return 0;
}

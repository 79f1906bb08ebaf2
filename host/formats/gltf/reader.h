// The state of reading a glTF file, shared by the files that handle its kinds of things. A function that fails gives
// a harmless value, and the reader has the error.
#ifndef TESSERA_FORMATS_GLTF_READER_H
#define TESSERA_FORMATS_GLTF_READER_H

#include "formats/model/model.h"

#include <cJSON.h>

// The lists at the top of a file.
typedef enum {
    LIST_ACCESSORS,
    LIST_ANIMATIONS,
    LIST_BUFFERS,
    LIST_VIEWS,
    LIST_CAMERAS,
    LIST_IMAGES,
    LIST_MATERIALS,
    LIST_MESHES,
    LIST_NODES,
    LIST_SAMPLERS,
    LIST_SCENES,
    LIST_SKINS,
    LIST_TEXTURES,
    LIST_LIGHTS,
    LIST_COUNT,
} ListKind;

typedef struct {
    const cJSON **items;
    uint32_t *numbers; // in the model, of those that have been read
    uint32_t count;
} List;

typedef struct {
    const uint8_t *bytes;
    size_t size;
} Span;

typedef struct {
    Model *model;
    const ModelReading *reading;
    Error *error;
    List lists[LIST_COUNT];
    Span chunk;    // of a binary file
    Span *buffers; // those that have been read
    ARRAY(Span) files;
    Table file_numbers; // by path
    uint32_t default_material;
    double allowance; // how many more numbers it may unpack
    Pool pool;        // what is needed only while reading
} Gltf;

// A value, and for messages the item that it is in.
typedef struct {
    Gltf *gltf;
    const cJSON *value; // NULL if it is absent
    ListKind list;      // LIST_COUNT at the top
    uint32_t index;
} Json;

// As a fallback: there is none.
#define REQUIRED NAN

static inline bool gltf_failed(const Gltf *gltf) { return gltf->error->status != STATUS_OK; }
static inline Json json_within(Json outer, const cJSON *value)
{
    return (Json){outer.gltf, value, outer.list, outer.index};
}

// Declares `item`, and stops at the first failure.
#define FOR_EACH(item, array) \
    for (Json(item) = json_within(array, (array).value ? (array).value->child : NULL); \
         (item).value && !gltf_failed((item).gltf); (item).value = (item).value->next)

// json.c. Each getter refuses a value of the wrong type, and takes an absent object for an empty one.
extern const char *const LIST_NAMES[LIST_COUNT];
bool refuse_json(Json json, const char *format, ...) PRINTF_LIKE(2);
Json list_item(Gltf *gltf, ListKind list, uint32_t index);
bool json_has(Json json, const char *name);
Json json_object(Json json, const char *name);
Json json_array(Json json, const char *name);
Json json_extension(Json json, const char *name);
const char *json_text(Json json, const char *name, const char *fallback);
bool json_flag(Json json, const char *name);
double json_number(Json json, const char *name, double fallback);
size_t json_whole(Json json, const char *name, double fallback);
// Leaves `numbers` as they are if it is absent. Returns whether it is there.
bool json_numbers(Json json, const char *name, double *numbers, size_t count);
Vec3 json_vector(Json json, const char *name, Vec3 fallback);
// Its position among `choices`, which end with NULL. A fallback of NULL requires it.
int json_word(Json json, const char *name, const char *fallback, const char *const *choices);
// The item that a value or a member refers to.
Json json_follow(Json json, const char *name, ListKind list);
Json json_reference(Json json, const char *name, ListKind list);
Json json_required(Json json, const char *name, ListKind list);
const char *json_name(Json json);

// buffers.c
enum { FREE_NUMBERS = 1 << 25, NUMBERS_A_BYTE = 256 };
// Counts what is unpacked, and refuses a file that would unpack to far more than its size.
bool spend_allowance(Json json, double numbers);
void allow_for(Gltf *gltf, size_t bytes);
// What a data URI holds. For any other, no bytes and the file's `path`. The bytes last while reading.
Span open_uri(Json json, const char *uri, const char **path);
Span open_view(Json view);

static inline uint32_t read_unsigned(const uint8_t *bytes, size_t size)
{
    uint32_t low = size == 1 ? bytes[0] : bytes[0] | (uint32_t)bytes[1] << 8;
    return size == 4 ? low | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24 : low;
}

// accessors.c
// Some of an accessor's elements.
typedef struct {
    size_t total;            // that it must have
    const uint32_t *indices; // in increasing order; NULL takes all
    size_t count;
} Picks;

// How to read an accessor's elements.
typedef struct {
    const char *use;
    size_t components, width; // it needs the first, and may have the second; what it lacks of that is 1
    bool forgives;            // a number that is not finite is 0, and no error
} ElementForm;

// These two give NULL for an absent accessor. Release the result with free.
float *read_floats(Json json, ElementForm form, Picks picks);
uint32_t *read_wholes(Json json, ElementForm form, Picks picks);
// Its result lasts as long as the model.
const float *keep_floats(Json json, ElementForm form, Picks picks);
Picks all_of(Json accessor);

// materials.c and meshes.c. Both give a number in the model. An absent material is the default one.
uint32_t use_gltf_material(Json json);
uint32_t add_gltf_mesh(Json json);

// nodes.c
extern const char *const MOVED_NAMES[MOVES_WEIGHTS + 1];
bool read_gltf_nodes(Json top);

// animations.c. Needs the nodes.
bool read_gltf_animations(Gltf *gltf);

#endif

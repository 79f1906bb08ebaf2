// A model as its file describes it, whatever the format: in its own space and in sRGB's colours, and at no one time.
// Its parts refer to each other by number, from 1, as a scene's do.
#ifndef TESSERA_FORMATS_MODEL_MODEL_H
#define TESSERA_FORMATS_MODEL_MODEL_H

#include "base/file.h"
#include "base/memory.h"
#include "base/warnings.h"
#include "scene/mesh.h"
#include "shared/textures.h"

// No number in a model is larger, so that it fits a float.
#define MAX_MODEL_NUMBER 1e30

typedef struct {
    const char *path;  // only a name if there are contents
    const char *bytes; // of a file within the model's
    size_t size;
} ModelImage;

typedef struct {
    uint32_t image;
    uint32_t uv_set;  // the file's number for it, from 0
    uint32_t channel; // CHANNEL_
    uint32_t edges[2];
    Transform to_image; // from (u, v, 0), with v upward
    bool is_scalar;     // in place of the channel: its alpha if it has any, else the mean of its colours
    bool is_inverted, is_blocky;
} ModelTexture;

// The factor times the texture, if that has an image.
typedef struct {
    Vec3 factor;
    ModelTexture texture;
} Paint;

// The images of the first four hold colours, and the others data.
typedef enum {
    PAINT_COLOUR,
    PAINT_EMISSION,
    PAINT_SPECULAR_TINT,
    PAINT_SHEEN,
    PAINT_ALPHA,
    PAINT_METALLIC,
    PAINT_ROUGHNESS,
    PAINT_SPECULAR, // 1 reflects as the index says
    PAINT_TRANSMISSION,
    PAINT_COAT,
    PAINT_COAT_ROUGHNESS,
    PAINT_SHEEN_ROUGHNESS,
    PAINT_NORMAL, // the factor scales the tilt
    PAINT_HEIGHT, // in shares of the model's size
    PAINT_COUNT,
} PaintKind;

typedef enum { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND } AlphaMode;

typedef struct {
    const char *name; // may be NULL, as may all names
    Paint paints[PAINT_COUNT];
    AlphaMode alpha_mode;
    double cutoff, eta;
    Vec3 absorption; // within a solid, for a unit of the model's length
    bool is_solid, is_unlit, has_no_back;
} ModelMaterial;

// What a weight of 1 adds to each vertex. Any may be NULL.
typedef struct {
    const float *positions, *normals, *tangents;
} MorphTarget;

// Faces of one material. The mesh's uvs and sets are those that list_uv_sets gives for it.
typedef struct {
    Mesh mesh;
    const int32_t *sizes; // of its polygons; NULL if they are triangles
    size_t corner_count;
    uint32_t material;
    uint32_t influences; // joints and weights of each vertex
    const uint32_t *joints;
    const float *weights;
    const MorphTarget *targets;
} ModelPart;

typedef struct {
    const char *name;
    size_t first_part, part_count;
    uint32_t target_count;
} ModelMesh;

typedef struct {
    uint32_t joint_count;
    const uint32_t *joints;    // nodes
    const Transform *to_joint; // from the mesh's space, at rest
} ModelSkin;

// It looks along -z, with y up.
typedef struct {
    const char *name;
    bool is_orthographic;
    bool is_doubtful;   // it is used only when it is asked for
    double half_height; // of its view, one unit away if it has perspective
    double aspect;      // 0 takes the image's
} ModelCamera;

// It shines along -z.
typedef struct {
    uint32_t kind; // LIGHT_
    Vec3 colour;   // in candela or lux
    double inner_angle, outer_angle, range;
} ModelLight;

typedef enum { MOVES_TRANSLATION, MOVES_ROTATION, MOVES_SCALE, MOVES_WEIGHTS } Moved;

// By what is moved: x, y, z, and for the rotation's quaternion w.
typedef struct {
    double values[MOVES_WEIGHTS][4];
} Stance;

static inline size_t moved_width(Moved moved) { return moved == MOVES_ROTATION ? 4 : 3; }

#define REST_STANCE ((Stance){{{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}})

typedef struct {
    const char *name;
    uint32_t parent;
    Stance stance;
    const Transform *matrix; // if not NULL, it takes the stance's place unless that is animated
    uint32_t mesh, skin, camera, light;
    const float *weights;    // of its mesh's targets; NULL if all are 0
    const Transform *copies; // if not NULL, its mesh is drawn at each of these in its space
    size_t copy_count;
    bool is_shown; // its children are too
} ModelNode;

typedef enum { BLEND_STEP, BLEND_LINEAR, BLEND_CUBIC } KeyBlend;

typedef struct {
    uint32_t animation, node;
    Moved moved;
    KeyBlend blend;
    size_t key_count, width;
    const float *times;  // in seconds, and in order
    const float *values; // `width` a key; a cubic key has as many before and after them, for its slopes
    bool is_playing;
} ModelChannel;

typedef struct {
    const char *path;
    ARRAY(ModelImage) images;
    ARRAY(ModelMaterial) materials;
    ARRAY(ModelPart) parts;
    ARRAY(ModelMesh) meshes;
    ARRAY(ModelSkin) skins;
    ARRAY(ModelCamera) cameras;
    ARRAY(ModelLight) lights;
    ARRAY(ModelNode) nodes;
    ARRAY(const char *) animations; // their names
    ARRAY(ModelChannel) channels;
    const uint32_t *order; // the nodes' numbers, each after its parent's
    int up_axis;
    double measured[2]; // the times between which its size is taken, in seconds
    Pool pool;          // all that is const above
} Model;

// What a reader is asked for.
typedef struct {
    bool wants_materials, wants_polygons;
    bool wants_metres; // and y up, of a file that says what its own unit and axes are
    Place place;       // of the statement that names the file, for warnings
    Warnings *warnings;
    Error *error;
} ModelReading;

// These two put the model's path before the message.
bool refuse_model(const Model *model, Error *error, const char *format, ...) PRINTF_LIKE(3);
bool warn_of_model(const Model *model, const ModelReading *reading, const char *format, ...) PRINTF_LIKE(3);
// Says nothing if only the faces are asked for.
void warn_of_lines(const Model *model, const ModelReading *reading);

// Zeroed memory, and a copy of a name or NULL for none, that last as long as the model.
#define MODEL_ARRAY(model, Type, count, error) ((Type *)pool_adopt(&(model)->pool, ALLOCATE(Type, count, error), error))
const char *keep_name(Model *model, const char *name, Error *error);

void free_model(Model *model);

// Light grey plastic, with no textures.
ModelMaterial plain_material(void);
ModelTexture plain_texture(uint32_t image, uint32_t channel);

// The file's sets of uvs that a material reads, the normal map's first. The first is a part's own uvs, and the others
// are its vertex sets. Returns their count, which is at least 1; any beyond the limit are left out.
uint32_t list_uv_sets(const ModelMaterial *material, uint32_t sets[VERTEX_SETS]);

// Makes vertex colours linear and opaque that are as a screen shows them. Drops those that are all white or all black,
// which are left over.
void settle_screen_colours(Mesh *mesh);

// Sets the order, and shows the children of what is shown. Refuses a node that is its own ancestor.
bool order_nodes(Model *model, Error *error);

static inline const ModelPart *mesh_parts(const Model *model, uint32_t mesh)
{
    return model->parts.items + model->meshes.items[mesh - 1].first_part;
}

static inline size_t node_copies(const ModelNode *node)
{
    return !node->is_shown || !node->mesh ? 0 : node->copies ? node->copy_count : 1;
}

Transform stance_transform(const Stance *stance);

// As has_extension, but ".gz" may follow.
bool has_model_extension(const char *path, const char *extension);

// Refuses text that is not UTF-8 but UTF-16 or UTF-32. Returns the length of its byte order mark, or 0.
size_t skip_text_mark(const Model *model, const char *bytes, size_t size, Error *error);

// Undoes a URI's escapes in place, and returns the length. A % that starts none stays.
size_t undo_percents(char *text);

// Where a file that the model names lies, whatever slashes and case the name has; or NULL.
const char *find_beside_model(Model *model, const char *name, Error *error);

#endif

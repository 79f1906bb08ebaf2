// A model that has been read, with what the scene has of it so far. Shared by the files that put it there.
#ifndef TESSERA_FORMATS_MODEL_IMPORTED_H
#define TESSERA_FORMATS_MODEL_IMPORTED_H

#include "formats/model/join.h"
#include "formats/model/models.h"
#include "formats/model/pose.h"

// What is the scene's for one of the model's materials.
typedef struct {
    uint32_t numbers[2]; // without vertex colours, and with them
    Emission emissions[2];
    uint32_t medium;
    double medium_scale; // of the placing that it was made for
} MaterialUse;

typedef struct {
    uint32_t object;
    size_t showings;
} MeshUse;

typedef struct Imported {
    Importer *importer;
    Model model;
    MaterialUse *materials;
    MeshUse *meshes;
    uint32_t (*images)[2]; // as data, and as colours
    uint32_t camera_node;  // the one that the scene has taken
    double size;           // the diagonal of its bounds, once something has asked for it
    // For a model that rests while the shutter is open, each list has one pose.
    ARRAY(ModelPose) keyed; // at the scene's key times
    ARRAY(ModelPose) even;  // evenly from the first of those to the last
} Imported;

// models.c
// The number of the one of this name, else of the one at the position that it spells, else 0.
uint32_t pick_by_name(const char *wish, const char *const *names, size_t count);
// Adds to a list for people to read, which lives as long as the scene.
void list_name(Scene *scene, const char **list, const char *name, size_t position, const char *remark, Error *error);

// place.c
bool place_model(Imported *imported, const Placing *placing);
bool merge_model(Imported *imported, bool is_cage, Shape *shape);
// While the shutter is open.
bool node_moves(const Imported *imported, size_t node);
// The factor by which a placing changes lengths, on average.
static inline double placing_scale(const Placing *placing) { return cbrt(fabs(determinant(&placing->to_world))); }

// materials.c. Sets the shape's material, emission, sides and media.
bool dress_shape(Imported *imported, const ModelPart *part, const Placing *placing, Shape *shape);

// cameras.c
// Lists the model's cameras. Takes the one that is wished for; a model that is alone else takes its first.
bool take_camera(Imported *imported, const Placing *placing, bool is_alone);
// Of a model with these bounds, which lies in the world as it does in its own space.
bool frame_model(const Imported *imported, const ModelPose *start, Bounds bounds, Vec3 up);

// The way that a model faces, given its up, which is along an axis.
static inline Vec3 model_front(Vec3 up) { return up.z != 0 ? (Vec3){0, -1, 0} : (Vec3){0, 0, 1}; }

// lights.c
bool place_lights(Imported *imported, const Placing *placing);
// Dims the scene's lights, which are all the model's, if they are far too bright for a picture.
void dim_lights(const Imported *imported, const ModelPose *start, Bounds bounds);
bool has_lights(const Model *model);
bool add_studio(Scene *scene, Vec3 up, Vec3 ahead, Error *error);
// In place of the scene's skies. If none of them is a map, this one stands upright along `up`.
bool set_environment(Scene *scene, const char *path, Vec3 up, Error *error);

#endif

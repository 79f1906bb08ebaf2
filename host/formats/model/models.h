// Puts model files into a scene: glTF, OBJ, FBX, STL and PLY.
#ifndef TESSERA_FORMATS_MODEL_MODELS_H
#define TESSERA_FORMATS_MODEL_MODELS_H

#include "base/table.h"
#include "base/warnings.h"
#include "formats/model/wishes.h"
#include "scene/scene.h"

// By its extension.
bool is_model_name(const char *path);

// The scene of one model, with a camera and light if it has none. Free the scene whether or not this succeeds.
bool read_model_scene(const char *path, const ModelWishes *wishes, Scene *scene, Warnings *warnings, Error *error);

// The models that a scene has imported, each of which is read once. Set the first four, and leave the rest 0.
typedef struct {
    Scene *scene;
    const ModelWishes *wishes;
    Warnings *warnings;
    Error *error;
    ARRAY(struct Imported) imported;
    Table paths;
    bool found_model, found_camera, found_animation;
} Importer;

typedef struct {
    Transform to_world;
    uint32_t object, outside_medium;
    bool is_flat; // it may make shapes, but no instances
    Place place;
} Placing;

// With its own materials and lights.
bool import_model(Importer *importer, const char *path, const Placing *placing);

// All its faces as the geometry of one shape, which is a cage if `is_cage`.
bool import_mesh(Importer *importer, const char *path, bool is_cage, Shape *shape);

// After the last statement. Refuses the wishes that no model could meet, and puts the environment in place.
bool finish_imports(Importer *importer);
void free_importer(Importer *importer);

#endif

// The state of turning what assimp has read into a model, shared by the files that handle its kinds of things.
#ifndef TESSERA_FORMATS_ASSIMP_CONVERTER_H
#define TESSERA_FORMATS_ASSIMP_CONVERTER_H

#include "formats/model/model.h"

#include <assimp/scene.h>

typedef struct {
    Model *model;
    const ModelReading *reading;
    Error *error;
    const struct aiScene *scene;
    uint32_t (*materials)[2]; // numbers in the model: without vertex colours, and with them
    Table images;             // by path
    Table nodes, meshes;      // by name, and by the list of assimp's meshes
} Converter;

static inline bool converter_failed(const Converter *converter) { return converter->error->status != STATUS_OK; }

// files.c
// Gives NULL on failure. Release it with aiReleaseImport.
const struct aiScene *import_file(Model *model, const ModelReading *reading);
// Names in these formats are often paths on the artist's machine, so this also looks for their ends. NULL if it is
// lost.
const char *find_lost_file(Model *model, const char *name, Error *error);

// materials.c. Gives its number in the model.
uint32_t convert_material(Converter *converter, unsigned index, bool has_colours);

// meshes.c. Needs all nodes. Sets the node's mesh and skin.
void convert_meshes(Converter *converter, const struct aiNode *source, uint32_t node);

// nodes.c
// Only an FBX file says so.
bool is_from_blender(const struct aiScene *scene);
Transform convert_matrix(Converter *converter, const struct aiMatrix4x4 *matrix);
// 0 if there is none.
uint32_t node_named(const Converter *converter, const struct aiString *name);

#endif

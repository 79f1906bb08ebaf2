// The state of writing a scene to the heap, shared by the files that write its kinds of things. Each thing
// is written when it is first needed. A function that fails gives address 0, and the packer has the error.
#ifndef TESSERA_RENDER_PACKER_H
#define TESSERA_RENDER_PACKER_H

#include "base/table.h"
#include "device/heap.h"
#include "geometry/layout.h"

// What the shading kernel is built with.
enum { FEATURE_TEXTURES = 1, FEATURE_PROCEDURALS = 2, FEATURE_STACKS = 4, FEATURE_PRINCIPLED = 8 };

// Rows of albedo that have their place in the heap, and that a kernel has yet to fill.
typedef struct {
    ARRAY(AlbedoRequest) requests;
    ARRAY(Address) rows;
} AlbedoOrders;

typedef struct {
    const Scene *scene;
    const Settings *settings;
    Layout layout;
    Heap *heap;
    Address *images, *textures, *materials; // by number
    bool *material_needs_uv;
    Table albedo_tables;
    AlbedoOrders *albedo;
    uint32_t features;
    size_t surface_bytes; // with their vertex attributes
    Error *error;
} Packer;

static inline bool packer_failed(const Packer *packer) { return packer->error->status != STATUS_OK; }

// pack_textures.c. Both take a number, and give 0 for 0.
Address pack_image(Packer *packer, uint32_t image);
Address pack_texture(Packer *packer, uint32_t texture);
// Converts an image's colours to the film's space.
Transform image_to_film_space(const Scene *scene, const SceneImage *image);

// pack_surfaces.c
bool pack_surfaces(Packer *packer);

// pack_lights.c. Needs the surfaces, and sets the placements' first lights.
bool pack_lights(Packer *packer);

#endif

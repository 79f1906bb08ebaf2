// The state of writing a scene to the heap, shared by the files that write its kinds of things. Each thing
// is written when it is first needed. A function that fails gives address 0, and the packer has the error.
#ifndef TESSERA_RENDER_PACKER_H
#define TESSERA_RENDER_PACKER_H

#include "base/table.h"
#include "device/heap.h"
#include "device/program.h"
#include "geometry/layout.h"
#include "render/page_cache.h"
#include "render/progress.h"
#include "shared/shadow_maps.h"

// What the shading kernel is built with.
enum {
    FEATURE_TEXTURES = 1,
    FEATURE_PROCEDURALS = 2,
    FEATURE_STACKS = 4,
    FEATURE_PRINCIPLED = 8,
    FEATURE_SHADERS = 16,
    FEATURE_HAIR = 32,
    // All stages are built with these.
    FEATURE_GRIDS = 64,
    FEATURE_STRANDS = 128,
    FEATURE_MOTION = 256,
    FEATURE_PAGING = 512,
    GEOMETRY_FEATURES = FEATURE_GRIDS | FEATURE_STRANDS | FEATURE_MOTION | FEATURE_PAGING,
    FEATURE_PASSES = 1024, // or holdouts, or shading points; only for shading
    FEATURE_SUBSURFACE = 2048,
    FEATURE_SHADOW_MAPS = 4096,
    FEATURE_VOLUMES = 8192,
    FEATURE_MODELS = 16384, // what only the materials and lights of model files have
    FEATURE_LEGACY = 32768, // pbrt-v3's materials
};

// A shader that the picture needs. Its position is its number in kernels.
typedef struct {
    const Shader *shader;
    ShaderCode code;
    Program program;
    bool runs_at_hits; // and not only once, as a constant
} DeviceShader;

static inline bool displaces(const DeviceShader *shader) { return shader->shader->context == CONTEXT_DISPLACE; }

typedef ARRAY(DeviceShader) DeviceShaders;

typedef struct {
    Address address;
    ShadowMap record;
    size_t expected_tiles;
} PackedMap;

typedef ARRAY(PackedMap) PackedMaps;

typedef struct {
    const Voxels *source;
    Address address; // of its VoxelGrid; 0 until it is packed
    Transform to_index;
} PackedGrid;

// Rows of albedo that have their place in the heap, and that a kernel has yet to fill.
typedef struct {
    ARRAY(AlbedoRequest) requests;
    ARRAY(Address) rows;
} AlbedoOrders;

typedef struct {
    const Scene *scene;
    const Settings *settings;
    struct DeviceScene *result;
    Progress progress;
    Layout layout;
    Heap *heap;
    PageCache *pages;
    PackedGrid *grids;                                 // by number
    Address *images, *textures, *materials, *bindings; // by number
    uint32_t *material_flags;                          // the SURFACE_ flags that each asks for
    ShaderUse *shader_uses;
    DeviceShaders *shaders;
    ARRAY(ConstantShader) constants;
    uint32_t *constant_numbers; // by binding
    Table names, imports;
    bool mixes_shaders, has_moving_lamps;
    size_t medium_count; // of records
    Table albedo_tables;
    AlbedoOrders *albedo;
    uint32_t features;
    size_t surface_bytes;      // with their vertex attributes, and media's voxels
    size_t displacement_bytes; // the start of the heap, which is all that displacement reads
    Error *error;
} Packer;

static inline bool packer_failed(const Packer *packer) { return packer->error->status != STATUS_OK; }

// pack_textures.c. Creates the texture cache, if images and grids need one.
bool plan_paging(Packer *packer);
// Both take a number, and give 0 for 0.
Address pack_image(Packer *packer, uint32_t image);
Address pack_texture(Packer *packer, uint32_t texture);
// Replaces the numbers of one image or a UDIM set with their place in the heap.
void pack_images(Packer *packer, ImageParameters *parameters);
// Converts an image's colours to the film's space.
Transform image_to_film_space(const Scene *scene, const SceneImage *image);

// pack_shaders.c. The first comes before the surfaces, and the last after the lights.
bool begin_shaders(Packer *packer);
// Equal texts get the same number, from 1.
uint32_t name_number(Packer *packer, const char *text);
ShapeFacts space_facts(Transform from_object);
Address pack_binding(Packer *packer, uint32_t number);
void pack_shape_facts(Packer *packer, uint32_t index, Surface *surface);
// Makes the surface, which will lie at `address`, read its shader's result as a constant if it can.
void fold_constant_shader(Packer *packer, uint32_t material, Address address, Surface *surface);
void end_shaders(Packer *packer);

// pack_surfaces.c
bool pack_surfaces(Packer *packer);
// `binding` is the medium's shader, or 0.
Address pack_medium_surface(Packer *packer, uint32_t binding, const ShapeFacts *facts);

// pack_media.c. The first needs the surfaces, and sets their sides. The second needs the shaders to be complete.
bool pack_media(Packer *packer);
bool fill_media(Packer *packer);

// pack_voxels.c. `grids` is by number.
VoxelField pack_field(Packer *packer, PackedGrid *grids, const SceneField *source);
VoxelFields pack_fields(Packer *packer, PackedGrid *grids, const SceneFields *sources);

// pack_strands.c and pack_motion.c. They need the surfaces, and give their shapes leaves.
bool pack_strands(Packer *packer);
bool pack_deforming_meshes(Packer *packer);

// pack_grids.c and dice_jobs.c. They need the shaders to be complete.
bool pack_grids(Packer *packer);
bool plan_dicing(Packer *packer, const Frame *frame);

// pack_lights.c. Needs the surfaces, and sets the placements' first lights.
bool pack_lights(Packer *packer);

// pack_shadow_maps.c. The first gives a light the map that it asks for, and the second needs the BVH.
void pack_shadow_map(Packer *packer, const SceneLight *source, Light *light);
void bound_shadow_maps(Packer *packer);

#endif

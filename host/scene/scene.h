// A scene in memory, in world space and in the film's colour space. Its parts refer to each other by
// number: a position in the scene's array, from 1, so that 0 means none.
#ifndef TESSERA_SCENE_SCENE_H
#define TESSERA_SCENE_SCENE_H

#include "base/file.h"
#include "base/memory.h"
#include "image/image.h"
#include "scene/binding.h"
#include "scene/curved.h"
#include "scene/medium.h"
#include "scene/mesh.h"
#include "scene/settings.h"
#include "scene/strands.h"
#include "shared/geometry.h"
#include "shared/lights.h"
#include "shared/materials.h"

typedef enum { IMAGE_DATA, IMAGE_SURFACE_COLOUR, IMAGE_LIGHT_COLOUR, IMAGE_LUMINANCE } ImageRole;

typedef struct {
    const char *path; // only a name if there are `contents`, or texels already
    Bytes contents;   // of a file that lies within another, until it is decoded
    Place place;
    float encoding;
    ImageRole role;
    bool needs_levels;
    uint32_t udim_tile; // its number less 1001
    Image levels[IMAGE_MAX_LEVELS];
    uint32_t level_count;
} SceneImage;

// Operands and images are numbers. A UDIM set is `udim_count` images in a row.
typedef struct {
    TextureStep step;
    Transform to_texture; // from (u, v, 0) or from world space
    Place place;
} SceneTexture;

// Textures, mixed materials and the shader's binding are numbers.
typedef struct {
    Material parameters;
    Input emission, alpha;
    const char *name; // may be NULL

    Place place;
} SceneMaterial;

typedef struct {
    Vec3 radiance;
    uint32_t texture;
    double power; // if not 0, each face's radiance is scaled to give off this much
    bool is_on, is_two_sided;
    bool is_unsampled;      // only bounces find it
    uint32_t shadow_shader; // a binding
    uint32_t group;
} Emission;

typedef struct {
    uint32_t kind; // SHAPE_ for a quadric, SHAPE_STRANDS, or SHAPE_MESH
    Transform to_world;
    Mesh mesh;
    Curved curved;
    Strands strands;
    bool is_diced;          // it is traced as grids
    const char *mesh_file;  // where `mesh` comes from, if it is not in the scene's text
    const double *velocity; // for that file's vertices
    size_t velocity_count;
    double radius, inner_radius, z_min, z_max, phi_max;
    uint32_t material;
    uint32_t object; // 0 is the world
    uint32_t inside_medium, outside_medium;
    uint32_t visible_to;
    Input alpha;
    Emission emission;
    uint32_t displacement; // a binding
    Input height;          // pbrt's displacement, along the normal in the shape's own space
    bool has_height;
    double shading_samples; // 0 takes the settings'
    SceneValue *attributes;
    size_t attribute_count;
    Bounds bounds; // in world space, or in its object's
    bool is_reversed, is_holdout;
    bool has_no_back; // to the camera
    const char *name; // may be NULL
    Place place;
} Shape;

enum { SHAPE_MESH = SHAPE_KINDS };

typedef struct {
    Transform to_world;
    uint32_t object;
    uint32_t visible_to;
    Place place;
    const Transform *keys;       // if it moves, from `to_world` on as these do from their first
    const Transform *inner_keys; // if the object moves within its own space as well
    double shading_samples;      // 0 takes the settings'

    const char *name; // may be NULL
    bool is_holdout;
} SceneInstance;

// What a light asks of its shadow map.
typedef struct {
    uint32_t samples; // of a texel; 0 if it has no map
    bool is_detailed;
    double resolution; // texels along a pixel's side
    double softness;   // in degrees from the light's position, and in the scene's units along its axis
    bool has_default_samples;
} MapWishes;

typedef struct {
    uint32_t kind;      // LIGHT_
    Transform to_world; // a light sits at its origin and shines along z
    Vec3 colour;
    uint32_t image;
    double target;                   // if not 0, the power or illuminance that an image's light is scaled to
    double inner_angle, outer_angle; // in degrees: a spot's half angles, or a projection's field of view
    double range;                    // if not 0, where a model's light has faded out
    uint32_t shader, shadow_shader;  // bindings
    bool is_shadowless;
    bool is_legacy; // it has pbrt-v3's falloff, or layout of its image
    MapWishes map;
    uint32_t group;
    Place place;
} SceneLight;

typedef struct {
    Settings settings;
    SceneCamera camera;
    Transform dicing_camera; // to the world
    bool has_dicing_camera;
    ColourSpace space;
    const char *output; // the name that the scene gives its picture, or NULL
    ARRAY(SceneImage) images;
    ARRAY(SceneTexture) textures;
    ARRAY(SceneMaterial) materials;
    ARRAY(Shape) shapes;
    ARRAY(SceneInstance) instances;
    ARRAY(SceneLight) lights;
    ARRAY(Shader) shaders;
    ARRAY(Binding) bindings;
    ARRAY(SceneMedium) media;
    ARRAY(Voxels) grids;
    uint32_t camera_medium;
    uint32_t fog; // a binding
    uint32_t object_count;
    const char *light_groups[MAX_LIGHT_GROUPS];
    uint32_t light_group_count;
    bool has_holdouts;
    double light_dimming;                         // if not 0, what a model's lights were divided by
    bool has_models;                              // with materials or lights of their own
    const char *model_cameras, *model_animations; // their names, for people to read; or NULL
    const double *key_times;                      // NULL stands for 0 and 1
    uint32_t key_time_count;
    Bounds bounds;
    Pool texts; // and the values of shaders
} Scene;

Scene empty_scene(void);
void free_shape(Shape *shape);
void free_scene(Scene *scene);

static inline uint32_t shape_faces(const Shape *shape)
{
    return shape->kind == SHAPE_MESH || shape->kind == SHAPE_STRANDS ? shape->mesh.face_count : 1;
}
// If it emits, only bounces find it.
static inline bool shape_is_unsampled(const Shape *shape)
{
    return shape->is_diced || shape->kind == SHAPE_STRANDS || shape->emission.is_unsampled;
}
static inline bool bounces_suffice(const Shape *shape)
{
    return !(shape->emission.power > 0) && !shape->emission.shadow_shader &&
           (shape->visible_to | RAY_CAMERA | RAY_SHADOW) == RAY_ALL;
}
static inline uint32_t shape_lights(const Shape *shape)
{
    return !shape->emission.is_on ? 0 : shape_is_unsampled(shape) ? 1 : shape_faces(shape);
}
static inline bool shape_has_triangles(const Shape *shape)
{
    return shape->kind == SHAPE_MESH && shape->mesh.face_size == 3;
}
static inline const Shader *bound_shader(const Scene *scene, uint32_t binding)
{
    return scene->shaders.items + scene->bindings.items[binding - 1].shader - 1;
}
static inline Input constant_input(Vec3 v) { return (Input){(float)v.x, (float)v.y, (float)v.z, 0}; }
static inline Input scalar_input(double value) { return constant_input(vec_splat(value)); }
static inline Input texture_input(uint32_t texture) { return (Input){1, 1, 1, texture}; }
static inline Vec3 input_value(Input input) { return (Vec3){input.r, input.g, input.b}; }
static inline bool input_is_zero(Input input) { return !input.texture && input.r <= 0 && input.g <= 0 && input.b <= 0; }

// Adds the texture `a` times `b`, or just multiplies if both are constants.
bool multiply_inputs(Scene *scene, Input a, Input b, Place place, Input *product, Error *error);

// How many of a step's operands are inputs.
uint32_t operand_count(const TextureStep *step);

// The box around a shape under `transform`, which takes the place of its own.
Bounds shape_bounds(const Shape *shape, const Transform *transform);

#endif

// Shaders with their values, the attributes that override those, and the memory that shaders run in.
#ifndef KERNELS_SHARED_SHADERS_H
#define KERNELS_SHARED_SHADERS_H

#include "shared/types.h"

enum { CONTEXT_SURFACE, CONTEXT_FOG, CONTEXT_LIGHT, CONTEXT_SHADOW, CONTEXT_DISPLACE, CONTEXT_COUNT };

enum {
    MAX_SHADERS = 1000,
    MAX_ARRAY_LENGTH = 256,
    LOOP_LOBES = 12, // that one run may make within loops
    // A run of a shader pays for each pass of a loop and for each ray, and fails when it cannot.
    SHADER_FUEL = 1 << 24,
    SHADER_RAYS = 1 << 13,   // of one run, besides those toward lights
    SAMPLE_RAYS = 1 << 17,   // of all the runs of one sample
    MAX_SHADER_LEVELS = 256, // shaders that wait for each other's rays
};

// A fault is reported as (shader << FAULT_SHADER_SHIFT | place << FAULT_PLACE_SHIFT | kind).
enum { FAULT_LOOP = 1, FAULT_RAYS, FAULT_ARRAY, FAULT_LOBES, FAULT_PLACE_SHIFT = 3, FAULT_SHADER_SHIFT = 21 };

// What a string can name, besides a file or a variable. Each group's words are in host/shading/strings.c.
enum { WORDS_SPACE, WORDS_ENCODING, WORDS_WRAP, WORDS_BASIS, WORD_GROUPS };
enum { SPACE_CAMERA, SPACE_WORLD, SPACE_OBJECT, SPACE_LIGHT, SPACE_NDC };
enum { READ_AS_COLOUR, READ_AS_LINEAR, READ_AS_DATA, READ_WAYS };

typedef struct {
    u32 name; // equal texts have the same number
    u8 meanings[WORD_GROUPS];
    u32 udim_count;
    Address images[READ_WAYS]; // as in ImageParameters
    VoxelFields grids;         // of the file that it names
} ShaderString;

// A parameter's value from the scene. Each takes a Float4, a matrix four. Ints and strings are in x's bits.
typedef struct {
    Float4 value; // if one is enough
    u32 is_set;
    u32 name;
    u32 count; // of an array
    Address values;
} ShaderValue;

// A parameter whose value other shaders or the film can read.
typedef struct {
    u32 name, components;
} Message;

enum {
    USE_HIDES = 1,           // it may set Of
    USE_EMITS = 2,           // it may set Ce
    USE_READS_CURVATURE = 4, // it takes derivatives of N
    USE_READS_UV = 8,
    USE_IS_CONSTANT = 16, // unless an attribute changes a parameter
    USE_ASKS = 32,        // for a light, a ray or random numbers
};

// A shader with the values that one statement of the scene gives it.
typedef struct {
    u32 shader, flags;
    Address values, strings, messages;
    u32 message_count, lobe_count;
    Address space; // the ShapeFacts of a light or a fog: its own space and render space
} ShaderUse;

// A shader whose BSDF is the same at every point runs once, in a level that all its hits then read.
typedef struct {
    Address use, surface;
} ConstantShader;

enum { RATE_CONSTANT, RATE_FACE, RATE_VERTEX };

typedef struct {
    u32 name, rate, components;
    Address values; // floats
} Attribute;

// What shaders know of a shape, beyond its Surface.
typedef struct {
    Affine to_object, from_object; // the other space is that of the shape's BVH
    Address attributes;
    u32 attribute_count;
    u32 face_shift; // 1 where two triangles are one face of the scene's
    u32 padding;
} ShapeFacts;

// A path that meets shaders has a stack of levels: one for the point that it is shading, and one for each
// shader that waits for a ray. In Float4s, and in render space unless a comment says otherwise.
enum {
    LEVEL_STATE,                 // words: the surface's ShaderUse or 0, the context that runs, the Surface, the face
    LEVEL_POSITION,              // w: its error
    LEVEL_FACE_NORMAL,           // w: u
    LEVEL_NORMAL,                // w: v
    LEVEL_DPDU,                  // w: the width of the ray's cone
    LEVEL_DPDV,                  // w: the word of its Material, with any mix resolved
    LEVEL_DIRECTION,             // of the ray; w: its time
    LEVEL_HIT,                   // words, of which the first is the distance
    LEVEL_COLOUR,                // Cf or Ce; w: Af
    LEVEL_OPACITY,               // Of
    LEVEL_OFFSET = LEVEL_COLOUR, // a displacement's results take the place of those two
    LEVEL_NEW_NORMAL,
    // For this shading point and the next along u and along v, if a shader needs them.
    LEVEL_VERTICES,
    LEVEL_WEIGHTS,
    LEVEL_BENDS = LEVEL_WEIGHTS + 3, // how the normal changes, for the two others

    LEVEL_REQUEST = LEVEL_BENDS + 2,    // see vex/level.h
    LEVEL_MICROPOLYGON = LEVEL_REQUEST, // a displacement's footprint, in u and v
    LEVEL_REPLY = LEVEL_REQUEST + 4, // what a ray's colour leaves uncovered; w: its alpha. Or a normal and a distance
    LEVEL_LIGHT,                     // words: the Light's index, who asked, how, and a key for random numbers
    LEVEL_LIGHT_FROM,                // the point that is lit
    LEVEL_LIGHT_CONE,                // its axis and cosine
    LEVEL_LIGHT_COLOUR,              // Cl
    LEVEL_LIGHT_VECTOR,              // L
    LEVEL_LIGHT_TARGET,              // where a shadow ray ends; or, if w is 1, its direction
    LEVEL_INDIRECT,                  // the share of a colour that was indirect, before its fog
    LEVEL_CALLER,                    // the path and its slot, as they were before it followed a ray for this level
    FRAME_ALIGNMENT = 4,
    LEVEL_FRAMES = (LEVEL_CALLER + 14 + FRAME_ALIGNMENT - 1) / FRAME_ALIGNMENT * FRAME_ALIGNMENT,
};

// A context's frame in a level: this head, its lobes, its messages, and what it keeps while it waits.
enum {
    FRAME_HEAD, // words: the ShaderUse, where it goes on, its fuel, the lobes that its loops made
    FRAME_LOBES,
};

enum { LOBE_WEIGHT, LOBE_NORMAL, LOBE_SHAPE, LOBE_AXIS, LOBE_FIRST, LOBE_SECOND, LOBE_FIELDS };

typedef struct {
    u32 shader_count;
    Address fog;
    u32 is_classic;
    u32 level_count, level_size;
    u32 frames[CONTEXT_COUNT]; // where each starts in a level
    u32 ray_fuel;
    u32 has_environment;
    u32 light_count; // the groups that illuminance visits
    Address constants;
    u32 constant_count;
    u32 padding;
} ShadingHeader;

#endif

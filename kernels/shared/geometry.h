// The BVH, its leaves, and what a hit needs to find its surface.
#ifndef KERNELS_SHARED_GEOMETRY_H
#define KERNELS_SHARED_GEOMETRY_H

#include "shared/types.h"

// Nodes and leaves are aligned to 64 bytes, which frees an address's two low bits to say what it holds.
enum {
    BVH_NODE,
    BVH_TRIANGLES,
    BVH_ANALYTIC,
    BVH_INSTANCE,
    BVH_KIND_BITS = 3,
    BVH_ALIGNMENT = 64,
    // Marks, which pass for instances at addresses where none can lie.
    BVH_END = BVH_INSTANCE,
    BVH_LEAVE_INSTANCE = 4 + BVH_INSTANCE,

    BVH_WIDTH = 8,
    BVH_MAX_DEPTH = 24, // of the top level, and again of each object
    LEAF_TRIANGLES = 5,
};

// The kinds of ray that an instance can hide from.
enum {
    RAY_CAMERA = 1,
    RAY_SHADOW = 2,
    RAY_DIFFUSE = 4,
    RAY_GLOSSY = 8,
    RAY_TRANSMISSION = 16,
    RAY_ALL = 31,
    RAY_SEEKS_LIGHT = 32, // added to a kind: its path ends at the hit, and takes only what that gives off
};

typedef struct {
    u32 children[BVH_WIDTH];
    // For each octant of ray directions (bit k: axis k is negative), the children's indices from near
    // to far, four bits each.
    u32 order[8];
} NodeLinks;

// The CPU profile's node: each plane of the eight boxes is one vector load.
typedef struct {
    NodeLinks links;
    float planes[3][2][BVH_WIDTH]; // axis, lower or upper, child
} WideNode;

// The GPU profile's node, one 128-byte cache line. A plane lies at origin + 2^exponent * its byte.
typedef struct {
    NodeLinks links;
    float origin[3];
    u8 exponents[3]; // biased as in a float
    u8 present;      // a bit a child
    u8 planes[3][2][BVH_WIDTH];
} PackedNode;

// One axis of five triangles: element 5 * corner + triangle. An axis is one 64-byte vector.
typedef struct {
    float coordinates[3 * LEAF_TRIANGLES];
    u32 word;
} LeafAxis;

// Which axis's spare word holds what.
enum {
    LEAF_WORD_RECORDS,     // the address of the triangles' records
    LEAF_WORD_PRESENT,     // a bit a triangle
    LEAF_WORD_SEE_THROUGH, // a bit a triangle
};

typedef struct {
    LeafAxis axes[3];
} TriangleLeaf;

typedef struct {
    u32 vertices[3];
    Address surface;
    u32 face;
} TriangleRecord;

// The leaves of kind BVH_ANALYTIC. Those after SHAPE_PATCH have records of their own, with the same first four words.
enum { SHAPE_SPHERE, SHAPE_CYLINDER, SHAPE_DISK, SHAPE_PATCH, SHAPE_GRID, SHAPE_STRANDS, SHAPE_MEDIUM, SHAPE_KINDS };

typedef struct {
    Affine to_local, from_local;
    float radius, inner_radius;
    float z_min, z_max; // a disk lies at z_min
    float phi_max;
    float theta_min, theta_max; // a sphere's polar angles at z_min and z_max
    u32 is_whole;
} Quadric;

typedef struct {
    Float4 corners[4]; // at (u, v) = (0, 0), (1, 0), (0, 1), (1, 1)
    u32 vertices[4];
} Patch;

typedef struct {
    u32 kind;
    Address surface;
    u32 face;
    u32 see_through;
    union {
        Quadric quadric;
        Patch patch;
    } as;
} AnalyticShape;

typedef struct {
    Affine to_object;
    u32 root;
    u16 visible_to; // RAY_ bits
    u16 is_holdout;
    u32 rank; // from 1, in the scene's order
    u32 first_light;
    Affine to_render;
    Address track;         // if it moves, in place of both transforms
    u32 root_step;         // from the root of one slice of the shutter to the next. 0 if its nodes have no NodeDrift
    float matte_id;        // 0 if it has no name
    float shading_samples; // 0 takes the scene's
} Instance;

enum {
    SURFACE_FLIPPED = 1,
    SURFACE_SEE_THROUGH = 2,
    SURFACE_EMITS = 4,
    SURFACE_NEEDS_UV = 8,    // something reads texture coordinates or tangents
    SURFACE_HAS_SHADER = 16, // as its material, or within its mix
    SURFACE_HAS_VERTEX_ATTRIBUTES = 32,
    SURFACE_SHADER_EMITS = 64,
    SURFACE_IS_HOLDOUT = 128,
    SURFACE_IS_UNSAMPLED = 256,     // all its faces are one light, which only bounces find
    SURFACE_MAY_BE_SHARP = 512,     // its material, or one within its mix
    SURFACE_IS_MIRRORED = 1024,     // by the shape's own transform
    SURFACE_HAS_NO_BACK = 2048,     // the camera sees through it from behind
    SURFACE_HAS_VERTEX_SETS = 4096, // the heap's unit before `uvs` holds their addresses
};

// Each has four floats a vertex. After the colours come more sets of uvs.
enum { VERTEX_COLOURS, VERTEX_SETS = 4 };

// What all faces of one shape have in common. Surfaces lie in the heap in the scene's order.
typedef struct {
    u32 flags;
    Address material;
    Address normals;  // four 16-bit signed fractions a vertex
    Address uvs;      // two floats a vertex
    Address tangents; // as the normals, with the bitangent's sign last; 0 there takes that of the uvs
    Address alpha_texture;
    float alpha;
    u32 first_light;      // counted from its instance's first light
    Address facts;        // if it has a shader
    u32 folded;           // in place of SURFACE_HAS_SHADER: the number of its ConstantShader
    Address displacement; // a ShaderUse, or the Input of a texture
    u32 grid_channels;    // GRID_ bits, and from GRID_MESSAGE_SHIFT on the floats of the displacement's messages
    float matte_ids[2];   // of its shape and its material
    float cell;           // the side of a micropolygon, in pixels
    Address sides;        // MediumSides, if they differ
} Surface;

#endif

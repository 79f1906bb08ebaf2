// Lights in render space, and the tree that picks among them.
#ifndef KERNELS_SHARED_LIGHTS_H
#define KERNELS_SHARED_LIGHTS_H

#include "shared/types.h"

enum {
    LIGHT_TRIANGLE,
    LIGHT_SPHERE, // whole, round and opaque, so that the cone that it fills can be sampled
    LIGHT_SHAPE,  // any other analytic shape
    LIGHT_POINT,
    LIGHT_SPOT,
    LIGHT_PROJECTION,
    LIGHT_GONIOMETRIC,
    LIGHT_DISTANT,
    LIGHT_SHADER, // counted among the far lights, since nothing is known of where it shines
    LIGHT_SKY,    // the same from every direction
    LIGHT_MAP,
};

enum {
    LIGHT_TWO_SIDED = 1,
    LIGHT_TEXTURED = 2, // by a texture or by its surface's alpha
    LIGHT_HIDDEN = 4,   // bounces may miss it, so light sampling alone must find it
    LIGHT_SHADOWLESS = 8,
    LIGHT_MAPPED = 16,
    LIGHT_LEGACY = 32,     // a spot, a projection or a goniometric light as pbrt-v3 has it
    LIGHT_LAYER_SHIFT = 8, // from here on: its layer among the `lightgroups` passes
};

// A piecewise constant density over [0, 1). `guide[k]` is the cell that holds k / count.
typedef struct {
    Address cdf;   // count + 1 floats a row
    Address guide; // count 16-bit cells a row
    u32 count;
} Distribution;

typedef struct {
    Float4 corners[3];
    Float4 normal; // w: area
    u32 vertices[3];
    Address track; // if it moves: from where it is at the first key
} TriangleLight;

typedef struct {
    Float4 sphere; // centre and radius
    Address shape; // an AnalyticShape in render space
    Address track;
} ShapeLight;

typedef struct {
    Affine to_light;
    Float4 position; // w: 1 over the distance at which its light has faded out, or 0
    float cos_inner, cos_outer;
    float half_width, half_height; // of a projection, one unit away
} PointLight;

typedef struct {
    Affine to_light; // a rotation or reflection; a distant light lies along its last row
    Distribution rows, columns;
    u32 is_equal_area;
} FarLight;

typedef struct {
    Float4 colour;
    u32 kind, flags;
    u32 tree_link;   // 8 * node + child
    Address image;   // an area light's texture steps, else a TiledImage
    Address surface; // or, with LIGHT_MAPPED, its ShadowMap
    // With all lights sampled: its share of its group. For a far light otherwise: its chance.
    float share, share_end;
    Address shadow_shader; // a ShaderUse
    union {
        TriangleLight triangle;
        ShapeLight shape;
        PointLight point;
        FarLight far;
        Address shader; // a ShaderUse
    } as;
} Light;

// The lights that a user sees as one: a source, or the faces of an emitting shape.
typedef struct {
    u32 first, count;
} LightGroup;

enum { LIGHT_TREE_WIDTH = 8, LIGHT_TREE_MAX_DEPTH = 32, LIGHT_TREE_LEAF = 1 << 30 };

// Eight children, each bounded by a sphere and by a cone of its emitters' normals.
typedef struct {
    float centre[3][LIGHT_TREE_WIDTH];
    float radius_squared[LIGHT_TREE_WIDTH];
    float axis[3][LIGHT_TREE_WIDTH];
    float cos_normals[LIGHT_TREE_WIDTH], sin_normals[LIGHT_TREE_WIDTH];
    float cos_emission[LIGHT_TREE_WIDTH]; // how far past the cone light spreads
    float two_sided[LIGHT_TREE_WIDTH];    // 1 or 0
    float intensity[LIGHT_TREE_WIDTH];
    u32 children[LIGHT_TREE_WIDTH]; // a node, or LIGHT_TREE_LEAF + a light
    u32 parent_link;
    u32 padding[7];
} LightNode;

#endif

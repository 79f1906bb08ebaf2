// Any surface as four-sided patches that know their neighbours. A triangle is a patch whose last side is a point.
//
// A point on a side or a corner belongs to one of the patches that meet there. All of them ask that one for it,
// and so get the same bits.
#ifndef TESSERA_SCENE_PATCHES_H
#define TESSERA_SCENE_PATCHES_H

#include "scene/limit.h"
#include "scene/scene.h"

// A patch's parameters are whole numbers up to this. It is even, so that rounding to even is the same from both ends.
enum { PATCH_SPAN = 1 << 30 };

typedef struct {
    uint32_t patch;
    int32_t at[2];
} Site;

// Its corners are at (0, 0), (1, 0), (0, 1), (1, 1), and its sides at v = 0, v = 1, u = 0, u = 1.
typedef struct {
    uint32_t corners[4];     // numbers that coinciding corners share
    uint32_t side_owners[4]; // 8 * patch + 2 * side, plus 1 if that runs the other way
    uint32_t face;
    uint32_t first_corner, corner; // in a cage: where its face's indices start, and which of them it is the quad of
} QuadPatch;

typedef struct {
    const Shape *shape;
    QuadPatch *patches;
    size_t count;
    uint32_t corner_count;
    uint32_t *corner_owners; // 4 * patch + corner
    Subdivision *subdivision;
    bool is_quartered;       // each face of the cage is a patch for each of its corners
    ARRAY(double) breaks[2]; // of a quadric or a NURBS surface: where its patches meet, along u and along v
} PatchSet;

// In the shape's own space. The normals are not unit vectors.
typedef struct {
    Vec3 position;
    Vec3 normal, face_normal;
    Vec3 dpdu, dpdv; // along the texture coordinates
    Vec3 bends[2];   // how `normal` changes along them
    double uv[2];
    bool is_turned;   // vertex normals put the front on the other side than the winding does
    float weights[4]; // of the vertices that patch_vertices gives
} PatchPoint;

// One thread's means of evaluating a set.
typedef struct {
    const PatchSet *set;
    LimitReader *limits;
    bool has_failed;
} PatchReader;

typedef enum { WANT_POSITION, WANT_NORMAL, WANT_UV, WANT_ALL } PatchDetail;

// Free the set whether or not this succeeds.
bool make_patches(const Shape *shape, PatchSet *set, Error *error);
void free_patches(PatchSet *set);

PatchReader open_patch_reader(const PatchSet *set);
// Returns whether all went well.
bool close_patch_reader(PatchReader *reader, Error *error);

Site owning_site(const PatchSet *set, Site site);
// The side that a site lies within, or -1.
int side_at(Site site);
// For a site on that side, or at its ends.
Site on_owning_side(const PatchSet *set, Site site, int side);

// `step` of `steps` from a to b, the same from either end.
int32_t site_between(int32_t a, int32_t b, uint32_t step, uint32_t steps);

// patch_points.c
PatchPoint evaluate_site(PatchReader *reader, Site site, uint32_t key, PatchDetail detail);
// The mesh's vertices between which a patch's attributes vary.
void patch_vertices(const PatchSet *set, uint32_t patch, uint32_t vertices[4]);

#endif

// A mesh of triangles or of bilinear patches.
#ifndef TESSERA_SCENE_MESH_H
#define TESSERA_SCENE_MESH_H

#include "base/error.h"
#include "base/maths.h"
#include "shared/geometry.h"

#include <stddef.h>

enum { MAX_MESH_ELEMENTS = 1 << 30 };

// Each array is from malloc. Normals, tangents and uvs may be NULL.
typedef struct {
    float *positions, *normals, *tangents; // three a vertex
    float *uvs;                            // two a vertex
    uint32_t *indices;
    float *sets[VERTEX_SETS]; // four a vertex; any may be NULL. Triangles with any need uvs
    float *tangent_signs;     // of each vertex's bitangent, or NULL to follow the uvs
    uint32_t vertex_count, face_count;
    uint32_t later_keys;   // `positions` has this many more copies, evenly spread over the scene's TransformTimes
    uint32_t face_size;    // 3, or 4 for patches with corners at (0, 0), (1, 0), (0, 1), (1, 1)
    bool has_paired_faces; // each two triangles were one quad
    bool has_normal_keys;  // `normals` has the later keys too
} Mesh;

void free_mesh(Mesh *mesh);

static inline uint32_t mesh_vertex(const Mesh *mesh, uint32_t face, uint32_t corner)
{
    return mesh->indices[(size_t)face * mesh->face_size + corner];
}

static inline bool has_vertex_sets(const Mesh *mesh)
{
    bool found = false;
    for (int set = 0; set < VERTEX_SETS; ++set)
        found |= mesh->sets[set] != NULL;
    return found;
}

static inline Vec3 mesh_position(const Mesh *mesh, uint32_t vertex)
{
    return vec_load(mesh->positions + 3 * (size_t)vertex);
}

// Whether a face has an area at any key, or else a normal at any vertex.
bool face_has_normal(const Mesh *mesh, uint32_t face);

// Turns patches into triangles, which trace and light better, if that changes neither shape nor uvs.
// Those of a deforming mesh always become triangles.
bool simplify_patches(Mesh *mesh, Error *error);

// Writes count - 2 triangles that cover a polygon, concave or not. Uses `corners` up.
void triangulate(const Mesh *mesh, uint32_t *corners, size_t count, uint32_t *triangles);
// It cannot if the polygon has more than 1,024 corners, and a fan would fold over.
bool can_triangulate(const Mesh *mesh, const uint32_t *corners, size_t count);

#endif

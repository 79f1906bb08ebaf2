#include "scene/mesh.h"

#include "base/memory.h"

#include <string.h>

// Clipping ears takes cubic time at worst. Larger polygons become fans.
enum { MAX_CLIPPED_CORNERS = 1024 };

void free_mesh(Mesh *mesh)
{
    free(mesh->positions);
    free(mesh->normals);
    free(mesh->tangents);
    free(mesh->uvs);
    free(mesh->indices);
    free(mesh->tangent_signs);
    for (int set = 0; set < VERTEX_SETS; ++set)
        free(mesh->sets[set]);
    *mesh = (Mesh){0};
}

// Whether an attribute of `size` floats varies linearly over every patch.
static bool is_linear(const Mesh *mesh, const float *values, size_t size)
{
    for (uint32_t face = 0; face < mesh->face_count; ++face) {
        double twist = 0, extent = 0;
        for (size_t k = 0; k < size; ++k) {
            double c[4];
            for (uint32_t corner = 0; corner < 4; ++corner)
                c[corner] = values[mesh_vertex(mesh, face, corner) * size + k];
            twist += fabs(c[0] - c[1] - c[2] + c[3]);
            extent += fabs(c[1] - c[0]) + fabs(c[2] - c[0]);
        }
        if (twist > 1e-5 * extent)
            return false;
    }
    return true;
}

// Without uvs each patch spans the unit square. A lone patch can say so with its vertices.
static bool give_unit_uvs(Mesh *mesh, Error *error)
{
    mesh->uvs = ALLOCATE(float, 2 * (size_t)mesh->vertex_count, error);
    for (uint32_t corner = 0; mesh->uvs && corner < 4; ++corner) {
        float *uv = mesh->uvs + 2 * (size_t)mesh_vertex(mesh, 0, corner);
        uv[0] = corner & 1 ? 1 : 0;
        uv[1] = corner & 2 ? 1 : 0;
    }
    return mesh->uvs != NULL;
}

bool simplify_patches(Mesh *mesh, Error *error)
{
    if (!mesh->later_keys &&
        (!is_linear(mesh, mesh->positions, 3) || (mesh->normals && !is_linear(mesh, mesh->normals, 3)) ||
         (mesh->uvs ? !is_linear(mesh, mesh->uvs, 2) : mesh->face_count != 1)))
        return true;
    if (!mesh->uvs && mesh->face_count == 1 && !give_unit_uvs(mesh, error))
        return false;
    uint32_t *triangles = ALLOCATE(uint32_t, 6 * (size_t)mesh->face_count, error);
    if (!triangles)
        return false;
    static const uint32_t corners[6] = {0, 1, 3, 0, 3, 2};
    for (uint32_t face = 0; face < mesh->face_count; ++face)
        for (size_t k = 0; k < 6; ++k)
            triangles[6 * (size_t)face + k] = mesh_vertex(mesh, face, corners[k]);
    free(mesh->indices);
    mesh->indices = triangles;
    mesh->face_count *= 2;
    mesh->face_size = 3;
    mesh->has_paired_faces = true;
    return true;
}

static Vec3 doubled_area(const Mesh *mesh, uint32_t a, uint32_t b, uint32_t c)
{
    Vec3 origin = mesh_position(mesh, a);
    return vec_cross(vec_sub(mesh_position(mesh, b), origin), vec_sub(mesh_position(mesh, c), origin));
}

bool face_has_normal(const Mesh *mesh, uint32_t face)
{
    static const uint32_t around[2][4] = {{0, 1, 2, 0}, {0, 1, 3, 2}};
    for (size_t key = 0; key <= mesh->later_keys; ++key) {
        Vec3 corners[4];
        for (int k = 0; k < 4; ++k) {
            size_t vertex = mesh_vertex(mesh, face, around[mesh->face_size == 4][k]);
            if (mesh->normals && vec_length(vec_load(mesh->normals + 3 * vertex)) > 0)
                return true;
            corners[k] = vec_load(mesh->positions + 3 * (key * mesh->vertex_count + vertex));
        }
        for (int k = 0; k < 4; ++k) {
            Vec3 next = vec_sub(corners[(k + 1) % 4], corners[k]), last = vec_sub(corners[(k + 3) % 4], corners[k]);
            if (vec_length(vec_cross(next, last)) > 1e-7 * vec_length(next) * vec_length(last))
                return true;
        }
    }
    return false;
}

static bool turns_left(const Mesh *mesh, Vec3 normal, uint32_t a, uint32_t b, uint32_t c)
{
    return vec_dot(doubled_area(mesh, a, b, c), normal) > 0;
}

static bool is_ear(const Mesh *mesh, Vec3 normal, const uint32_t *corners, size_t count, size_t tip)
{
    uint32_t a = corners[(tip + count - 1) % count], b = corners[tip % count], c = corners[(tip + 1) % count];
    if (!turns_left(mesh, normal, a, b, c))
        return false;
    for (size_t k = 2; k + 1 < count; ++k) {
        uint32_t other = corners[(tip + k) % count];
        if (turns_left(mesh, normal, a, b, other) && turns_left(mesh, normal, b, c, other) &&
            !turns_left(mesh, normal, a, c, other))
            return false;
    }
    return true;
}

void triangulate(const Mesh *mesh, uint32_t *corners, size_t count, uint32_t *triangles)
{
    // Nearly every quad's halves face the same way.
    if (count == 4 && vec_dot(doubled_area(mesh, corners[0], corners[1], corners[2]),
                              doubled_area(mesh, corners[0], corners[2], corners[3])) > 0) {
        memcpy(triangles, corners, sizeof(uint32_t[3]));
        triangles[3] = corners[0];
        memcpy(triangles + 4, corners + 2, sizeof(uint32_t[2]));
        return;
    }
    Vec3 normal = {0};
    for (size_t k = 2; count > 3 && k < count; ++k)
        normal = vec_add(normal, doubled_area(mesh, corners[0], corners[k - 1], corners[k]));
    for (; count > 3 && count <= MAX_CLIPPED_CORNERS; --count) {
        size_t tip = 1;
        while (tip <= count && !is_ear(mesh, normal, corners, count, tip))
            ++tip;
        if (tip > count)
            break;
        tip %= count;
        for (size_t k = 0; k < 3; ++k)
            *triangles++ = corners[(tip + count - 1 + k) % count];
        memmove(corners + tip, corners + tip + 1, (count - tip - 1) * sizeof *corners);
    }
    for (size_t k = 2; k < count; ++k) {
        *triangles++ = corners[0];
        *triangles++ = corners[k - 1];
        *triangles++ = corners[k];
    }
}

bool can_triangulate(const Mesh *mesh, const uint32_t *corners, size_t count)
{
    Vec3 normal = {0};
    double area = 0;
    for (size_t k = 2; count > MAX_CLIPPED_CORNERS && k < count; ++k)
        normal = vec_add(normal, doubled_area(mesh, corners[0], corners[k - 1], corners[k]));
    for (size_t k = 2; count > MAX_CLIPPED_CORNERS && k < count; ++k)
        area += fabs(vec_dot(doubled_area(mesh, corners[0], corners[k - 1], corners[k]), normal));
    return area <= 1.0001 * vec_dot(normal, normal);
}

// As in Mikkelsen's method, the corners that agree in position, normal, uv and handedness share the mean of their
// faces' tangents, weighted by angle.
#include "formats/model/tangents.h"

#include "base/memory.h"
#include "base/table.h"

typedef struct {
    Vec3 sums[2]; // of the faces whose uvs are not mirrored, and of those whose are
} Tangents;

// Gives each vertex the number, from 0, that all that are like it get.
static void group_vertices(const Mesh *mesh, uint32_t *groups, Error *error)
{
    Table numbers = {0};
    for (size_t i = 0; i < mesh->vertex_count && error->status == STATUS_OK; ++i) {
        float key[8];
        for (size_t k = 0; k < 8; ++k)
            key[k] = (k < 3   ? mesh->positions[3 * i + k]
                      : k < 6 ? mesh->normals[3 * i + k - 3]
                              : mesh->uvs[2 * i + k - 6]) +
                     0.0F;
        uint32_t number = table_find(&numbers, key, sizeof key);
        if (!number)
            table_put(&numbers, key, sizeof key, number = (uint32_t)i + 1, error);
        groups[i] = number - 1;
    }
    table_free(&numbers);
}

// `hands` gets a bit for each handedness that a vertex is used with.
static void add_face(const Mesh *mesh, uint32_t face, const uint32_t *groups, Tangents *tangents, uint8_t *hands)
{
    for (uint32_t corner = 0; corner < 3; ++corner) {
        size_t own = mesh_vertex(mesh, face, corner);
        Vec3 edges[2], normal = vec_unit(vec_load(mesh->normals + 3 * own));
        double du[2], dv[2];
        for (uint32_t k = 0; k < 2; ++k) {
            size_t other = mesh_vertex(mesh, face, (corner + 1 + k) % 3);
            edges[k] = vec_sub(vec_load(mesh->positions + 3 * other), vec_load(mesh->positions + 3 * own));
            du[k] = (double)mesh->uvs[2 * other] - mesh->uvs[2 * own];
            dv[k] = (double)mesh->uvs[2 * other + 1] - mesh->uvs[2 * own + 1];
        }
        double area = du[0] * dv[1] - du[1] * dv[0];
        if (area == 0)
            return;
        Vec3 along = vec_sub(vec_scale(edges[0], dv[1]), vec_scale(edges[1], dv[0]));
        along = vec_unit(vec_sub(along, vec_scale(normal, vec_dot(normal, along))));
        double angle = acos(clamp(vec_dot(vec_unit(edges[0]), vec_unit(edges[1])), -1, 1));
        Vec3 *sum = tangents[groups[own]].sums + (area < 0);
        *sum = vec_add(*sum, vec_scale(along, area < 0 ? -angle : angle));
        hands[own] |= area < 0 ? 2 : 1;
    }
}

bool add_tangents(Mesh *mesh, Error *error)
{
    size_t count = mesh->vertex_count;
    uint32_t *groups = ALLOCATE(uint32_t, count, error);
    uint8_t *hands = ALLOCATE(uint8_t, count, error);
    Tangents *tangents = ALLOCATE(Tangents, count, error);
    mesh->tangents = ALLOCATE(float, 3 * count, error);
    if (groups && hands && tangents && mesh->tangents) {
        group_vertices(mesh, groups, error);
        for (uint32_t face = 0; face < mesh->face_count; ++face)
            add_face(mesh, face, groups, tangents, hands);
        // A vertex that both hands share gets none, and so each face goes by its other corners.
        for (size_t i = 0; i < count; ++i)
            if (hands[i] == 1 || hands[i] == 2)
                vec_store(mesh->tangents + 3 * i, vec_unit(tangents[groups[i]].sums[hands[i] - 1]));
    }
    free(groups);
    free(hands);
    free(tangents);
    return error->status == STATUS_OK;
}

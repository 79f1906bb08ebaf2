#include "scene/cage.h"

#include "base/table.h"

#include <string.h>

bool weld_cage_uvs(Cage *cage, const float *corner_uvs, Error *error)
{
    Table numbers = {0};
    cage->uvs = ALLOCATE(float, 2 * cage->corner_count, error);
    cage->uv_indices = ALLOCATE(int32_t, cage->corner_count, error);
    for (size_t i = 0; error->status == STATUS_OK && i < cage->corner_count; ++i) {
        const struct {
            int32_t vertex;
            float uv[2];
        } key = {cage->indices[i], {corner_uvs[2 * i] + 0.0F, corner_uvs[2 * i + 1] + 0.0F}};
        uint32_t number = table_find(&numbers, &key, sizeof key);
        if (!number && table_put(&numbers, &key, sizeof key, number = cage->uv_count + 1, error))
            memcpy(cage->uvs + 2 * (size_t)cage->uv_count++, key.uv, sizeof key.uv);
        cage->uv_indices[i] = (int32_t)number - 1;
    }
    table_free(&numbers);
    return error->status == STATUS_OK;
}

// The work at a vertex grows with the cube of its faces.
bool check_cage(const Cage *cage, const Mesh *mesh, Error *error)
{
    uint32_t *valences = ALLOCATE(uint32_t, mesh->vertex_count, error);
    const int32_t *corner = cage->indices;
    for (uint32_t face = 0; valences && face < mesh->face_count && error->status == STATUS_OK; ++face) {
        if (cage->sizes[face] < 3 || cage->sizes[face] > MAX_VALENCE)
            set_error(error, STATUS_BAD_INPUT, "face %u of the cage has %d corners, but needs from 3 to %d", face,
                      cage->sizes[face], MAX_VALENCE);
        for (int32_t k = 0; k < cage->sizes[face]; ++k, ++corner)
            if (++valences[*corner] > MAX_VALENCE)
                set_error(error, STATUS_BAD_INPUT, "more than %d faces of the cage meet at vertex %d", MAX_VALENCE,
                          *corner);
    }
    free(valences);
    return error->status == STATUS_OK;
}

void free_curved(Curved *curved)
{
    void *arrays[] = {curved->cage.sizes,      curved->cage.indices,   curved->cage.uvs,
                      curved->cage.uv_indices, curved->cage.creases,   curved->cage.sharpness,
                      curved->nurbs.knots[0],  curved->nurbs.knots[1], curved->nurbs.weights};
    for (size_t i = 0; i < COUNT_OF(arrays); ++i)
        free(arrays[i]);
    *curved = (Curved){0};
}

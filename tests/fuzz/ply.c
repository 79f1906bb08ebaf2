// PLY files. A mesh that is accepted is finite, and its faces use only its vertices.
#include "formats/ply.h"
#include "support/fuzzing.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error error = {0};
    Mesh mesh;
    float *colours = NULL;
    insist_on_verdict(read_coloured_ply(save_input(bytes, size), &mesh, &colours, &error), &error);
    for (size_t i = 0; i < (size_t)mesh.face_count * mesh.face_size; ++i)
        insist(mesh.indices[i] < mesh.vertex_count, "faces use only the mesh's vertices");
    for (size_t i = 0; i < 3 * (size_t)mesh.vertex_count; ++i)
        insist(isfinite(mesh.positions[i]) && (!mesh.normals || isfinite(mesh.normals[i])), "vertices are finite");
    for (size_t i = 0; colours && i < 4 * (size_t)mesh.vertex_count; ++i)
        insist(colours[i] >= 0 && colours[i] <= 1, "colours are from 0 to 1");
    free(colours);
    free_mesh(&mesh);
    return 0;
}

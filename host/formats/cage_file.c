#include "formats/cage_file.h"

#include "base/file.h"
#include "base/table.h"
#include "scene/cage.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <string.h>

typedef struct {
    ARRAY(float) positions;
    ARRAY(float) uvs; // of each corner
    ARRAY(int32_t) sizes;
    ARRAY(int32_t) indices;
    Table vertices;
    bool has_uvs;
} Welder;

// assimp gives each corner a vertex of its own, so equal positions are joined again.
static bool add_corner(Welder *welder, const struct aiMesh *mesh, unsigned vertex, Error *error)
{
    struct aiVector3D p = mesh->mVertices[vertex],
                      uv = mesh->mTextureCoords[0] ? mesh->mTextureCoords[0][vertex] : (struct aiVector3D){0};
    const float key[3] = {p.x + 0.0F, p.y + 0.0F, p.z + 0.0F};
    if (!isfinite(p.x) || !isfinite(p.y) || !isfinite(p.z) || !isfinite(uv.x) || !isfinite(uv.y))
        return FAIL(error, STATUS_BAD_INPUT, "a vertex is not a finite number");
    uint32_t number = table_find(&welder->vertices, key, sizeof key);
    for (size_t k = 0; k < 3 && !number; ++k)
        (void)APPEND(welder->positions, key[k], error);
    if (!number)
        table_put(&welder->vertices, key, sizeof key, number = (uint32_t)(welder->positions.count / 3), error);
    welder->has_uvs |= mesh->mTextureCoords[0] != NULL;
    return error->status == STATUS_OK && APPEND(welder->indices, (int32_t)number - 1, error) &&
           APPEND(welder->uvs, uv.x, error) && APPEND(welder->uvs, uv.y, error);
}

static bool weld(const struct aiScene *scene, Mesh *mesh, Cage *cage, Error *error)
{
    Welder welder = {0};
    for (unsigned m = 0; m < scene->mNumMeshes; ++m) {
        const struct aiMesh *part = scene->mMeshes[m];
        for (unsigned f = 0; f < part->mNumFaces && error->status == STATUS_OK; ++f) {
            const struct aiFace *face = part->mFaces + f;
            if (face->mNumIndices < 3 || !APPEND(welder.sizes, (int32_t)face->mNumIndices, error))
                continue;
            for (unsigned k = 0; k < face->mNumIndices && add_corner(&welder, part, face->mIndices[k], error);)
                ++k;
        }
    }
    *mesh = (Mesh){.positions = welder.positions.items,
                   .vertex_count = (uint32_t)(welder.positions.count / 3),
                   .face_count = (uint32_t)welder.sizes.count};
    *cage = (Cage){.sizes = welder.sizes.items, .indices = welder.indices.items, .corner_count = welder.indices.count};
    if (mesh->face_count == 0)
        set_error(error, STATUS_BAD_INPUT, "it holds no faces");
    bool done = error->status == STATUS_OK && check_cage(cage, mesh, error) &&
                (!welder.has_uvs || weld_cage_uvs(cage, welder.uvs.items, error));
    table_free(&welder.vertices);
    free(welder.uvs.items);
    return done;
}

bool read_cage_file(const char *path, Mesh *mesh, Cage *cage, Error *error)
{
    Bytes file;
    if (!read_file(path, &file, error))
        return false;
    const char *dot = strrchr(file_name(path), '.');
    size_t mark = strncmp(file.bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; // assimp would skip the first line for it
    Error cause = {0};
    const struct aiScene *scene = NULL;
    // assimp keeps its last message in one place.
#pragma omp critical(assimp)
    {
        if (file.size > mark && file.size <= INT32_MAX)
            scene = aiImportFileFromMemory(file.bytes + mark, (unsigned)(file.size - mark),
                                           aiProcess_PreTransformVertices | aiProcess_ValidateDataStructure,
                                           dot ? dot + 1 : "obj");
        if (!scene)
            set_error(&cause, STATUS_BAD_INPUT, "%s",
                      file.size == mark       ? "it is empty"
                      : file.size > INT32_MAX ? "it is larger than 2 GB"
                                              : aiGetErrorString());
    }
    free(file.bytes);
    bool done = scene && weld(scene, mesh, cage, &cause);
    aiReleaseImport(scene);
    return done || FAIL(error, cause.status, "cannot read the cage %s: %s", path, cause.message);
}

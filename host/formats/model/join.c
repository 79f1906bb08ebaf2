#include "formats/model/join.h"

#include "base/table.h"
#include "scene/cage.h"

#include <string.h>

void free_baked_parts(BakedParts *pieces)
{
    for (size_t i = 0; i < pieces->count; ++i)
        free_mesh(&pieces->items[i].mesh);
    free(pieces->items);
    *pieces = (BakedParts){0};
}

// What rests has only its first key.
static const float *at_key(const Mesh *mesh, const float *triples, size_t key)
{
    return triples + (mesh->later_keys ? 3 * key * mesh->vertex_count : 0);
}

// Sets the counts.
static bool count_pieces(const BakedParts *pieces, Mesh *mesh, Error *error)
{
    size_t vertices = 0, corners = 0, faces = 0;
    *mesh = (Mesh){.face_size = 3};
    for (const ModelPart *piece = pieces->items; piece && piece < pieces->items + pieces->count; ++piece) {
        vertices += piece->mesh.vertex_count;
        faces += piece->mesh.face_count;
        corners += piece->corner_count;
        mesh->later_keys = (uint32_t)larger(mesh->later_keys, piece->mesh.later_keys);
    }
    if (larger(vertices, corners) > MAX_MESH_ELEMENTS)
        return FAIL(error, STATUS_BAD_INPUT, "it has more than %d vertices or corners", MAX_MESH_ELEMENTS);
    mesh->vertex_count = (uint32_t)vertices;
    mesh->face_count = (uint32_t)faces;
    return faces || FAIL(error, STATUS_BAD_INPUT, "it holds no faces");
}

// Where a piece has no normals they stay 0, which stands for each face's own.
bool join_pieces(const BakedParts *pieces, Mesh *mesh, Error *error)
{
    if (!count_pieces(pieces, mesh, error))
        return false;
    bool has_normals = false, has_uvs = false;
    for (size_t i = 0; i < pieces->count; ++i) {
        has_normals |= pieces->items[i].mesh.normals != NULL;
        has_uvs |= pieces->items[i].mesh.uvs != NULL;
    }
    size_t keys = (size_t)mesh->later_keys + 1, all = mesh->vertex_count, first = 0;
    mesh->positions = ALLOCATE(float, 3 * keys * all, error);
    mesh->normals = has_normals ? ALLOCATE(float, 3 * keys * all, error) : NULL;
    mesh->has_normal_keys = has_normals && keys > 1;
    mesh->uvs = has_uvs ? ALLOCATE(float, 2 * all, error) : NULL;
    uint32_t *corner = mesh->indices = ALLOCATE(uint32_t, 3 * (size_t)mesh->face_count, error);
    for (size_t i = 0; i < pieces->count && error->status == STATUS_OK; ++i) {
        const Mesh *piece = &pieces->items[i].mesh;
        size_t unit = piece->vertex_count * sizeof(float);
        for (size_t key = 0; key < keys; ++key) {
            memcpy(mesh->positions + 3 * (key * all + first), at_key(piece, piece->positions, key), 3 * unit);
            if (mesh->normals && piece->normals)
                memcpy(mesh->normals + 3 * (key * all + first), at_key(piece, piece->normals, key), 3 * unit);
        }
        if (mesh->uvs && piece->uvs)
            memcpy(mesh->uvs + 2 * first, piece->uvs, 2 * unit);
        for (size_t k = 0; k < 3 * (size_t)piece->face_count; ++k)
            *corner++ = (uint32_t)first + piece->indices[k];
        first += piece->vertex_count;
    }
    return error->status == STATUS_OK;
}

// Files part a surface's vertices at its seams, and assimp gives each corner one of its own.
static void weld_piece(Weld *weld, uint32_t position, Table *numbers, Error *error)
{
    const ModelPart *piece = weld->pieces->items + position;
    for (uint32_t face = 0; face < piece->mesh.face_count; ++face)
        (void)APPEND(weld->sizes, piece->sizes ? piece->sizes[face] : 3, error);
    for (size_t i = 0; i < piece->corner_count && error->status == STATUS_OK; ++i) {
        uint32_t vertex = piece->mesh.indices[i];
        const float *p = piece->mesh.positions + 3 * (size_t)vertex, key[3] = {p[0] + 0.0F, p[1] + 0.0F, p[2] + 0.0F};
        uint32_t number = table_find(numbers, key, sizeof key);
        if (!number && APPEND(weld->sources, ((CageSource){position, vertex}), error))
            table_put(numbers, key, sizeof key, number = (uint32_t)weld->sources.count, error);
        (void)APPEND(weld->indices, (int32_t)number - 1, error);
    }
}

bool weld_pieces(const BakedParts *pieces, Weld *weld, Error *error)
{
    Mesh whole;
    Table numbers = {0};
    *weld = (Weld){.pieces = pieces};
    if (!count_pieces(pieces, &whole, error))
        return false;
    for (uint32_t i = 0; i < pieces->count; ++i)
        weld_piece(weld, i, &numbers, error);
    table_free(&numbers);
    weld->later_keys = whole.later_keys;
    whole.vertex_count = (uint32_t)weld->sources.count;
    return error->status == STATUS_OK &&
           check_cage(&(Cage){.sizes = weld->sizes.items, .indices = weld->indices.items}, &whole, error);
}

void free_weld(Weld *weld)
{
    free(weld->sizes.items);
    free(weld->indices.items);
    free(weld->sources.items);
    *weld = (Weld){0};
}

typedef struct {
    const Weld *weld;
    uint32_t *numbers; // in the cage, of each of the weld's vertices
    ARRAY(CageSource) sources;
    ARRAY(int32_t) sizes;
    ARRAY(int32_t) indices;
    ARRAY(float) uvs; // of each corner
    Error *error;
} CageMaker;

// `own` is its first corner's position among the piece's, and `welded` among the weld's.
static void add_face(CageMaker *maker, uint32_t piece, size_t own, size_t welded, int32_t size, bool is_guide)
{
    const Mesh *mesh = &maker->weld->pieces->items[piece].mesh;
    (void)APPEND(maker->sizes, size, maker->error);
    for (size_t k = 0; k < (size_t)size; ++k) {
        uint32_t vertex = mesh->indices[own + k], *number = maker->numbers + maker->weld->indices.items[welded + k];
        if (!*number && APPEND(maker->sources, ((CageSource){piece, vertex}), maker->error))
            *number = (uint32_t)maker->sources.count;
        (void)APPEND(maker->indices, (int32_t)*number - 1, maker->error);
        // A guide's uvs are of another material, so they must make a seam.
        for (size_t axis = 0; axis < 2; ++axis)
            (void)APPEND(maker->uvs,
                         is_guide    ? -1e6F
                         : mesh->uvs ? mesh->uvs[2 * (size_t)vertex + axis]
                                     : 0,
                         maker->error);
    }
}

static void add_faces(CageMaker *maker, size_t first, size_t end, bool as_guides)
{
    const Weld *weld = maker->weld;
    size_t drawn_vertices = maker->sources.count, welded = 0;
    const int32_t *sizes = weld->sizes.items;
    for (uint32_t i = 0; i < weld->pieces->count && maker->error->status == STATUS_OK; ++i) {
        const ModelPart *piece = weld->pieces->items + i;
        bool is_wanted = (i >= first && i < end) != as_guides;
        for (size_t face = 0, own = 0; is_wanted && face < piece->mesh.face_count; own += (size_t)sizes[face++]) {
            bool touches = !as_guides;
            for (size_t k = 0; !touches && k < (size_t)sizes[face]; ++k) {
                uint32_t number = maker->numbers[weld->indices.items[welded + own + k]];
                touches = number && number <= drawn_vertices;
            }
            if (touches)
                add_face(maker, i, own, welded + own, sizes[face], as_guides);
        }
        welded += piece->corner_count;
        sizes += piece->mesh.face_count;
    }
}

static void copy_vertices(const CageMaker *maker, bool has_colours, Mesh *mesh)
{
    size_t count = maker->sources.count, keys = (size_t)mesh->later_keys + 1;
    mesh->vertex_count = (uint32_t)count;
    mesh->positions = ALLOCATE(float, 3 * keys * count, maker->error);
    float *colours = mesh->sets[VERTEX_COLOURS] = has_colours ? ALLOCATE(float, 4 * count, maker->error) : NULL;
    for (size_t i = 0; mesh->positions && i < count; ++i) {
        const Mesh *source = &maker->weld->pieces->items[maker->sources.items[i].piece].mesh;
        size_t vertex = maker->sources.items[i].vertex;
        for (size_t key = 0; key < keys; ++key)
            memcpy(mesh->positions + 3 * (key * count + i), at_key(source, source->positions, key) + 3 * vertex,
                   sizeof(float[3]));
        if (colours && source->sets[VERTEX_COLOURS])
            memcpy(colours + 4 * i, source->sets[VERTEX_COLOURS] + 4 * vertex, sizeof(float[4]));
    }
}

bool make_cage(const Weld *weld, size_t first, size_t end, Mesh *mesh, Cage *cage, Error *error)
{
    CageMaker maker = {.weld = weld, .numbers = ALLOCATE(uint32_t, weld->sources.count, error), .error = error};
    bool has_uvs = false, has_colours = true;
    for (size_t i = first; i < end; ++i) {
        has_uvs |= weld->pieces->items[i].mesh.uvs != NULL;
        has_colours &= weld->pieces->items[i].mesh.sets[VERTEX_COLOURS] != NULL;
    }
    if (!maker.numbers)
        return false;
    add_faces(&maker, first, end, false);
    size_t drawn_corners = maker.indices.count;
    *mesh = (Mesh){.face_count = (uint32_t)maker.sizes.count, .later_keys = weld->later_keys};
    add_faces(&maker, first, end, true);
    copy_vertices(&maker, has_colours, mesh);
    *cage = (Cage){.sizes = maker.sizes.items,
                   .indices = maker.indices.items,
                   .corner_count = maker.indices.count,
                   .guide_count = (uint32_t)maker.sizes.count - mesh->face_count};
    if (has_uvs && error->status == STATUS_OK)
        weld_cage_uvs(cage, maker.uvs.items, error);
    cage->corner_count = drawn_corners;
    free(maker.numbers);
    free(maker.sources.items);
    free(maker.uvs.items);
    return error->status == STATUS_OK;
}

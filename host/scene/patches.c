// Cuts a surface into patches, and finds which of them meet.
#include "scene/patches.h"

#include "base/table.h"
#include "scene/cage.h"

#include <string.h>

enum { MAX_PATCHES = 1 << 28, LEAST_SPANS = 4 };

// The corners at the start and the end of each side.
static const int SIDE_CORNERS[4][2] = {{0, 1}, {2, 3}, {0, 2}, {1, 3}};

// Gives each different key a number, from 0.
static uint32_t number_of(Table *table, const void *key, size_t size, Error *error)
{
    uint32_t number = table_find(table, key, size);
    if (!number)
        table_put(table, key, size, number = (uint32_t)table->count + 1, error);
    return number - 1;
}

static uint64_t pair_key(uint32_t a, uint32_t b) { return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a; }

static bool allocate_patches(PatchSet *set, size_t count, Error *error)
{
    if (count > MAX_PATCHES)
        return FAIL(error, STATUS_NO_MEMORY, "a shape to be diced has %zu patches, and the limit is %d", count,
                    MAX_PATCHES);
    set->patches = ALLOCATE(QuadPatch, count, error);
    set->count = set->patches ? count : 0;
    return set->patches != NULL;
}

// A mesh has several vertices in one place at its seams and hard edges. Those that part at a later key are not one.
static bool patch_mesh(PatchSet *set, const Mesh *mesh, Error *error)
{
    Table places = {0};
    uint32_t *welded = ALLOCATE(uint32_t, mesh->vertex_count, error);
    size_t length = 3 * ((size_t)mesh->later_keys + 1);
    float *path = ALLOCATE(float, length, error);
    for (size_t vertex = 0; error->status == STATUS_OK && vertex < mesh->vertex_count; ++vertex) {
        for (size_t k = 0; k < length; ++k)
            path[k] = mesh->positions[3 * (k / 3 * mesh->vertex_count + vertex) + k % 3] + 0.0F;
        welded[vertex] = number_of(&places, path, length * sizeof *path, error);
    }
    free(path);
    bool done = error->status == STATUS_OK && allocate_patches(set, mesh->face_count, error);
    set->count = 0;
    for (uint32_t face = 0; done && face < mesh->face_count; ++face) {
        if (!face_has_normal(mesh, face)) // there is no way to displace it
            continue;
        uint32_t vertices[4], patch = (uint32_t)set->count++;
        set->patches[patch].face = face;
        patch_vertices(set, patch, vertices);
        for (int k = 0; k < 4; ++k)
            set->patches[patch].corners[k] = welded[vertices[k]];
    }
    set->corner_count = (uint32_t)places.count;
    table_free(&places);
    free(welded);
    return done;
}

static bool patch_cage(PatchSet *set, const Shape *shape, Error *error)
{
    const Cage *cage = &shape->curved.cage;
    uint32_t faces = shape->mesh.face_count, vertices = shape->mesh.vertex_count;
    for (uint32_t face = 0; face < faces && shape->curved.form == FORM_CATMULL_CLARK; ++face)
        set->is_quartered |= cage->sizes[face] != 4;
    if (!allocate_patches(set, set->is_quartered ? cage->corner_count : faces, error))
        return false;
    Table edges = {0};
    QuadPatch *patch = set->patches;
    for (uint32_t face = 0, first = 0; face < faces; first += (uint32_t)cage->sizes[face++]) {
        const uint32_t *v = (const uint32_t *)cage->indices + first, size = (uint32_t)cage->sizes[face];
        if (!set->is_quartered)
            *patch++ = (QuadPatch){{v[0], v[1], v[size - 1], v[2]}, {0}, face, first, 0};
        for (uint32_t k = 0; set->is_quartered && k < size; ++k) {
            uint64_t next = pair_key(v[k], v[(k + 1) % size]), last = pair_key(v[k], v[(k + size - 1) % size]);
            *patch++ = (QuadPatch){{v[k], vertices + faces + number_of(&edges, &next, sizeof next, error),
                                    vertices + faces + number_of(&edges, &last, sizeof last, error), vertices + face},
                                   {0},
                                   face,
                                   first,
                                   k};
        }
    }
    set->corner_count = vertices + faces + (uint32_t)edges.count;
    table_free(&edges);
    set->subdivision = faces ? open_subdivision(&shape->curved, vertices, faces + cage->guide_count) : NULL;
    return set->subdivision || !faces || FAIL(error, STATUS_BAD_INPUT, "this cage cannot be subdivided");
}

// At each knot, and at least often enough that no two sides join the same corners.
static bool find_breaks(PatchSet *set, int axis, Error *error)
{
    const Nurbs *nurbs = set->shape->curved.form == FORM_NURBS ? &set->shape->curved.nurbs : NULL;
    double from = nurbs ? nurbs->ranges[axis][0] : 0, end = nurbs ? nurbs->ranges[axis][1] : 1;
    double longest = (end - from) / LEAST_SPANS * 1.001;
    for (uint32_t k = 0; from < end; ++k) {
        double to = nurbs ? least(nurbs->knots[axis][k], end) : end;
        for (int piece = 0, pieces = (int)ceil(most(to - from, 0) / longest); piece < pieces; ++piece)
            if (!APPEND(set->breaks[axis], from + (to - from) * piece / pieces, error))
                return false;
        from = most(from, to);
    }
    return APPEND(set->breaks[axis], end, error);
}

// `at` is in halves of a patch.
static Vec3 lattice_point(PatchReader *reader, const size_t at[2], uint32_t key)
{
    const PatchSet *set = reader->set;
    size_t column = smaller(at[0] / 2, set->breaks[0].count - 2), row = smaller(at[1] / 2, set->breaks[1].count - 2);
    Site site = {(uint32_t)(row * (set->breaks[0].count - 1) + column),
                 {(int32_t)(at[0] - 2 * column) * (PATCH_SPAN / 2), (int32_t)(at[1] - 2 * row) * (PATCH_SPAN / 2)}};
    return evaluate_site(reader, site, key, WANT_POSITION).position;
}

// Whether the border across `axis` at line `a` coincides with that at `b`; or with its own start, if they are one.
static bool borders_meet(PatchSet *set, int axis, size_t a, size_t b, double tolerance)
{
    PatchReader reader = {.set = set};
    for (size_t k = 0; k < 2 * set->breaks[!axis].count - 1; ++k) {
        size_t first[2], second[2];
        first[axis] = 2 * a;
        second[axis] = 2 * b;
        first[!axis] = k;
        second[!axis] = a == b ? 0 : k;
        for (uint32_t key = 0; key <= set->shape->mesh.later_keys; ++key)
            if (vec_length(vec_sub(lattice_point(&reader, first, key), lattice_point(&reader, second, key))) >
                tolerance)
                return false;
    }
    return true;
}

// Such a surface may close on itself along either parameter, and any of its borders may be a pole.
static bool patch_lattice(PatchSet *set, Error *error)
{
    if (!find_breaks(set, 0, error) || !find_breaks(set, 1, error))
        return false;
    size_t last[2] = {set->breaks[0].count - 1, set->breaks[1].count - 1};
    if (!allocate_patches(set, last[0] * last[1], error))
        return false;
    Transform identity = identity_transform();
    Bounds bounds = shape_bounds(set->shape, &identity);
    double tolerance = 1e-6 * vec_length(vec_sub(bounds.upper, bounds.lower));
    bool is_closed[2], is_pole[2][2];
    for (int axis = 0; axis < 2; ++axis) {
        is_closed[axis] = borders_meet(set, axis, 0, last[axis], tolerance);
        for (size_t end = 0; end < 2; ++end)
            is_pole[axis][end] = borders_meet(set, axis, end * last[axis], end * last[axis], tolerance);
    }
    for (size_t i = 0; i < 4 * set->count; ++i) {
        size_t at[2] = {i / 4 % last[0] + i % 2, i / 4 / last[0] + i / 2 % 2};
        for (int axis = 0; axis < 2; ++axis) {
            at[!axis] =
                (at[axis] == 0 && is_pole[axis][0]) || (at[axis] == last[axis] && is_pole[axis][1]) ? 0 : at[!axis];
            at[axis] = is_closed[axis] && at[axis] == last[axis] ? 0 : at[axis];
        }
        set->patches[i / 4].corners[i % 4] = (uint32_t)(at[1] * (last[0] + 1) + at[0]);
    }
    set->corner_count = (uint32_t)((last[0] + 1) * (last[1] + 1));
    return true;
}

// The first patch at a side or a corner owns it.
static bool find_owners(PatchSet *set, Error *error)
{
    Table sides = {0};
    set->corner_owners = ALLOCATE(uint32_t, set->corner_count, error);
    for (size_t i = 4 * set->count; set->corner_owners && i--;)
        set->corner_owners[set->patches[i / 4].corners[i % 4]] = (uint32_t)i;
    for (size_t i = 0; i < 4 * set->count && error->status == STATUS_OK; ++i) {
        QuadPatch *patch = set->patches + i / 4;
        uint32_t start = patch->corners[SIDE_CORNERS[i % 4][0]];
        uint64_t key = pair_key(start, patch->corners[SIDE_CORNERS[i % 4][1]]);
        uint32_t number = table_find(&sides, &key, sizeof key);
        if (!number)
            table_put(&sides, &key, sizeof key, number = (uint32_t)i + 1, error);
        uint32_t owner = number - 1;
        patch->side_owners[i % 4] = 2 * owner + (set->patches[owner / 4].corners[SIDE_CORNERS[owner % 4][0]] != start);
    }
    table_free(&sides);
    return error->status == STATUS_OK;
}

bool make_patches(const Shape *shape, PatchSet *set, Error *error)
{
    *set = (PatchSet){.shape = shape};
    Error cause = {0};
    SurfaceForm form = shape->curved.form;
    bool done = form == FORM_CATMULL_CLARK || form == FORM_LOOP   ? patch_cage(set, shape, &cause)
                : form == FORM_NURBS || shape->kind != SHAPE_MESH ? patch_lattice(set, &cause)
                                                                  : patch_mesh(set, &shape->mesh, &cause);
    done = done && cause.status == STATUS_OK && find_owners(set, &cause);
    if (!done)
        forward_error(error, &cause, shape->place);
    return done;
}

void free_patches(PatchSet *set)
{
    free(set->patches);
    free(set->corner_owners);
    close_subdivision(set->subdivision);
    free(set->breaks[0].items);
    free(set->breaks[1].items);
    *set = (PatchSet){0};
}

PatchReader open_patch_reader(const PatchSet *set)
{
    LimitReader *limits = set->subdivision ? open_limit_reader(set->subdivision) : NULL;
    return (PatchReader){set, limits, set->subdivision && !limits};
}

bool close_patch_reader(PatchReader *reader, Error *error)
{
    close_limit_reader(reader->limits);
    if (reader->has_failed)
        forward_error(error, &(Error){STATUS_BAD_INPUT, "this cage cannot be subdivided"}, reader->set->shape->place);
    return !reader->has_failed;
}

static Site corner_site(const PatchSet *set, uint32_t corner)
{
    uint32_t owner = set->corner_owners[corner];
    return (Site){owner / 4, {owner & 1 ? PATCH_SPAN : 0, owner & 2 ? PATCH_SPAN : 0}};
}

int side_at(Site site)
{
    bool on_end[2] = {site.at[0] % PATCH_SPAN == 0, site.at[1] % PATCH_SPAN == 0};
    return on_end[0] == on_end[1] ? -1 : on_end[1] ? site.at[1] != 0 : 2 + (site.at[0] != 0);
}

Site on_owning_side(const PatchSet *set, Site site, int side)
{
    const QuadPatch *patch = set->patches + site.patch;
    if (patch->corners[SIDE_CORNERS[side][0]] == patch->corners[SIDE_CORNERS[side][1]])
        return corner_site(set, patch->corners[SIDE_CORNERS[side][0]]);
    uint32_t owner = patch->side_owners[side], owner_side = owner / 2 % 4;
    Site result = {owner / 8, {0}};
    result.at[owner_side / 2] = owner & 1 ? PATCH_SPAN - site.at[side / 2] : site.at[side / 2];
    result.at[!(owner_side / 2)] = owner_side & 1 ? PATCH_SPAN : 0;
    return result;
}

Site owning_site(const PatchSet *set, Site site)
{
    if ((site.at[0] | site.at[1]) % PATCH_SPAN == 0)
        return corner_site(set, set->patches[site.patch].corners[(site.at[0] != 0) + 2 * (site.at[1] != 0)]);
    int side = side_at(site);
    return side < 0 ? site : on_owning_side(set, site, side);
}

int32_t site_between(int32_t a, int32_t b, uint32_t step, uint32_t steps)
{
    int64_t sum = (int64_t)a * (steps - step) + (int64_t)b * step, whole = sum / steps, twice_rest = 2 * (sum % steps);
    return (int32_t)(whole + (twice_rest > steps || (twice_rest == steps && whole % 2)));
}

// The point at a site of each kind of surface.
#include "scene/patches.h"

#include <string.h>

// A position or a uv, with its derivatives along two parameters.
typedef struct {
    Vec3 at, along[2];
} Jet;

static Vec3 mix(Vec3 a, Vec3 b, double t) { return vec_add(a, vec_scale(vec_sub(b, a), t)); }

static Vec3 combine(const Vec3 v[2], const double shares[2])
{
    return vec_add(vec_scale(v[0], shares[0]), vec_scale(v[1], shares[1]));
}

static Jet flat_jet(double u, double v) { return (Jet){{u, v, 0}, {{1, 0, 0}, {0, 1, 0}}}; }

// `turns` are the derivatives of `normal`, whatever its length.
static void set_geometry(PatchPoint *point, Jet position, Jet uv, Vec3 normal, const Vec3 turns[2], PatchDetail detail)
{
    point->position = position.at;
    point->face_normal = vec_cross(position.along[0], position.along[1]);
    point->normal = vec_dot(normal, normal) > 0 ? normal : point->face_normal;
    point->is_turned = vec_dot(normal, point->face_normal) < 0;
    point->face_normal = vec_scale(point->face_normal, point->is_turned ? -1 : 1);
    point->uv[0] = uv.at.x;
    point->uv[1] = uv.at.y;
    double determinant = uv.along[0].x * uv.along[1].y - uv.along[0].y * uv.along[1].x;
    if (detail != WANT_ALL || !(fabs(determinant) > 1e-18))
        return;
    double inverse = 1 / determinant;
    const double shares[2][2] = {{uv.along[1].y * inverse, -uv.along[0].y * inverse},
                                 {-uv.along[1].x * inverse, uv.along[0].x * inverse}};
    point->dpdu = combine(position.along, shares[0]);
    point->dpdv = combine(position.along, shares[1]);
    for (int k = 0; k < 2; ++k)
        point->bends[k] = combine(turns, shares[k]);
}

// `seconds` are the derivatives along uu, uv and vv.
static void set_curved_geometry(PatchPoint *point, Jet position, const Vec3 seconds[3], Jet uv, PatchDetail detail)
{
    Vec3 turns[2] = {{0}};
    for (int k = 0; k < 2 && detail == WANT_ALL; ++k)
        turns[k] = vec_add(vec_cross(seconds[k], position.along[1]), vec_cross(position.along[0], seconds[k + 1]));
    set_geometry(point, position, uv, vec_splat(0), turns, detail);
}

static void set_bilinear_weights(PatchPoint *point, double u, double v)
{
    memcpy(point->weights,
           (float[]){(float)((1 - u) * (1 - v)), (float)(u * (1 - v)), (float)((1 - u) * v), (float)(u * v)},
           sizeof point->weights);
}

// A triangle's derivatives are along its edges, since its patch has none at the apex.
static Jet face_jet(const Vec3 c[4], double u, double v, bool is_triangle)
{
    Vec3 low = mix(c[0], c[1], u), high = mix(c[2], c[3], u);
    if (is_triangle)
        return (Jet){mix(low, high, v), {vec_sub(c[1], c[0]), vec_sub(c[2], c[0])}};
    return (Jet){mix(low, high, v), {mix(vec_sub(c[1], c[0]), vec_sub(c[3], c[2]), v), vec_sub(high, low)}};
}

// The triangle's corner that becomes the apex is the one opposite its shortest edge, so few quads crowd there.
static uint32_t first_triangle_corner(const Mesh *mesh, uint32_t face)
{
    uint32_t best = 0;
    double shortest = INFINITY;
    for (uint32_t k = 0; k < 3; ++k) {
        Vec3 edge = vec_sub(mesh_position(mesh, mesh_vertex(mesh, face, (k + 1) % 3)),
                            mesh_position(mesh, mesh_vertex(mesh, face, k)));
        best = vec_dot(edge, edge) < shortest ? k : best;
        shortest = least(shortest, vec_dot(edge, edge));
    }
    return best;
}

// Which of its face's corners each of a patch's is.
static void mesh_corners(const Mesh *mesh, uint32_t face, uint32_t corners[4])
{
    uint32_t first = mesh->face_size == 3 ? first_triangle_corner(mesh, face) : 0;
    for (uint32_t k = 0; k < 4; ++k)
        corners[k] = mesh->face_size == 3 ? (first + (uint32_t)smaller(k, 2)) % 3 : k;
}

static const float *key_positions(const Mesh *mesh, uint32_t key)
{
    return mesh->positions + 3 * (size_t)key * mesh->vertex_count;
}

static void point_on_mesh(const Mesh *mesh, uint32_t face, double u, double v, uint32_t key, PatchDetail detail,
                          PatchPoint *point)
{
    static const Vec3 plain_uvs[2][4] = {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}},
                                         {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}}};
    bool is_triangle = mesh->face_size == 3;
    uint32_t corners[4];
    Vec3 positions[4], uvs[4], normals[4];
    mesh_corners(mesh, face, corners);
    for (int k = 0; k < 4; ++k) {
        size_t vertex = mesh_vertex(mesh, face, corners[k]);
        positions[k] = vec_load(key_positions(mesh, key) + 3 * vertex);
        uvs[k] = mesh->uvs ? (Vec3){mesh->uvs[2 * vertex], mesh->uvs[2 * vertex + 1], 0}
                           : plain_uvs[is_triangle][corners[k]];
        normals[k] =
            mesh->normals
                ? vec_unit(vec_load(mesh->normals +
                                    3 * (vertex + (mesh->has_normal_keys ? (size_t)key * mesh->vertex_count : 0))))
                : vec_splat(0);
    }
    Jet normal = face_jet(normals, u, v, is_triangle);
    set_geometry(point, face_jet(positions, u, v, is_triangle), face_jet(uvs, u, v, is_triangle), normal.at,
                 normal.along, detail);
    set_bilinear_weights(point, u, v);
}

// With pbrt's parameters, as in kernels/shade/surface.h.
static void point_on_quadric(const Shape *shape, double u, double v, PatchPoint *point)
{
    Vec3 outward = {cos(u * shape->phi_max), sin(u * shape->phi_max), 0}, up = {0, 0, 1};
    double ring = shape->radius, z = shape->z_min + v * (shape->z_max - shape->z_min);
    point->dpdv = vec_scale(up, shape->z_max - shape->z_min);
    point->normal = outward;
    if (shape->kind == SHAPE_SPHERE) {
        double first = acos(clamp(shape->z_min / shape->radius, -1, 1)),
               span = acos(clamp(shape->z_max / shape->radius, -1, 1)) - first;
        ring = shape->radius * sin(first + v * span);
        z = shape->radius * cos(first + v * span);
        point->dpdv = vec_scale(vec_sub(vec_scale(outward, z), vec_scale(up, ring)), span);
        point->normal = vec_add(vec_scale(outward, ring), vec_scale(up, z));
    } else if (shape->kind == SHAPE_DISK) {
        ring += v * (shape->inner_radius - shape->radius);
        point->dpdv = vec_scale(outward, shape->inner_radius - shape->radius);
        point->normal = up;
    }
    point->position = vec_add(vec_scale(outward, ring), vec_scale(up, z));
    point->dpdu = vec_scale((Vec3){-outward.y, outward.x, 0}, most(ring, 1e-6 * shape->radius) * shape->phi_max);
    point->face_normal = point->normal;
    point->bends[0] = vec_scale(point->dpdu, shape->kind == SHAPE_DISK     ? 0
                                             : shape->kind == SHAPE_SPHERE ? 1
                                                                           : 1 / shape->radius);
    point->bends[1] = vec_scale(point->dpdv, shape->kind == SHAPE_SPHERE);
    point->uv[0] = u;
    point->uv[1] = v;
}

typedef struct {
    uint32_t first; // of the control points that count
    double values[MAX_NURBS_ORDER], slopes[MAX_NURBS_ORDER];
} Basis;

// Cox and de Boor's recurrence, in the span that holds `within`.
static Basis spline_basis(const Nurbs *nurbs, int axis, double t, double within)
{
    const float *knots = nurbs->knots[axis];
    uint32_t order = nurbs->orders[axis], span = order - 1;
    for (uint32_t high = nurbs->counts[axis] - 1; span < high;) {
        uint32_t middle = (span + high + 1) / 2;
        *(knots[middle] <= within ? &span : &high) = knots[middle] <= within ? middle : middle - 1;
    }
    Basis basis = {span + 1 - order, {1}, {0}};
    for (uint32_t degree = 1; degree < order; ++degree) {
        double carried = 0, carried_slope = 0;
        for (uint32_t k = 0; k < degree; ++k) {
            double low = knots[span + k + 1 - degree], high = knots[span + k + 1],
                   share = basis.values[k] / (high - low);
            basis.values[k] = carried + (high - t) * share;
            basis.slopes[k] = carried_slope - degree * share;
            carried = (t - low) * share;
            carried_slope = degree * share;
        }
        basis.values[degree] = carried;
        basis.slopes[degree] = carried_slope;
    }
    return basis;
}

static Jet nurbs_jet(const Shape *shape, const double at[2], const double within[2], uint32_t key)
{
    const Nurbs *nurbs = &shape->curved.nurbs;
    Basis along_u = spline_basis(nurbs, 0, at[0], within[0]), along_v = spline_basis(nurbs, 1, at[1], within[1]);
    Vec3 sums[3] = {{0}};
    double weights[3] = {0};
    for (uint32_t j = 0; j < nurbs->orders[1]; ++j) {
        for (uint32_t i = 0; i < nurbs->orders[0]; ++i) {
            size_t vertex = (size_t)(along_v.first + j) * nurbs->counts[0] + along_u.first + i;
            double weight = nurbs->weights ? nurbs->weights[vertex] : 1;
            const double factors[3] = {along_u.values[i] * along_v.values[j], along_u.slopes[i] * along_v.values[j],
                                       along_u.values[i] * along_v.slopes[j]};
            for (int k = 0; k < 3; ++k) {
                sums[k] = vec_add(
                    sums[k], vec_scale(vec_load(key_positions(&shape->mesh, key) + 3 * vertex), weight * factors[k]));
                weights[k] += weight * factors[k];
            }
        }
    }
    Jet jet = {.at = vec_scale(sums[0], 1 / weights[0])};
    for (int k = 0; k < 2; ++k)
        jet.along[k] = vec_scale(vec_sub(sums[k + 1], vec_scale(jet.at, weights[k + 1])), 1 / weights[0]);
    return jet;
}

// A NURBS surface's vertex attributes are those of the control points at its four corners.
static void point_on_lattice(const PatchSet *set, uint32_t patch, double u, double v, uint32_t key, PatchDetail detail,
                             PatchPoint *point)
{
    const double *us = set->breaks[0].items + patch % (set->breaks[0].count - 1),
                 *vs = set->breaks[1].items + patch / (set->breaks[0].count - 1);
    const double at[2] = {us[0] + u * (us[1] - us[0]), vs[0] + v * (vs[1] - vs[0])},
                 within[2] = {(us[0] + us[1]) / 2, (vs[0] + vs[1]) / 2};
    if (set->shape->kind != SHAPE_MESH) {
        point_on_quadric(set->shape, at[0], at[1], point);
        return;
    }
    const double(*ranges)[2] = set->shape->curved.nurbs.ranges;
    Jet position = nurbs_jet(set->shape, at, within, key);
    Vec3 seconds[3] = {{0}};
    for (int k = 0; k < 2 && detail == WANT_ALL; ++k) {
        double step = 1e-5 * (k ? vs[1] - vs[0] : us[1] - us[0]);
        Jet next = nurbs_jet(set->shape, (double[]){at[0] + (1 - k) * step, at[1] + k * step}, within, key);
        for (int j = k; j < 2; ++j)
            seconds[k + j] = vec_scale(vec_sub(next.along[j], position.along[j]), 1 / step);
    }
    set_curved_geometry(point, position, seconds, flat_jet(at[0], at[1]), detail);
    set_bilinear_weights(point, (at[0] - ranges[0][0]) / (ranges[0][1] - ranges[0][0]),
                         (at[1] - ranges[1][0]) / (ranges[1][1] - ranges[1][0]));
}

// A corner's quad lies between that corner, the next, the last, and the face's centre. In a face of more than
// four corners, the fourth vertex only stands in for all the others.
static void set_quarter_weights(PatchPoint *point, double u, double v, uint32_t size)
{
    double centre = u * v / (double)smaller(size, 4), next = u * (1 - v) / 2 + centre, last = v * (1 - u) / 2 + centre;
    double far = size > 3 ? centre : 0;
    memcpy(point->weights, (float[]){(float)(1 - next - last - far), (float)next, (float)last, (float)far},
           sizeof point->weights);
}

static Jet limit_jet(const LimitPoint *limit)
{
    return (Jet){vec_load(limit->values[LIMIT_VALUE]),
                 {vec_load(limit->values[LIMIT_U]), vec_load(limit->values[LIMIT_V])}};
}

static void point_on_limit(PatchReader *reader, const QuadPatch *patch, double u, double v, uint32_t key,
                           PatchDetail detail, PatchPoint *point)
{
    const Shape *shape = reader->set->shape;
    uint32_t size = (uint32_t)shape->curved.cage.sizes[patch->face];
    double s = shape->curved.form == FORM_LOOP ? u * (1 - v) : u, t = v;
    if (reader->set->is_quartered && size == 4) {
        const double turned[4][2] = {{u / 2, v / 2}, {1 - v / 2, u / 2}, {1 - u / 2, 1 - v / 2}, {v / 2, 1 - u / 2}};
        s = turned[patch->corner][0];
        t = turned[patch->corner][1];
    }
    LimitQuery query = {key_positions(&shape->mesh, key),
                        LIMIT_POSITIONS,
                        patch->face,
                        patch->corner,
                        {(float)s, (float)t},
                        detail == WANT_ALL ? 2 : detail != WANT_POSITION,
                        key};
    LimitPoint limit, limit_uv;
    if (reader->has_failed || (reader->has_failed = !read_limit(reader->limits, &query, &limit)))
        return;
    point->position = vec_load(limit.values[LIMIT_VALUE]);
    if (detail == WANT_POSITION)
        return;
    double rate = reader->set->is_quartered && size != 4 ? 2 : 1; // a corner's quad spans half of each parameter
    Jet uv = {{s, t, 0}, {{rate, 0, 0}, {0, rate, 0}}};
    query.channel = LIMIT_UVS;
    query.order = 1;
    if (detail >= WANT_UV && shape->curved.cage.uvs &&
        !(reader->has_failed = !read_limit(reader->limits, &query, &limit_uv)))
        uv = limit_jet(&limit_uv);
    Vec3 seconds[3];
    for (int k = 0; k < 3; ++k)
        seconds[k] = detail == WANT_ALL ? vec_load(limit.values[LIMIT_UU + k]) : vec_splat(0);
    set_curved_geometry(point, limit_jet(&limit), seconds, uv, detail);
    if (reader->set->is_quartered)
        set_quarter_weights(point, u, v, size);
    else
        set_bilinear_weights(point, u, v);
}

static PatchPoint evaluate(PatchReader *reader, uint32_t patch, double u, double v, uint32_t key, PatchDetail detail)
{
    const PatchSet *set = reader->set;
    PatchPoint point = {0};
    if (set->subdivision)
        point_on_limit(reader, set->patches + patch, u, v, key, detail, &point);
    else if (set->breaks[0].count)
        point_on_lattice(set, patch, u, v, key, detail, &point);
    else
        point_on_mesh(&set->shape->mesh, set->patches[patch].face, u, v, key, detail, &point);
    return point;
}

// At a pole a surface has a normal but no tangents to find it from, so it is taken from just inside.
static bool is_pinched(const PatchSet *set, Site site, const PatchPoint *point)
{
    const uint32_t *c = set->patches[site.patch].corners;
    bool is_pole = (site.at[1] == 0 && c[0] == c[1]) || (site.at[1] == PATCH_SPAN && c[2] == c[3]) ||
                   (site.at[0] == 0 && c[0] == c[2]) || (site.at[0] == PATCH_SPAN && c[1] == c[3]);
    return (is_pole && set->shape->curved.form == FORM_NURBS) || vec_dot(point->normal, point->normal) == 0;
}

PatchPoint evaluate_site(PatchReader *reader, Site site, uint32_t key, PatchDetail detail)
{
    double u = site.at[0] / (double)PATCH_SPAN, v = site.at[1] / (double)PATCH_SPAN;
    PatchPoint point = evaluate(reader, site.patch, u, v, key, detail);
    if (detail == WANT_POSITION || !is_pinched(reader->set, site, &point))
        return point;
    PatchPoint inside = evaluate(reader, site.patch, 0.001 + 0.998 * u, 0.001 + 0.998 * v, key, detail);
    inside.position = point.position;
    return inside;
}

void patch_vertices(const PatchSet *set, uint32_t patch, uint32_t vertices[4])
{
    const Shape *shape = set->shape;
    const QuadPatch *own = set->patches + patch;
    if (shape->kind != SHAPE_MESH) {
        memset(vertices, 0, sizeof(uint32_t[4]));
    } else if (shape->curved.form == FORM_NURBS) {
        uint32_t across = shape->curved.nurbs.counts[0], all = shape->mesh.vertex_count;
        memcpy(vertices, (uint32_t[]){0, across - 1, all - across, all - 1}, sizeof(uint32_t[4]));
    } else if (shape->curved.form == FORM_PLAIN) {
        mesh_corners(&shape->mesh, own->face, vertices);
        for (int k = 0; k < 4; ++k)
            vertices[k] = mesh_vertex(&shape->mesh, own->face, vertices[k]);
    } else {
        uint32_t size = (uint32_t)shape->curved.cage.sizes[own->face];
        const uint32_t offsets[4] = {0, 1, size - 1, 2};
        for (int k = 0; k < 4; ++k)
            vertices[k] = (uint32_t)shape->curved.cage.indices[own->first_corner + (own->corner + offsets[k]) % size];
    }
}

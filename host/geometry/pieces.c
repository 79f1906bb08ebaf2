#include "geometry/pieces.h"

#include "geometry/tree.h"

enum { MAX_SPAN_PIECES = 96, PARALLEL_STRANDS = 1024 };

typedef struct {
    const Strands *strands;
    const Transform *transform;
    Transform turn_normals;
    double scale; // of radii
    Pieces *result;
} Cutter;

// What decides how finely a curve's spans are cut.
typedef struct {
    const Curve *curve;
    uint32_t index, spans;
    double length, width;
    bool has_uneven_radii;
} Strand;

typedef struct {
    Vec3 position, tangent;
    double u, in_spans, radius;
} Joint;

static void store_vector(Vec3 v, float to[3]) { to[0] = (float)v.x, to[1] = (float)v.y, to[2] = (float)v.z; }

static void store_direction(Vec3 v, short to[3])
{
    v = vec_scale(v, DIRECTION_UNIT);
    to[0] = (short)lrint(v.x), to[1] = (short)lrint(v.y), to[2] = (short)lrint(v.z);
}

// Of its controls, which is no less than its own.
static double span_length(const Span *span)
{
    const Vec3 *c = span->controls;
    return vec_length(vec_sub(c[1], c[0])) + vec_length(vec_sub(c[2], c[1])) + vec_length(vec_sub(c[3], c[2]));
}

static Strand measure_strand(const Cutter *cutter, uint32_t index)
{
    const Curve *curve = cutter->strands->curves.items + index;
    const Float4 *vertices = cutter->strands->vertices.items + curve->first_vertex;
    Strand strand = {.curve = curve, .index = index, .spans = span_count(cutter->strands, curve->vertex_count)};
    for (uint32_t k = 0; k < strand.spans; ++k) {
        Span span = curve_span(cutter->strands, curve, k, cutter->transform);
        strand.length += span_length(&span);
    }
    for (uint32_t k = 0; k < curve->vertex_count; ++k) {
        strand.width = most(strand.width, 2 * cutter->scale * vertices[k].w);
        if (k >= 2)
            strand.has_uneven_radii |=
                fabsf(vertices[k - 2].w - 2 * vertices[k - 1].w + vertices[k].w) > 0.01F * vertices[k - 1].w;
    }
    return strand;
}

// The first of the two among `count` evenly spread values that `u` lies between, and in `share` how far.
static uint32_t interval_at(double u, uint32_t count, double *share)
{
    double position = u * (count - 1), first = least(floor(position), count - 2);
    *share = position - first;
    return (uint32_t)first;
}

// It turns at an even pace from one given normal to the next.
static Vec3 normal_at(const Cutter *cutter, const Curve *curve, double u)
{
    double share = 0;
    const Float4 *pair =
        cutter->strands->normals.items + curve->first_normal + interval_at(u, curve->normal_count, &share);
    Vec3 a = vec_load(&pair[0].x), b = vec_load(&pair[1].x);
    double angle = acos(clamp(vec_dot(a, b), -1, 1));
    Vec3 normal =
        sin(angle) < 1e-3 ? a : vec_add(vec_scale(a, sin((1 - share) * angle)), vec_scale(b, sin(share * angle)));
    return vec_unit(transform_vector(&cutter->turn_normals, normal));
}

static uint32_t count_pieces(const Cutter *cutter, const Strand *strand, uint32_t index, const Span *span)
{
    const Vec3 *c = span->controls;
    double length = span_length(span);
    if (!(length > 0 && strand->width > 0))
        return 0;
    // The chords of n even steps stray at most 0.75 * bend / n^2 from a cubic.
    double bend = most(vec_length(vec_sub(vec_add(c[0], c[2]), vec_scale(c[1], 2))),
                       vec_length(vec_sub(vec_add(c[1], c[3]), vec_scale(c[2], 2))));
    double tolerance = clamp(strand->width / 4, length / 2000, strand->length / 1000);
    // Even a straight hair is cut, because the box around a long slanted piece is nearly empty.
    double longest = most(8 * strand->width, strand->length / 8);
    double count = most(sqrt(0.75 * bend / tolerance), length / longest);
    if (cutter->strands->form == STRAND_RIBBON) {
        Vec3 from = normal_at(cutter, strand->curve, (double)index / strand->spans),
             to = normal_at(cutter, strand->curve, (index + 1.0) / strand->spans);
        count = most(count, acos(clamp(vec_dot(from, to), -1, 1)) / radians(4));
    }
    size_t step = strand->has_uneven_radii ? span_degree(cutter->strands) : 1;
    return (uint32_t)round_up((size_t)clamp(ceil(count - 1e-6), 1, MAX_SPAN_PIECES), step);
}

static Vec3 weigh(const Span *span, double a, double b, double c, double d)
{
    const Vec3 *p = span->controls;
    return vec_add(vec_add(vec_scale(p[0], a), vec_scale(p[1], b)), vec_add(vec_scale(p[2], c), vec_scale(p[3], d)));
}

static Vec3 tangent_at(const Span *span, double t)
{
    const Vec3 *c = span->controls;
    // Just inside the span, since a doubled control leaves no tangent at its end.
    t = clamp(t, 1e-6, 1 - 1e-6);
    Vec3 sum = vec_add(vec_scale(vec_sub(c[1], c[0]), (1 - t) * (1 - t)), vec_scale(vec_sub(c[3], c[2]), t * t));
    return vec_unit(vec_add(sum, vec_scale(vec_sub(c[2], c[1]), 2 * t * (1 - t))));
}

static Joint joint_at(const Cutter *cutter, const Strand *strand, uint32_t index, const Span *span, double t)
{
    double u = (index + t) / strand->spans, s = 1 - t, share = 0;
    const Float4 *pair = cutter->strands->vertices.items + strand->curve->first_vertex +
                         interval_at(u, strand->curve->vertex_count, &share);
    return (Joint){weigh(span, s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t), tangent_at(span, t), u, index + t,
                   cutter->scale * (pair[0].w * (1 - share) + pair[1].w * share)};
}

static void store_end(const Cutter *cutter, const Strand *strand, const Joint *joint, size_t position, int end)
{
    Piece *piece = cutter->result->pieces + position;
    store_vector(joint->position, piece->ends[end]);
    store_direction(joint->tangent, piece->details.directions[end]);
    piece->details.radii[end] = (float)joint->radius;
    piece->details.u[end] = (float)(cutter->strands->repeats_u ? joint->in_spans : joint->u);
    piece->details.strand = strand->index;
    if (cutter->result->ribbons) {
        Vec3 side = vec_unit(vec_cross(joint->tangent, normal_at(cutter, strand->curve, joint->u)));
        store_vector(vec_scale(side, joint->radius), cutter->result->ribbons[position].sides[end]);
    }
}

// Returns its number of pieces. They are written from `first` on, once there is room for them.
static size_t cut_curve(const Cutter *cutter, uint32_t index, size_t first)
{
    Strand strand = measure_strand(cutter, index);
    size_t next = first;
    Joint last = {0};
    for (uint32_t k = 0; k < strand.spans; ++k) {
        Span span = curve_span(cutter->strands, strand.curve, k, cutter->transform);
        uint32_t count = count_pieces(cutter, &strand, k, &span);
        for (uint32_t step = 0; cutter->result->pieces && count && step <= count; ++step) {
            Joint joint = joint_at(cutter, &strand, k, &span, (double)step / count);
            if (step < count)
                store_end(cutter, &strand, &joint, next + step, 0);
            if (step > 0)
                store_end(cutter, &strand, &joint, next + step - 1, 1);
            else if (next > first && cutter->strands->basis == CURVE_LINEAR)
                store_direction(last.tangent, cutter->result->pieces[next].details.directions[0]);
            last = joint;
        }
        next += count;
    }
    return next - first;
}

static size_t cut_point(const Cutter *cutter, uint32_t index, size_t position)
{
    const Strands *strands = cutter->strands;
    float radius = (float)(cutter->scale * strands->vertices.items[index].w);
    if (radius > 0 && cutter->result->pieces) {
        Piece *piece = cutter->result->pieces + position;
        piece->details = (StrandPiece){.radii = {radius, radius}, .strand = index};
        for (int end = 0; end < 2; ++end)
            store_vector(transform_point(cutter->transform, vec_load(&strands->vertices.items[index].x)),
                         piece->ends[end]);
        if (strands->form == STRAND_DISK)
            store_direction(
                vec_unit(transform_vector(&cutter->turn_normals, vec_load(&strands->normals.items[index].x))),
                piece->details.directions[0]);
    }
    return radius > 0;
}

static bool allocate_pieces(const Strands *strands, Pieces *pieces, Error *error)
{
    if (pieces->count > (size_t)MAX_PRIMITIVES * 4)
        return FAIL(error, STATUS_NO_MEMORY, "a shape's curves need %zu straight pieces, and the limit is %zu",
                    pieces->count, (size_t)MAX_PRIMITIVES * 4);
    pieces->pieces = ALLOCATE(Piece, pieces->count, error);
    pieces->ribbons = strands->form == STRAND_RIBBON ? ALLOCATE(RibbonSides, pieces->count, error) : NULL;
    return error->status == STATUS_OK;
}

bool cut_strands(const Strands *strands, const Transform *transform, Pieces *pieces, Error *error)
{
    *pieces = (Pieces){0};
    Cutter cutter = {strands, transform, normal_transform(transform), radius_scale(transform), pieces};
    size_t (*cut)(const Cutter *, uint32_t, size_t) = are_points(strands) ? cut_point : cut_curve;
    size_t count = strand_count(strands), *firsts = ALLOCATE(size_t, count + 1, error);
    if (!firsts)
        return false;
#pragma omp parallel for if (count > PARALLEL_STRANDS)
    for (size_t i = 0; i < count; ++i)
        firsts[i + 1] = cut(&cutter, (uint32_t)i, 0);
    for (size_t i = 0; i < count; ++i)
        firsts[i + 1] += firsts[i];
    pieces->count = firsts[count];
    bool has_room = allocate_pieces(strands, pieces, error);
    if (has_room) {
#pragma omp parallel for if (count > PARALLEL_STRANDS)
        for (size_t i = 0; i < count; ++i)
            cut(&cutter, (uint32_t)i, firsts[i]);
    }
    free(firsts);
    return has_room && group_pieces(pieces, error);
}

void free_pieces(Pieces *pieces)
{
    free(pieces->pieces);
    free(pieces->ribbons);
    free(pieces->order);
    *pieces = (Pieces){0};
}

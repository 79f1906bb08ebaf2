// The shapes that only pbrt-v3 has, and its cut-outs.
#include "formats/pbrt/legacy.h"

#include <float.h>
#include <string.h>

// The surface is exact with any counts. These keep u and v within a thousandth of pbrt's.
enum { ARCS = 12, PARABOLA_PIECES = 16 };

// A curve of Bezier pieces, which is swept around z.
typedef struct {
    uint32_t degree, pieces;
    Vec3 points[2 * PARABOLA_PIECES + 1];
    double breaks[PARABOLA_PIECES + 1]; // in v
} Profile;

static Profile straight_profile(Vec3 start, Vec3 end) { return (Profile){1, 1, {start, end}, {0, 1}}; }

static Profile cone_profile(Parameters *parameters)
{
    return straight_profile((Vec3){get_any_float(parameters, "radius", 1), 0, 0},
                            (Vec3){0, 0, get_any_float(parameters, "height", 1)});
}

static Profile hyperboloid_profile(Parameters *parameters)
{
    Vec3 first = get_triple(parameters, "p1", vec_splat(0)), second = get_triple(parameters, "p2", vec_splat(1));
    return second.z == 0 ? straight_profile(second, first) : straight_profile(first, second);
}

// It has its radius at zmax. A piece's middle point is where the tangents at its ends meet.
static Profile paraboloid_profile(Parameters *parameters)
{
    double radius = get_float(parameters, "radius", 1, 0, FLT_MAX);
    double a = get_any_float(parameters, "zmin", 0), b = get_any_float(parameters, "zmax", 1);
    double low = least(a, b), high = most(a, b);
    if (high <= 0 || low == high)
        return straight_profile(vec_splat(0), vec_splat(0));
    Profile profile = {.degree = 2, .pieces = PARABOLA_PIECES};
    double first = sqrt(most(low, 0) / high), step = (1 - first) / PARABOLA_PIECES;
    for (size_t k = 0; k <= PARABOLA_PIECES; ++k) {
        double r = first + step * (double)k;
        profile.points[2 * k] = (Vec3){radius * r, 0, high * r * r};
        profile.breaks[k] = (high * r * r - low) / (high - low);
        if (k)
            profile.points[2 * k - 1] = (Vec3){radius * (r - step / 2), 0, high * r * (r - step)};
    }
    return profile;
}

// Of Bezier pieces.
static void set_knots(Nurbs *nurbs, int axis, uint32_t degree, uint32_t pieces, const double *breaks, Error *error)
{
    nurbs->orders[axis] = degree + 1;
    nurbs->counts[axis] = degree * pieces + 1;
    uint32_t count = nurbs->counts[axis] + nurbs->orders[axis];
    float *knots = nurbs->knots[axis] = ALLOCATE(float, count, error);
    for (uint32_t k = 0; knots && k < count; ++k)
        knots[k] = (float)breaks[k ? smaller((k - 1) / degree, pieces) : 0];
    nurbs->ranges[axis][0] = (float)breaks[0];
    nurbs->ranges[axis][1] = (float)breaks[pieces];
}

static void sweep(const Profile *profile, double angle, Shape *shape, Error *error)
{
    Nurbs *nurbs = &shape->curved.nurbs;
    double breaks[ARCS + 1];
    for (int k = 0; k <= ARCS; ++k)
        breaks[k] = (double)k / ARCS;
    set_knots(nurbs, 0, 2, ARCS, breaks, error);
    set_knots(nurbs, 1, profile->degree, profile->pieces, profile->breaks, error);
    size_t count = (size_t)nurbs->counts[0] * nurbs->counts[1];
    shape->curved.form = FORM_NURBS;
    shape->mesh =
        (Mesh){.positions = ALLOCATE(float, 3 * count, error), .vertex_count = (uint32_t)count, .face_count = 1};
    nurbs->weights = ALLOCATE(float, count, error);
    for (size_t i = 0; shape->mesh.positions && nurbs->weights && i < count; ++i) {
        size_t column = i % nurbs->counts[0];
        double weight = column % 2 ? cos(radians(angle) / (2 * ARCS)) : 1;
        Transform turn = compose(scaling((Vec3){1 / weight, 1 / weight, 1}),
                                 rotation(fmod(angle * (double)column / (2 * ARCS), 360), (Vec3){0, 0, 1}));
        vec_store(shape->mesh.positions + 3 * i, transform_point(&turn, profile->points[i / nurbs->counts[0]]));
        nurbs->weights[i] = (float)weight;
    }
}

bool get_swept_shape(Parser *parser, Shape *shape)
{
    Parameters *parameters = &parser->parameters;
    Profile profile = type_is(parser, "cone")         ? cone_profile(parameters)
                      : type_is(parser, "paraboloid") ? paraboloid_profile(parameters)
                                                      : hyperboloid_profile(parameters);
    double angle = clamp(get_any_float(parameters, "phimax", 360), 0, 360);
    Vec3 start = profile.points[0], end = profile.points[(size_t)profile.degree * profile.pieces];
    double reach = most(hypot(start.x, start.y), hypot(end.x, end.y));
    if (angle == 0 || reach == 0 || vec_length(vec_sub(end, start)) == 0 ||
        (float)profile.breaks[0] == (float)profile.breaks[profile.pieces])
        return false;
    if (reach > FLT_MAX / 2)
        PARSE_ERROR(parser, "this %s is too large for a float", parser->type);
    sweep(&profile, angle, shape, parser->error);
    return true;
}

void get_height_field(Parser *parser, Mesh *mesh)
{
    Parameters *parameters = &parser->parameters;
    if (!has_parameter(parameters, "nu") || !has_parameter(parameters, "nv") || !has_parameter(parameters, "Pz"))
        PARSE_ERROR(parser, "Shape \"heightfield\" needs \"integer nu\", \"integer nv\" and \"float Pz\"");
    uint32_t columns = get_integer(parameters, "nu", 2, 2, MAX_MESH_ELEMENTS / 4);
    uint32_t rows = get_integer(parameters, "nv", 2, 2, MAX_MESH_ELEMENTS / 2 / columns), count = columns * rows;
    const Parameter *heights = find_counted(parameters, "Pz", ANY_NUMBER, count);
    if (!heights || parser_failed(parser))
        return;
    uint32_t faces = 2 * (columns - 1) * (rows - 1);
    *mesh = (Mesh){.positions = ALLOCATE(float, 3 * (size_t)count, parser->error),
                   .uvs = ALLOCATE(float, 2 * (size_t)count, parser->error),
                   .indices = ALLOCATE(uint32_t, 3 * (size_t)faces, parser->error),
                   .vertex_count = count,
                   .face_size = 3};
    for (uint32_t at = 0; mesh->positions && mesh->uvs && mesh->indices && at < count; ++at) {
        uint32_t x = at % columns, y = at / columns, above = at + columns;
        float *position = mesh->positions + 3 * (size_t)at;
        vec_store(position, (Vec3){x / (columns - 1.0), y / (rows - 1.0), heights->numbers[at]});
        memcpy(mesh->uvs + 2 * (size_t)at, position, sizeof(float[2]));
        if (x + 1 == columns || y + 1 == rows)
            continue;
        memcpy(mesh->indices + 3 * (size_t)mesh->face_count, (uint32_t[]){at, at + 1, above + 1, at, above + 1, above},
               sizeof(uint32_t[6]));
        mesh->face_count += 2;
    }
}

// Only an alpha of exactly 0 cuts anything out.
void get_legacy_alpha(Parser *parser, Shape *shape)
{
    Input shadow = get_scalar_input(parser, "shadowalpha", scalar_input(1));
    if (input_is_zero(shadow))
        shape->visible_to &= ~(uint32_t)RAY_SHADOW;
    if (shadow.texture && shadow.texture != shape->alpha.texture)
        PARSE_WARNING(parser,
                      "a shadowalpha texture that is not also the alpha is not supported: shadows follow alpha");
    if (parser->is_v3)
        shape->alpha = shape->alpha.texture ? add_step(parser, TEXTURE_NONZERO, shape->alpha, scalar_input(0))
                                            : scalar_input(shape->alpha.r != 0);
}

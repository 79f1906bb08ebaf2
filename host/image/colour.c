#include "image/colour.h"

#include "base/memory.h"

#include <string.h>
#include <strings.h>

const ColourSpace SRGB = {{{0.64F, 0.33F}, {0.3F, 0.6F}, {0.15F, 0.06F}, {0.3127F, 0.329F}}};

const ColourSpace *named_colour_space(const char *name)
{
    static const ColourSpace p3 = {{{0.68F, 0.32F}, {0.265F, 0.69F}, {0.15F, 0.06F}, {0.3127F, 0.329F}}};
    static const ColourSpace rec2020 = {{{0.708F, 0.292F}, {0.17F, 0.797F}, {0.131F, 0.046F}, {0.3127F, 0.329F}}};
    static const ColourSpace aces = {{{0.7347F, 0.2653F}, {0, 1}, {0.0001F, -0.077F}, {0.32168F, 0.33767F}}};
    static const struct {
        const char *name;
        const ColourSpace *space;
    } spaces[] = {{"srgb", &SRGB}, {"dci-p3", &p3}, {"rec2020", &rec2020}, {"aces2065-1", &aces}};
    for (size_t i = 0; i < COUNT_OF(spaces); ++i)
        if (strcasecmp(name, spaces[i].name) == 0)
            return spaces[i].space;
    return NULL;
}

static Vec3 chromaticity(const float xy[2]) { return (Vec3){xy[0], xy[1], 1.0 - xy[0] - xy[1]}; }

static Vec3 white_xyz(const float xy[2]) { return vec_scale(chromaticity(xy), 1.0 / xy[1]); }

static Transform inverse_of(Transform t)
{
    Transform inverse = {0};
    invert(&t, &inverse);
    return inverse;
}

Transform rgb_to_xyz(const ColourSpace *space)
{
    Transform primaries = transform_from_columns(chromaticity(space->xy[0]), chromaticity(space->xy[1]),
                                                 chromaticity(space->xy[2]), vec_splat(0));
    Transform inverse = inverse_of(primaries);
    return compose(primaries, scaling(transform_vector(&inverse, white_xyz(space->xy[3]))));
}

Transform xyz_to_rgb(const ColourSpace *space) { return inverse_of(rgb_to_xyz(space)); }

bool colour_space_is_valid(const ColourSpace *space)
{
    Transform to_xyz = rgb_to_xyz(space), back;
    return invert(&to_xyz, &back);
}

// Bradford's transform, on XYZ.
static Transform adaptation(const float from[2], const float to[2])
{
    const Transform cones = {
        {{0.8951, 0.2664, -0.1614, 0}, {-0.7502, 1.7135, 0.0367, 0}, {0.0389, -0.0685, 1.0296, 0}}};
    Vec3 a = transform_vector(&cones, white_xyz(from)), b = transform_vector(&cones, white_xyz(to));
    return compose(inverse_of(cones), compose(scaling((Vec3){b.x / a.x, b.y / a.y, b.z / a.z}), cones));
}

Transform colour_conversion(const ColourSpace *from, const ColourSpace *to, bool adapted)
{
    bool is_same = true;
    for (int k = 0; k < 8; ++k)
        is_same &= fabsf(from->xy[k / 2][k % 2] - to->xy[k / 2][k % 2]) < 1e-3F;
    if (is_same)
        return identity_transform();
    Transform to_xyz = rgb_to_xyz(from);
    return compose(xyz_to_rgb(to), adapted ? compose(adaptation(from->xy[3], to->xy[3]), to_xyz) : to_xyz);
}

Transform white_balance(const ColourSpace *space, const float white[2])
{
    return compose(xyz_to_rgb(space), compose(adaptation(white, space->xy[3]), rgb_to_xyz(space)));
}

double decode_value(double encoded, float encoding)
{
    if (encoding != ENCODING_SRGB)
        return pow(encoded, encoding);
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

double encode_value(double linear, float encoding)
{
    if (encoding != ENCODING_SRGB)
        return pow(linear, 1.0 / encoding);
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

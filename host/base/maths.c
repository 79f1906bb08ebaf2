#include "base/maths.h"

Transform identity_transform(void) { return scaling(vec_splat(1)); }

Transform transform_from_columns(Vec3 x, Vec3 y, Vec3 z, Vec3 origin)
{
    return (Transform){{{x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}}};
}

Transform translation(Vec3 offset)
{
    return (Transform){{{1, 0, 0, offset.x}, {0, 1, 0, offset.y}, {0, 0, 1, offset.z}}};
}

Transform scaling(Vec3 factors)
{
    return (Transform){{{factors.x, 0, 0, 0}, {0, factors.y, 0, 0}, {0, 0, factors.z, 0}}};
}

Transform rotation(double degrees, Vec3 unit_axis)
{
    double sine = sin(radians(degrees)), cosine = cos(radians(degrees));
    Vec3 columns[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int k = 0; k < 3; ++k) {
        Vec3 along = vec_scale(unit_axis, vec_dot(unit_axis, columns[k]));
        Vec3 turned =
            vec_add(vec_scale(vec_sub(columns[k], along), cosine), vec_scale(vec_cross(unit_axis, columns[k]), sine));
        columns[k] = vec_add(along, turned);
    }
    return transform_from_columns(columns[0], columns[1], columns[2], vec_splat(0));
}

Transform compose(Transform outer, Transform inner)
{
    Transform product;
    for (int row = 0; row < 3; ++row) {
        const double *left = outer.m[row];
        for (int column = 0; column < 4; ++column)
            product.m[row][column] =
                left[0] * inner.m[0][column] + left[1] * inner.m[1][column] + left[2] * inner.m[2][column];
        product.m[row][3] += left[3];
    }
    return product;
}

double determinant(const Transform *t)
{
    return vec_dot(transform_row(t, 0), vec_cross(transform_row(t, 1), transform_row(t, 2)));
}

// The inverse of the linear part, times its determinant.
static Transform adjugate(const Transform *t)
{
    Vec3 a = transform_row(t, 0), b = transform_row(t, 1), c = transform_row(t, 2);
    return transform_from_columns(vec_cross(b, c), vec_cross(c, a), vec_cross(a, b), vec_splat(0));
}

bool invert(const Transform *t, Transform *inverse)
{
    double volume = determinant(t);
    double box =
        vec_length(transform_column(t, 0)) * vec_length(transform_column(t, 1)) * vec_length(transform_column(t, 2));
    if (!(fabs(volume) > 1e-12 * box))
        return false;
    Transform linear = compose(scaling(vec_splat(1 / volume)), adjugate(t));
    *inverse = compose(linear, translation(vec_scale(transform_column(t, 3), -1)));
    return true;
}

Transform normal_transform(const Transform *t)
{
    Transform a = compose(scaling(vec_splat(determinant(t) < 0 ? -1 : 1)), adjugate(t));
    return transform_from_columns(transform_row(&a, 0), transform_row(&a, 1), transform_row(&a, 2), vec_splat(0));
}

double uniform_scale(const Transform *t)
{
    double squared = vec_dot(transform_row(t, 0), transform_row(t, 0));
    for (int i = 0; i < 3; ++i)
        for (int j = i; j < 3; ++j)
            if (fabs(vec_dot(transform_row(t, i), transform_row(t, j)) - (i == j ? squared : 0)) > 1e-6 * squared)
                return 0;
    return sqrt(squared);
}

Bounds transform_bounds(const Transform *t, Bounds bounds)
{
    Bounds result = empty_bounds();
    for (int k = 0; k < 8 && !bounds_are_empty(bounds); ++k) {
        Vec3 corner = {k & 1 ? bounds.upper.x : bounds.lower.x, k & 2 ? bounds.upper.y : bounds.lower.y,
                       k & 4 ? bounds.upper.z : bounds.lower.z};
        result = bounds_with(result, transform_point(t, corner));
    }
    return result;
}

Affine to_affine(Transform t)
{
    Affine affine;
    for (int row = 0; row < 3; ++row)
        affine.rows[row] = vec_float4(transform_row(&t, row), t.m[row][3]);
    return affine;
}

Transform without_scale(const Transform *t)
{
    Vec3 z = vec_unit(transform_column(t, 2)), y = vec_unit(vec_cross(z, transform_column(t, 0))), x = vec_cross(y, z);
    return transform_from_columns(x, vec_scale(y, determinant(t) < 0 ? -1 : 1), z, vec_splat(0));
}

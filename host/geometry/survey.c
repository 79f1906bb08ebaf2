#include "geometry/survey.h"

static size_t patch_points(uint32_t steps) { return (size_t)(steps + 1) * (steps + 1); }

uint32_t survey_steps(const PatchSet *set, double wanted)
{
    return (uint32_t)most(sqrt(wanted / (double)larger(set->count, 1)), 1);
}

size_t survey_size(const PatchSet *set, uint32_t steps) { return set->count * patch_points(steps); }

Site survey_site(uint32_t steps, size_t index)
{
    uint32_t within = (uint32_t)(index % patch_points(steps));
    return (Site){(uint32_t)(index / patch_points(steps)),
                  {site_between(0, PATCH_SPAN, within % (steps + 1), steps),
                   site_between(0, PATCH_SPAN, within / (steps + 1), steps)}};
}

Vec3 surveyed_offset(const Survey *survey, Site site)
{
    if (!survey->offsets)
        return vec_splat(0);
    size_t cell[2];
    double shares[2][2];
    for (int axis = 0; axis < 2; ++axis) {
        double along = site.at[axis] * (survey->steps / (double)PATCH_SPAN);
        cell[axis] = smaller((uint32_t)along, survey->steps - 1);
        shares[axis][1] = along - (double)cell[axis];
        shares[axis][0] = 1 - shares[axis][1];
    }
    const Float4 *first =
        survey->offsets + site.patch * patch_points(survey->steps) + cell[1] * (survey->steps + 1) + cell[0];
    Vec3 sum = {0};
    for (size_t k = 0; k < 4; ++k)
        sum = vec_add(
            sum, vec_scale(vec_xyz(first[k / 2 * (survey->steps + 1) + k % 2]), shares[0][k % 2] * shares[1][k / 2]));
    return sum;
}

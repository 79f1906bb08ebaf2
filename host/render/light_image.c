#include "render/light_image.h"

enum { MAX_DISTRIBUTION_SIDE = 2048 };

// Bounces find an even sky well enough, so light samples go where the map is above its mean: this share of
// the mean is taken off. After Karlik and others, "MIS Compensation".
static const double COMPENSATION = 0.9;

void projection_size(const Scene *scene, const SceneLight *light, double half_size[2])
{
    const Image *image =
        light->image ? scene->images.items[light->image - 1].levels : &(Image){.width = 1, .height = 1};
    double per_texel = tan(radians(light->outer_angle) / 2) / least(image->width, image->height);
    half_size[0] = per_texel * image->width;
    half_size[1] = per_texel * image->height;
}

// What a texel at (u, v) counts for, if the whole image were like it.
static double texel_worth(const Scene *scene, const SceneLight *light, bool is_square, double u, double v)
{
    if (!light)
        return 1;
    if (light->kind == LIGHT_GONIOMETRIC)
        return 4 * M_PI;
    if (light->kind == LIGHT_PROJECTION) {
        double half[2];
        projection_size(scene, light, half);
        return 4 * half[0] * half[1] / pow(vec_length((Vec3){half[0] * (2 * u - 1), half[1] * (2 * v - 1), 1}), 3);
    }
    // pbrt counts each texel at half its solid angle, and scenes are made to suit.
    double r = fabs(2 * u - 1) + fabs(2 * v - 1);
    return is_square ? 2 * M_PI * most(1 - r * r, 0) : M_PI * M_PI * sin(M_PI * v) * most(cos(M_PI * v), 0);
}

double image_light_amount(Packer *packer, uint32_t image, const SceneLight *light)
{
    const SceneImage *source = packer->scene->images.items + image - 1;
    const Image *texels = source->levels;
    Transform to_xyz = rgb_to_xyz(&texels->space);
    Vec3 weights = source->role == IMAGE_DATA ? vec_splat(1.0 / 3) : transform_row(&to_xyz, 1);
    float *row = ALLOCATE(float, 4 * (size_t)texels->width, packer->error);
    double sum = 0;
    for (uint32_t y = 0; row && y < texels->height; ++y) {
        read_rgb_row(texels, y, row);
        for (size_t x = 0; x < texels->width; ++x)
            sum += most(vec_dot(weights, vec_load(row + 3 * x)), 0) *
                   texel_worth(packer->scene, light, texels->width == texels->height && !(light && light->is_legacy),
                               ((double)x + 0.5) / texels->width, (y + 0.5) / texels->height);
    }
    free(row);
    return sum / texels->width / texels->height;
}

typedef struct {
    size_t width, height;
    float *cells;
    bool is_equal_area;
} Grid;

static bool average_into_cells(const Image *image, Grid *grid, Error *error)
{
    float *row = ALLOCATE(float, 4 * (size_t)image->width, error);
    double share = (double)(grid->width * grid->height) / image->width / image->height;
    for (uint32_t y = 0; row && y < image->height; ++y) {
        read_rgb_row(image, y, row);
        float *cells = grid->cells + y * grid->height / image->height * grid->width;
        for (size_t x = 0; x < image->width; ++x)
            cells[x * grid->width / image->width] +=
                (float)(share * vec_mean(vec_max(vec_load(row + 3 * x), vec_splat(0))));
    }
    free(row);
    return row != NULL;
}

// Smooth lookups spread an eighth of each texel into each neighbour. The line's ends wrap around or not.
static void spread(float *line, size_t count, size_t stride, bool wraps)
{
    float before = line[wraps ? (count - 1) * stride : 0], beyond = line[wraps ? 0 : (count - 1) * stride];
    for (size_t i = 0; i < count; ++i) {
        float own = line[i * stride];
        line[i * stride] = 0.75F * own + 0.125F * (before + (i + 1 < count ? line[(i + 1) * stride] : beyond));
        before = own;
    }
}

static double cell_solid_angle(const Grid *grid, size_t y)
{
    double stretch =
        grid->is_equal_area ? 4 * M_PI : 2 * M_PI * M_PI * sin(M_PI * ((double)y + 0.5) / (double)grid->height);
    return stretch / (double)(grid->width * grid->height);
}

static void weigh_cells(Grid *grid)
{
    for (size_t y = 0; y < grid->height && !grid->is_equal_area; ++y)
        spread(grid->cells + y * grid->width, grid->width, 1, true);
    for (size_t x = 0; x < grid->width && !grid->is_equal_area; ++x)
        spread(grid->cells + x, grid->height, grid->width, false);
    double mean = 0;
    for (size_t y = 0; y < grid->height; ++y) {
        double share = cell_solid_angle(grid, y) / (4 * M_PI);
        for (size_t x = 0; x < grid->width; ++x)
            mean += grid->cells[y * grid->width + x] * share;
    }
    for (size_t y = 0; y < grid->height; ++y) {
        double solid_angle = cell_solid_angle(grid, y);
        for (float *cell = grid->cells + y * grid->width; cell < grid->cells + (y + 1) * grid->width; ++cell)
            *cell = (float)((*cell - COMPENSATION * least(*cell, mean)) * solid_angle);
    }
}

// Returns the sum of the weights.
static double write_distribution(const float *weights, size_t count, float *cdf, uint16_t *guide)
{
    double total = 0, sum = 0;
    for (size_t i = 0; i < count; ++i)
        total += weights[i];
    for (size_t i = 0; i < count; ++i) {
        sum += total > 0 ? weights[i] : 1;
        cdf[i + 1] = (float)(sum / (total > 0 ? total : (double)count));
    }
    for (size_t bucket = 0, cell = 0; bucket < count; ++bucket) {
        while (cell + 1 < count && cdf[cell + 1] <= (double)bucket / (double)count)
            ++cell;
        guide[bucket] = (uint16_t)cell;
    }
    return total;
}

static Distribution allocate_distribution(Packer *packer, size_t count, size_t rows)
{
    Address cdf = heap_allocate(packer->heap, rows * (count + 1) * sizeof(float), HEAP_UNIT, packer->error);
    return (Distribution){cdf, heap_allocate(packer->heap, rows * count * sizeof(uint16_t), HEAP_UNIT, packer->error),
                          (u32)count};
}

double pack_map_distribution(Packer *packer, const SceneLight *light, FarLight *far)
{
    const Image *texels = packer->scene->images.items[light->image - 1].levels;
    size_t shrink = (texels->width + MAX_DISTRIBUTION_SIDE - 1) / MAX_DISTRIBUTION_SIDE;
    Grid grid = {larger(texels->width / shrink, 1), larger(texels->height / shrink, 1), NULL,
                 texels->width == texels->height && !light->is_legacy};
    grid.cells = ALLOCATE(float, (grid.width + 1) * grid.height, packer->error);
    far->is_equal_area = grid.is_equal_area;
    far->rows = allocate_distribution(packer, grid.height, 1);
    far->columns = allocate_distribution(packer, grid.width, grid.height);
    double total = 0;
    if (grid.cells && !packer_failed(packer) && average_into_cells(texels, &grid, packer->error)) {
        weigh_cells(&grid);
        float *row_sums = grid.cells + grid.width * grid.height, *cdf = heap_at(packer->heap, far->columns.cdf);
        uint16_t *guide = heap_at(packer->heap, far->columns.guide);
        for (size_t y = 0; y < grid.height; ++y)
            row_sums[y] = (float)write_distribution(grid.cells + y * grid.width, grid.width, cdf + y * (grid.width + 1),
                                                    guide + y * grid.width);
        total = write_distribution(row_sums, grid.height, heap_at(packer->heap, far->rows.cdf),
                                   heap_at(packer->heap, far->rows.guide));
    }
    free(grid.cells);
    return total;
}

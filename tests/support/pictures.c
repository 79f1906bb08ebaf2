#include "support/pictures.h"

#include "api/internal.h"

#include <string.h>

TesseraOptions test_options(int64_t samples)
{
    TesseraOptions options = tessera_default_options();
    options.width = options.height = 32;
    options.samples = samples;
    options.filter = TESSERA_BOX;
    options.strict = true;
    return options;
}

Shot take_shot(TesseraPicture *picture)
{
    Shot shot = {.stats = tessera_picture_stats(picture)};
    const float *values = tessera_picture_channel(picture, "R", &shot.stride);
    shot.pixels = (size_t)shot.stats.width * shot.stats.height;
    shot.values =
        memcpy(SCRATCH(float, (shot.pixels + 1) * shot.stride), values, shot.pixels * shot.stride * sizeof *values);
    shot.names = SCRATCH(const char *, shot.stride);
    for (size_t k = 0; k < shot.stride; ++k)
        shot.names[k] = text("%s", picture->picture.channels[k].name);
    tessera_free_picture(picture);
    for (size_t i = 0; i < shot.pixels * shot.stride; ++i)
        assert_true(isfinite(shot.values[i]));
    return shot;
}

Shot shoot_file(const char *path, TesseraOptions options)
{
    TesseraError error;
    TesseraScene *scene = NULL;
    TesseraPicture *picture = NULL;
    if (tessera_load_scene(path, &options, &scene, &error) != TESSERA_OK ||
        tessera_render(scene, &options, &picture, &error) != TESSERA_OK ||
        (options.sample_file && tessera_save_samples(picture, &error) != TESSERA_OK))
        fail_msg("%s", error.message);
    tessera_free_scene(scene);
    return take_shot(picture);
}

Shot shoot_with(const char *scene, TesseraOptions options)
{
    return shoot_file(save_text("scene.pbrt", scene), options);
}

Shot shoot(const char *scene, int64_t samples) { return shoot_with(scene, test_options(samples)); }

Vec3 colour_at(Shot shot, double x, double y)
{
    return vec_load(
        pixel_of(shot, (size_t)((x + 1) / 2 * shot.stats.width), (size_t)((1 - y) / 2 * shot.stats.height)));
}

Shot from_channel(Shot shot, const char *name)
{
    size_t position = 0;
    while (position < shot.stride && strcmp(shot.names[position], name) != 0)
        ++position;
    if (position == shot.stride)
        fail_msg("there is no channel %s", name);
    shot.values += position;
    return shot;
}

Vec3 mean_of(Shot shot)
{
    Vec3 sum = {0};
    for (size_t i = 0; i < shot.pixels; ++i)
        sum = vec_add(sum, vec_load(shot.values + i * shot.stride));
    return vec_scale(sum, 1 / (double)shot.pixels);
}

double difference(Shot a, Shot b, size_t block)
{
    assert_int_equal(a.pixels, b.pixels);
    double total = 0;
    for (size_t y = 0; y < a.stats.height; y += block) {
        for (size_t x = 0; x < a.stats.width; x += block) {
            Vec3 sum = {0};
            for (size_t k = 0; k < block * block; ++k)
                sum = vec_add(sum, vec_sub(vec_load(pixel_of(a, x + k % block, y + k / block)),
                                           vec_load(pixel_of(b, x + k % block, y + k / block))));
            total += (fabs(sum.x) + fabs(sum.y) + fabs(sum.z)) / 3;
        }
    }
    return total / (double)a.pixels / vec_mean(mean_of(b));
}

void check_cases(const Case *cases, size_t count, int samples, double tolerance)
{
    for (const Case *c = cases; c < cases + count; ++c) {
        Shot shot = shoot(c->scene, samples);
        assert_colour(c->x > 1 ? mean_of(shot) : colour_at(shot, c->x, c->y), c->colour.x, c->colour.y, c->colour.z,
                      tolerance, "%s", c->scene);
    }
}

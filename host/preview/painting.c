#include "preview/painting.h"

#include "image/raster.h"

#include <string.h>

// A pixel is marked if the clamps took more than this share of its light.
static const float MARKED_SHARE = 0.01F;

uint32_t find_layer(const Picture *picture, const char *name, uint32_t *first)
{
    size_t length = strlen(name);
    uint32_t count = length ? 0 : 3;
    *first = 0;
    for (uint32_t k = 0; length && k < picture->channel_count && count < 3; ++k) {
        const char *channel = picture->channels[k].name;
        if (strncmp(channel, name, length) == 0 && (!channel[length] || channel[length] == '.') && count++ == 0)
            *first = k;
    }
    return count;
}

typedef struct {
    uint32_t first, count;
    double offset, gain;
    bool is_heat;
} Mapping;

// Data that has no natural range is stretched over that of the picture.
static Mapping choose_mapping(const Picture *picture, const char *layer)
{
    Mapping mapping = {.gain = 1, .is_heat = strcmp(layer, "samples") == 0};
    if (!(mapping.count = find_layer(picture, layer, &mapping.first)))
        return (Mapping){.count = 3, .gain = 1};
    if (strcmp(layer, "normal") == 0) {
        mapping.offset = 1;
        mapping.gain = 0.5;
    }
    if (!mapping.is_heat && strcmp(layer, "Z") != 0 && strcmp(layer, "position") != 0 && strcmp(layer, "motion") != 0)
        return mapping;
    double low = mapping.count == 1 ? 0 : INFINITY, high = -INFINITY;
    for (size_t i = 0; i < (size_t)picture->width * picture->height; ++i) {
        for (uint32_t k = 0; k < mapping.count; ++k) {
            double value = picture->values[i * picture->channel_count + mapping.first + k];
            low = fabs(value) < 1e30 ? least(low, value) : low;
            high = fabs(value) < 1e30 ? most(high, value) : high;
        }
    }
    mapping.offset = high > low ? -low : 0;
    mapping.gain = high > low ? 1 / (high - low) : 1;
    return mapping;
}

static Vec3 mapped_colour(const Mapping *mapping, const float *pixel)
{
    const float *own = pixel + mapping->first;
    Vec3 value = {own[0], own[mapping->count > 1], mapping->count == 2 ? 0 : own[mapping->count - 1]};
    value = vec_scale(vec_add(value, vec_splat(mapping->offset)), mapping->gain);
    double t = value.x;
    return mapping->is_heat ? (Vec3){t * t, 2 * t * (1 - t), 0.3 * (1 - t) * (1 - t)} : value;
}

// `row` is a picture of one row, which `raster` reads. A pixel that has no sample gets no alpha.
static void paint_row(const Picture *picture, const Mapping *mapping, const float *clamp_map, uint32_t y, Picture *row,
                      const Raster *raster, uint8_t *bytes)
{

    size_t start = (size_t)y * picture->width;
    const float *pixel = picture->values + start * picture->channel_count;
    for (size_t x = 0; x < picture->width; ++x) {
        vec_store(row->values + 4 * x, mapped_colour(mapping, pixel + x * picture->channel_count));
        row->values[4 * x + 3] = 1;
    }
    row->y = picture->y + y;
    raster_row(raster, 0, bytes);
    for (size_t x = 0; x < picture->width; ++x) {
        const float *light = clamp_map ? clamp_map + 2 * (start + x) : NULL;
        if (light && light[1] > MARKED_SHARE * (light[0] + light[1]))
            memcpy(bytes + 4 * x, (const uint8_t[]){255, 0, 255}, 3);
        bytes[4 * x + 3] = isnan(pixel[x * picture->channel_count + 3]) ? 0 : UINT8_MAX;
    }
}

// The first of the screen's pixels whose centre lies in this one of the picture's, or after it.
static size_t first_covered(size_t position, uint32_t picture_side, uint32_t screen_side)
{
    return (2 * position * screen_side + picture_side - 1) / (2 * (size_t)picture_side);
}

static void spread_row(const Picture *picture, uint32_t y, const uint32_t *row, const Screen *screen)
{
    size_t top = first_covered(picture->y + y, picture->full_height, screen->height),
           bottom = first_covered((size_t)picture->y + y + 1, picture->full_height, screen->height),
           left = first_covered(picture->x, picture->full_width, screen->width);
    for (size_t x = 0; x < picture->width; ++x) {
        size_t right = first_covered(picture->x + x + 1, picture->full_width, screen->width);
        for (size_t line = top; ((const uint8_t *)(row + x))[3] && line < bottom; ++line)
            for (size_t column = left; column < right; ++column)
                screen->pixels[line * screen->width + column] = row[x];
        left = right;
    }
}

static bool size_screen(Screen *screen, uint32_t width, uint32_t height, Error *error)
{
    if (screen->width == width && screen->height == height)
        return true;
    uint32_t *pixels = ALLOCATE(uint32_t, (size_t)width * height, error);
    if (!pixels)
        return false;
    free(screen->pixels);
    *screen = (Screen){pixels, width, height};
    return true;
}

bool paint_screen(const Picture *picture, Look look, Screen *screen, Error *error)
{

    Mapping mapping = choose_mapping(picture, look.layer);
    bool is_light = picture->channels[mapping.first].is_colour && strcmp(look.layer, "albedo") != 0;
    Picture *row = ALLOCATE(Picture, 1, error);
    Raster *raster = ALLOCATE(Raster, 1, error);
    float *values = ALLOCATE(float, (size_t)4 * picture->width, error);
    uint32_t *painted = ALLOCATE(uint32_t, picture->width, error);
    bool done = row && raster && values && painted && size_screen(screen, look.width, look.height, error);
    if (done) {
        *row = (Picture){.x = picture->x,
                         .width = picture->width,
                         .height = 1,
                         .channel_count = 4,
                         .values = values,
                         .space = picture->channels[mapping.first].is_colour ? picture->space : SRGB,
                         .view = is_light ? look.view : (View){VIEW_SRGB, 0}};
        start_raster(row, true, 1, raster);
    }
    for (uint32_t y = 0; done && y < picture->height; ++y) {
        paint_row(picture, &mapping, look.clamp_map, y, row, raster, (uint8_t *)painted);
        spread_row(picture, y, painted, screen);
    }
    free(row);
    free(raster);
    free(values);
    free(painted);
    return done;
}

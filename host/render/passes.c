#include "render/passes.h"

#include "scene/mattes.h"

#include <stdio.h>
#include <string.h>

// `layer` is that of a pass with one layer, whose channels each take one of the `letters`.
static const struct {
    const char *name, *layer, *letters;
    uint32_t filter, fields;
} PASSES[PASS_EXPORT] = {
    [PASS_DEPTH] = {"depth", "Z", "Z", PASS_UNFILTERED, 1},
    [PASS_POSITION] = {"position", "position", "XYZ", PASS_UNFILTERED, 1},
    [PASS_UV] = {"uv", "uv", "UV", PASS_FILTERED, 1},
    [PASS_ALBEDO] = {"albedo", "albedo", "RGB", PASS_FILTERED, 1},
    [PASS_NORMAL] = {"normal", "normal", "XYZ", PASS_FILTERED, 1},
    [PASS_MOTION] = {"motion", "motion", "XY", PASS_UNFILTERED, 1},
    [PASS_AO] = {"ao", "ao", "Y", PASS_FILTERED, 1},
    [PASS_SAMPLES] = {"samples", "samples", "Y", PASS_UNFILTERED, 0},
    [PASS_LIGHT] = {"light", NULL, NULL, PASS_FILTERED, LEDGER_FIELDS},
    [PASS_LIGHT_GROUPS] = {"lightgroups", NULL, NULL, PASS_FILTERED, 0},
    [PASS_CRYPTOMATTE] = {"cryptomatte", NULL, NULL, PASS_FILTERED, 1},
    [PASS_INDIRECT] = {NULL, INDIRECT_LAYER, "RGB", PASS_FILTERED, 0},
    [PASS_GRIDS] = {NULL, GRIDS_LAYER, "RGB", PASS_FILTERED, 1},
};

const char *const SCATTER_NAMES[SCATTER_KINDS] = {"diffuse", "glossy", "transmission", "subsurface", "scatter"};

int pass_named(const char *name, size_t length)
{
    for (int kind = 0; kind < PASS_REMOVED; ++kind)
        if (strlen(PASSES[kind].name) == length && strncmp(name, PASSES[kind].name, length) == 0)
            return kind;
    return -1;
}

const char *pass_name(uint32_t kind) { return PASSES[kind].name; }

static void add_pass(FilmLayout *film, FilmPass pass, uint32_t fields)
{
    pass.field = film->slot_size;
    pass.film_offset = film->pixel_floats;
    film->passes[film->pass_count++] = pass;
    film->slot_size += fields;
    film->pixel_floats += pass.floats;
}

void lay_out_passes(const Scene *scene, const Settings *settings, FilmLayout *film)
{
    uint32_t groups = scene->light_group_count + 1;
    bool is_clamped = settings->clamp_direct > 0 || settings->clamp_indirect > 0 || settings->max_component > 0;
    film->pixel_floats = FILM_PASSES;
    film->slot_size = SLOT_PASSES;
    for (uint32_t kind = 0; kind < PASS_EXPORT; ++kind) {
        if (!(settings->passes >> kind & 1) && !(kind == PASS_REMOVED && is_clamped))
            continue;
        uint32_t floats = kind == PASS_LIGHT          ? 3 * (LEDGER_SAMPLED_SPLIT + SCATTER_KINDS)
                          : kind == PASS_LIGHT_GROUPS ? 3 * groups
                          : kind == PASS_CRYPTOMATTE  ? MATTE_KINDS * 2 * MATTE_PLACES
                          : kind == PASS_HISTOGRAM    ? HISTOGRAM_FIRST_BIN + 3 * HISTOGRAM_BINS
                          : kind == PASS_REMOVED      ? 1
                                                      : (uint32_t)strlen(PASSES[kind].letters);
        film->fields[kind] = film->slot_size;
        add_pass(film, (FilmPass){.kind = kind, .filter = PASSES[kind].filter, .floats = floats},
                 kind == PASS_LIGHT_GROUPS ? 2 * groups : PASSES[kind].fields);
    }
    for (uint32_t k = 0; k < settings->export_count; ++k)
        add_pass(
            film,
            (FilmPass){
                .kind = PASS_EXPORT, .filter = PASS_FILTERED, .floats = settings->exports[k].components, .name = k + 1},
            1);
}

void copy_passes(const FilmLayout *from, const float *from_sums, const FilmLayout *to, float *to_sums)
{
    for (const FilmPass *source = from->passes; source < from->passes + from->pass_count; ++source) {
        const FilmPass *target = to->passes;
        while (target->kind != source->kind)
            ++target;
        for (size_t i = 0; i < (size_t)from->width * from->height; ++i)
            memcpy(to_sums + i * to->pixel_floats + target->film_offset,
                   from_sums + i * from->pixel_floats + source->film_offset, source->floats * sizeof(float));
    }
}

void add_matte(const float *from, size_t places, float scale, float *table)
{
    for (const float *pair = from; pair < from + 2 * places; pair += 2) {
        float *place = table;
        for (float *own = table; own < table + (size_t)2 * MATTE_PLACES && *place != *pair; own += 2)
            place = *own == *pair || fabsf(own[1]) < fabsf(place[1]) ? own : place;
        if (*pair != 0) {
            place[1] = (*place == *pair ? place[1] : 0) + pair[1] * scale;
            *place = *pair;
        }
    }
}

void add_sums(const FilmLayout *film, const float *from, float *to, size_t pixels)
{
    for (size_t i = 0; i < pixels; ++i, from += film->pixel_floats, to += film->pixel_floats) {
        for (size_t k = 0; k < FILM_PASSES; ++k)
            to[k] += from[k];
        for (const FilmPass *pass = film->passes; pass < film->passes + film->pass_count; ++pass) {
            size_t step = pass->kind == PASS_CRYPTOMATTE ? 2 * MATTE_PLACES : 1;
            for (size_t k = pass->film_offset; k < pass->film_offset + pass->floats; k += step)
                if (pass->kind == PASS_CRYPTOMATTE)
                    add_matte(from + k, MATTE_PLACES, 1, to + k);
                else
                    to[k] = pass->kind == PASS_SAMPLES ? fmaxf(to[k], from[k]) : to[k] + from[k];
        }
    }
}

// A layer of one channel is just its name.
static void add_layer(Picture *picture, const char *name, const char *suffix, const char *letters, size_t count,
                      bool is_colour)
{
    for (size_t k = 0; k < count; ++k) {
        PictureChannel *channel = picture->channels + picture->channel_count++;
        snprintf(channel->name, sizeof channel->name, count > 1 ? "%s%s.%c" : "%s%s", name, suffix, letters[k]);
        channel->is_colour = is_colour;
    }
}

static void add_light_layers(Picture *picture)
{

    add_layer(picture, "emission", "", "RGB", 3, true);
    add_layer(picture, "background", "", "RGB", 3, true);
    for (size_t k = 0; k < (size_t)2 * SCATTER_KINDS; ++k)
        add_layer(picture, SCATTER_NAMES[k % SCATTER_KINDS], k < SCATTER_KINDS ? "_direct" : "_indirect", "RGB", 3,
                  true);
}

static void add_pass_layers(const Scene *scene, const Settings *settings, const FilmPass *pass, Picture *picture)
{
    static const char *const numbers[MATTE_RANKS / 2] = {"00", "01", "02"};
    if (pass->kind == PASS_EXPORT)
        add_layer(picture, settings->exports[pass->name - 1].name, "", "RGBA", pass->floats, false);
    else if (PASSES[pass->kind].layer)
        add_layer(picture, PASSES[pass->kind].layer, "", PASSES[pass->kind].letters, pass->floats,
                  pass->kind == PASS_ALBEDO);
    else if (pass->kind == PASS_LIGHT)
        add_light_layers(picture);
    for (size_t k = 0; pass->kind == PASS_LIGHT_GROUPS && k <= scene->light_group_count; ++k)
        add_layer(picture, k ? scene->light_groups[k - 1] : "ungrouped", "", "RGB", 3, true);
    for (size_t k = 0; pass->kind == PASS_CRYPTOMATTE && k < MATTE_KINDS * COUNT_OF(numbers); ++k)
        add_layer(picture, MATTE_LAYERS[k / COUNT_OF(numbers)], numbers[k % COUNT_OF(numbers)], "RGBA", 4, false);
}

bool name_passes(const Scene *scene, const Settings *settings, const FilmLayout *film, Picture *picture, Error *error)
{
    for (const FilmPass *pass = film->passes; pass < film->passes + film->pass_count; ++pass) {
        uint32_t first = picture->channel_count;
        add_pass_layers(scene, settings, pass, picture);
        for (uint32_t c = first; c < picture->channel_count; ++c)
            picture->channels[c].joining = pass->kind == PASS_CRYPTOMATTE    ? JOIN_MATTE
                                           : pass->kind == PASS_SAMPLES      ? JOIN_SUM
                                           : pass->filter == PASS_UNFILTERED ? JOIN_FIRST
                                                                             : JOIN_MEAN;
    }
    for (uint32_t i = 0; i < picture->channel_count; ++i)
        for (uint32_t k = 0; k < i; ++k)
            if (strcmp(picture->channels[i].name, picture->channels[k].name) == 0)
                return FAIL(error, STATUS_BAD_OPTION,
                            "two passes would both have the channel %s: rename the light group or the export",
                            picture->channels[i].name);
    return true;
}

// The heaviest first, and of equal ones the lowest id.
static int compare_places(const void *first, const void *second)
{
    const float *a = first, *b = second;
    return a[1] != b[1] ? (a[1] < b[1]) - (a[1] > b[1]) : (a[0] > b[0]) - (a[0] < b[0]);
}

float *develop_matte(const float *table, double weight, float *channels)
{
    float pairs[MATTE_PLACES][2];
    memcpy(pairs, table, sizeof pairs);
    for (size_t k = 0; k < MATTE_PLACES; ++k)
        pairs[k][1] = pairs[k][0] != 0 ? (float)(pairs[k][1] / weight) : -INFINITY;
    qsort(pairs, MATTE_PLACES, sizeof *pairs, compare_places);
    for (size_t k = 0; k < MATTE_RANKS; ++k) {
        *channels++ = pairs[k][0];
        *channels++ = pairs[k][0] != 0 ? pairs[k][1] : 0;
    }
    return channels;
}

float *develop_passes(const FilmLayout *film, const Transform *response, const float *sums, double weight,
                      float *channels)
{
    for (const FilmPass *pass = film->passes; pass < film->passes + film->pass_count; ++pass) {
        const float *from = sums + pass->film_offset;
        if (pass->kind == PASS_CRYPTOMATTE) {
            channels = develop_matte(from + (size_t)2 * MATTE_PLACES, weight, develop_matte(from, weight, channels));
        } else if (is_light_pass(pass->kind)) {
            for (uint32_t k = 0; k < pass->floats; k += 3, channels += 3)
                vec_store(channels, vec_scale(transform_vector(response, vec_load(from + k)), 1 / weight));
        } else if (pass->kind != PASS_REMOVED) {
            for (uint32_t k = 0; k < pass->floats; ++k)
                *channels++ = (float)(from[k] / (pass->filter == PASS_FILTERED ? weight : 1));
        }
    }
    return channels;
}

#include "render/sample_format.h"

#include <float.h>
#include <string.h>

#define PREFIX "tessera/samples/"
#define VERSION_NAME PREFIX "version"
#define FILTER_NAME PREFIX "filter"
#define PASS_PREFIX PREFIX "pass/"
#define BACKDROP_PREFIX "tessera.backdrop."

static const char *const PLACE_CHANNELS[SAMPLE_VALUES] = {"Z", "tessera.cell", "tessera.x", "tessera.y"};
static const char *const COLOUR_CHANNELS[4] = {"R", "G", "B", "A"};
static const char *const CLEARNESS_CHANNELS[CLEAR_FLOATS] = {"tessera.clear.R", "tessera.clear.G", "tessera.clear.B",
                                                             "tessera.clear.data"};
static const char *const MIX_NAMES[MIX_COUNT] = {"red", "green", "blue", "alpha", "colour", "data", "nearest"};

static const struct {
    const char *name;
    bool is_whole;
    double low, high;
    const char *words; // for a message
} FACTS[FACT_COUNT] = {
    {PREFIX "width", true, 1, MAX_IMAGE_SIDE, "the resolution's width"},
    {PREFIX "height", true, 1, MAX_IMAGE_SIDE, "the resolution's height"},
    {PREFIX "collect", true, 1, MAX_SAMPLES_COLLECT, "samples-collect"},
    {PREFIX "seed", true, 0, UINT32_MAX, "the seed"},
    {PREFIX "jitter", true, 0, 1, "jitter"},
    {PREFIX "shutterOpen", false, -FLT_MAX, FLT_MAX, "the shutter's opening"},
    {PREFIX "shutterClose", false, -FLT_MAX, FLT_MAX, "the shutter's closing"},
    {PREFIX "lensRadius", false, -FLT_MAX, FLT_MAX, "the lens radius"},
    {PREFIX "cropX", true, 0, MAX_IMAGE_SIDE, NULL},
    {PREFIX "cropY", true, 0, MAX_IMAGE_SIDE, NULL},
    {PREFIX "cropWidth", true, 1, MAX_IMAGE_SIDE, NULL},
    {PREFIX "cropHeight", true, 1, MAX_IMAGE_SIDE, NULL},
    {PREFIX "filterRadiusX", false, 0, MAX_FILTER_WIDTH, NULL},
    {PREFIX "filterRadiusY", false, 0, MAX_FILTER_WIDTH, NULL},
    {PREFIX "filterSigma", false, -FLT_MAX, FLT_MAX, NULL},
    {PREFIX "filterB", false, -FLT_MAX, FLT_MAX, NULL},
    {PREFIX "filterC", false, -FLT_MAX, FLT_MAX, NULL},
    {PREFIX "filterTau", false, -FLT_MAX, FLT_MAX, NULL},
    {PREFIX "transparent", true, 0, 1, NULL},
};

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

bool encode_sample_header(const Scene *scene, const Settings *settings, SampleHeader *header, Error *error)
{
    Picture *picture = &header->picture;
    const SceneCamera *camera = &scene->camera;
    const Filter *filter = &settings->filter;
    const double facts[FACT_COUNT] = {settings->width,
                                      settings->height,
                                      settings->raster.samples_collect,
                                      settings->seed,
                                      settings->has_jitter,
                                      camera->shutter_open,
                                      camera->shutter_close,
                                      camera->lens_radius,
                                      picture->x,
                                      picture->y,
                                      picture->width,
                                      picture->height,
                                      filter->radius[0],
                                      filter->radius[1],
                                      filter->sigma,
                                      filter->b,
                                      filter->c,
                                      filter->tau,
                                      picture->is_transparent};
    memcpy(header->facts, facts, sizeof facts);
    header->filter_kind = filter->kind;
    bool done = add_picture_integer(picture, VERSION_NAME, SAMPLE_FORMAT_VERSION, error) &&
                add_picture_text(picture, FILTER_NAME, FILTER_NAMES[filter->kind], error);
    for (size_t k = 0; done && k < FACT_COUNT; ++k)
        done = FACTS[k].is_whole ? add_picture_integer(picture, FACTS[k].name, (int32_t)(uint32_t)facts[k], error)
                                 : add_picture_number(picture, FACTS[k].name, facts[k], error);
    for (size_t c = COUNT_OF(COLOUR_CHANNELS); done && c < picture->channel_count; ++c) {
        char name[EXR_NAME_SIZE];
        snprintf(name, sizeof name, PASS_PREFIX "%s", picture->channels[c].name);
        done = add_picture_text(picture, name, MIX_NAMES[header->mixes[c]], error);
    }
    return done;
}

// NaN if there is none. Integers are unsigned.
static double number_in(const ExrAttribute *attribute)
{
    return attribute && attribute->kind == EXR_INTEGER  ? (double)(uint32_t)attribute->integer
           : attribute && attribute->kind == EXR_NUMBER ? attribute->number
                                                        : NAN;
}

// The position of its text among `words`, or -1.
static int choice_in(const ExrAttribute *attribute, const char *const *words, size_t count)
{
    for (size_t k = 0; attribute && attribute->kind == EXR_TEXT && k < count; ++k)
        if (strcmp(attribute->text, words[k]) == 0)
            return (int)k;
    return -1;
}

static bool refuse_attribute(const char *path, const char *name, Error *error)
{
    return FAIL(error, STATUS_BAD_INPUT, "%s is damaged: its attribute %s is missing or out of range", path, name);
}

static bool check_version(const char *path, const DeepFacts *facts, const Picture *picture, Error *error)
{
    const ExrAttribute *attribute = find_attribute(picture, VERSION_NAME);
    double version = number_in(attribute);
    if (!facts->is_deep)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is a flat picture, not a sample file: render with --write-samples to get one", path);
    if (!attribute)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is a deep EXR, but not a sample file: it lacks the attribute " VERSION_NAME
                    ", which a tool that rewrites one must keep",
                    path);
    if (version > SAMPLE_FORMAT_VERSION)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "%s is a sample file of version %.0f, and this Tessera reads only up to version %d: use a newer one", path,
            version, SAMPLE_FORMAT_VERSION);
    return version >= 1 || refuse_attribute(path, VERSION_NAME, error);
}

static bool decode_facts(const char *path, SampleHeader *header, Error *error)
{
    for (size_t k = 0; k < FACT_COUNT; ++k) {
        double value = header->facts[k] = number_in(find_attribute(&header->picture, FACTS[k].name));
        if (!(value >= FACTS[k].low && value <= FACTS[k].high) || (FACTS[k].is_whole && value != floor(value)))
            return refuse_attribute(path, FACTS[k].name, error);
    }
    const double *size = header->facts + FACT_WIDTH, *crop = header->facts + FACT_CROP;
    if (size[0] * size[1] > MAX_IMAGE_PIXELS || crop[0] + crop[2] > size[0] || crop[1] + crop[3] > size[1])
        return FAIL(error, STATUS_BAD_INPUT, "%s is damaged: its frame of %.0f x %.0f is too large, or lacks its crop",
                    path, size[0], size[1]);
    int kind = choice_in(find_attribute(&header->picture, FILTER_NAME), FILTER_NAMES, COUNT_OF(FILTER_NAMES));
    header->filter_kind = kind < 0 ? FILTER_BOX : (FilterKind)kind;
    return kind >= 0 || refuse_attribute(path, FILTER_NAME, error);
}

static void add_value(SampleHeader *header, const char *name, Mix mix)
{
    PictureChannel *channel = header->picture.channels + header->picture.channel_count;
    snprintf(channel->name, sizeof channel->name, "%s", name);
    channel->is_colour = mix <= MIX_COLOUR;
    header->mixes[header->picture.channel_count++] = mix;
}

// A pass that a tool has taken out is left out, and so is a channel that it has added.
static bool decode_channels(const char *path, const DeepInput *file, SampleHeader *header, Error *error)
{
    Picture *picture = &header->picture;
    for (size_t c = 0; c < COUNT_OF(COLOUR_CHANNELS); ++c) {
        const char *missing = deep_has_channel(file, COLOUR_CHANNELS[c]) ? PLACE_CHANNELS[c] : COLOUR_CHANNELS[c];
        if (!deep_has_channel(file, missing))
            return FAIL(error, STATUS_BAD_INPUT, "%s lacks the channel %s, which a sample file needs", path, missing);
        add_value(header, COLOUR_CHANNELS[c], (Mix)(MIX_RED + c));
    }
    for (size_t k = 0; k < picture->attributes.count; ++k) {
        const ExrAttribute *attribute = picture->attributes.items + k;
        const char *name = attribute->name + strlen(PASS_PREFIX);
        if (!starts_with(attribute->name, PASS_PREFIX) || !deep_has_channel(file, name))
            continue;
        int mix = choice_in(attribute, MIX_NAMES, MIX_COUNT);
        if (mix < 0 || strlen(name) >= CHANNEL_NAME_SIZE || find_channel(picture, name) >= 0 ||
            strcmp(name, "Z") == 0 || picture->channel_count == PICTURE_MAX_CHANNELS)
            return refuse_attribute(path, attribute->name, error);
        add_value(header, name, (Mix)mix);
    }
    return true;
}

bool describes_render(const char *name)
{
    static const char *const standard[] = {"expTime", "focus", "isoSpeed", "worldToCamera", "worldToNDC"};
    for (size_t k = 0; k < COUNT_OF(standard); ++k)
        if (strcmp(name, standard[k]) == 0)
            return true;
    return starts_with(name, "tessera/") && !starts_with(name, PREFIX);
}

bool decode_sample_header(const char *path, const DeepInput *file, const DeepFacts *facts, SampleHeader *header,
                          Error *error)
{
    Picture *picture = &header->picture;
    for (const ExrAttribute *at = facts->attributes; at < facts->attributes + facts->attribute_count; ++at)
        if ((starts_with(at->name, PREFIX) || describes_render(at->name)) && !copy_attribute(picture, at, error))
            return false;
    picture->space = SRGB;
    if (facts->has_chromaticities)
        memcpy(picture->space.xy, facts->chromaticities, sizeof picture->space.xy);
    return check_version(path, facts, picture, error) && decode_facts(path, header, error) &&
           (colour_space_is_valid(&picture->space) || refuse_attribute(path, "chromaticities", error)) &&
           decode_channels(path, file, header, error);
}

Bucket header_crop(const SampleHeader *header)
{
    const double *crop = header->facts + FACT_CROP;
    return (Bucket){(int)crop[0], (int)crop[1], (u32)crop[2], (u32)crop[3]};
}

Filter header_filter(const SampleHeader *header)
{
    const double *numbers = header->facts + FACT_FILTER;
    double narrowest = 1e-4 * most(numbers[0], numbers[1]); // the gatherer would stretch a narrower lobe without bound
    return (Filter){.kind = header->filter_kind,
                    .radius = {numbers[0], numbers[1]},
                    .sigma = most(numbers[2], narrowest),
                    .b = numbers[3],
                    .c = numbers[4],
                    .tau = most(numbers[5], narrowest)};
}

bool check_same_pattern(const char *first_path, const SampleHeader *first, const char *path, const SampleHeader *header,
                        Error *error)
{
    char differences[FACT_CROP * 96] = "";
    for (size_t k = 0, length = 0; k < FACT_CROP; ++k)
        if (first->facts[k] != header->facts[k])
            length += (size_t)snprintf(differences + length, sizeof differences - length, "%s %s is %.*g and %.*g",
                                       length ? ";" : "", FACTS[k].words, FACTS[k].is_whole ? 10 : 7, first->facts[k],
                                       FACTS[k].is_whole ? 10 : 7, header->facts[k]);
    return !*differences || FAIL(error, STATUS_BAD_INPUT, "cannot merge %s and %s, whose sample patterns differ:%s",
                                 first_path, path, differences);
}

static void add_channel(DeepRows *rows, const char *prefix, const char *name, size_t offset)
{
    DeepChannel *channel = rows->channels + rows->channel_count++;
    snprintf(channel->name, sizeof channel->name, "%s%s", prefix, name);
    channel->offset = offset;
}

bool lay_out_samples(const Picture *values, bool is_layered, const bool *backdrops, DeepRows *rows, Error *error)
{
    size_t count = values->channel_count;
    rows->sample_floats = is_layered ? clearness_offset(count) + CLEAR_FLOATS : backdrop_offset(count);
    rows->channels = ALLOCATE(DeepChannel, rows->sample_floats, error);
    if (!rows->channels)
        return false;
    for (size_t c = 0; c < SAMPLE_VALUES; ++c)
        add_channel(rows, "", PLACE_CHANNELS[c], c);
    for (size_t c = 0; c < count; ++c) {
        add_channel(rows, "", values->channels[c].name, SAMPLE_VALUES + c);
        if (is_layered && (!backdrops || backdrops[c]))
            add_channel(rows, BACKDROP_PREFIX, values->channels[c].name, backdrop_offset(count) + c);
    }
    for (size_t c = 0; is_layered && c < (count > COUNT_OF(COLOUR_CHANNELS) ? CLEAR_FLOATS : CLEAR_DATA); ++c)
        add_channel(rows, "", CLEARNESS_CHANNELS[c], clearness_offset(count) + c);
    return true;
}

bool has_layer_channels(const DeepInput *file)
{
    return deep_has_channel(file, CLEARNESS_CHANNELS[0]) || deep_has_channel(file, BACKDROP_PREFIX "A");
}

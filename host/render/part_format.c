#include "render/part_format.h"

#include "base/file.h"
#include "image/deep_exr.h"
#include "scene/settings.h"

#include <string.h>

static const char *const JOINING_NAMES[JOININGS] = {"mean", "sum", "first", "matte"};

static bool add_item(cJSON *parent, const char *name, cJSON *item)
{
    bool done = name ? cJSON_AddItemToObject(parent, name, item) : cJSON_AddItemToArray(parent, item);
    if (!done)
        cJSON_Delete(item);
    return done;
}

static cJSON *encode_extent(Extent extent)
{
    int numbers[2 * PART_AXES];
    for (size_t axis = 0; axis < PART_AXES; ++axis) {
        numbers[2 * axis] = (int)extent.first[axis];
        numbers[2 * axis + 1] = (int)extent.end[axis];
    }
    return cJSON_CreateIntArray(numbers, COUNT_OF(numbers));
}

bool mark_as_part(Picture *picture, FramePart part, Error *error)
{
    cJSON *root = cJSON_CreateObject();
    cJSON *channels = add_item(root, "job", part.job) ? cJSON_AddArrayToObject(root, "channels") : NULL;
    bool is_whole = channels && cJSON_AddNumberToObject(root, "version", PART_VERSION) &&
                    add_item(root, "own", encode_extent(part.own)) &&
                    add_item(root, "whole", encode_extent(part.whole)) &&
                    cJSON_AddNumberToObject(root, "weight", part.weight) &&
                    cJSON_AddBoolToObject(root, "transparent", picture->is_transparent);
    for (uint32_t c = 0; is_whole && c < picture->channel_count; ++c) {
        const PictureChannel *channel = picture->channels + c;
        const char *const words[] = {channel->name, JOINING_NAMES[channel->joining],
                                     channel->is_colour ? "colour" : "data"};
        is_whole = add_item(channels, NULL, cJSON_CreateStringArray(words, COUNT_OF(words)));
    }
    char *text = is_whole ? cJSON_PrintUnformatted(root) : NULL;
    bool done =
        text ? add_picture_text(picture, PART_ATTRIBUTE, text, error) : FAIL(error, STATUS_NO_MEMORY, "out of memory");
    cJSON_free(text);
    cJSON_Delete(root);
    return done;
}

static bool decode_whole(const cJSON *list, int index, uint32_t limit, uint32_t *value)
{
    double number = cJSON_GetNumberValue(cJSON_GetArrayItem(list, index));
    bool is_valid = number >= 0 && number <= limit;
    *value = is_valid ? (uint32_t)number : 0;
    return is_valid;
}

static bool decode_extent(const cJSON *list, const uint32_t limits[PART_AXES], Extent *extent)
{
    for (int axis = 0; axis < PART_AXES; ++axis)
        if (!decode_whole(list, 2 * axis, limits[axis], extent->first + axis) ||
            !decode_whole(list, 2 * axis + 1, limits[axis], extent->end + axis) ||
            extent->first[axis] >= extent->end[axis])
            return false;
    return true;
}

static bool decode_channel(const cJSON *words, Picture *picture)
{
    const char *name = cJSON_GetStringValue(cJSON_GetArrayItem(words, 0)),
               *joining = cJSON_GetStringValue(cJSON_GetArrayItem(words, 1)),
               *kind = cJSON_GetStringValue(cJSON_GetArrayItem(words, 2));
    if (!name || !joining || !kind || picture->channel_count == PICTURE_MAX_CHANNELS ||
        strlen(name) >= CHANNEL_NAME_SIZE || find_channel(picture, name) >= 0)
        return false;
    PictureChannel *channel = picture->channels + picture->channel_count++;
    memcpy(channel->name, name, strlen(name) + 1);
    channel->is_colour = strcmp(kind, "colour") == 0;
    while (channel->joining < JOININGS && strcmp(joining, JOINING_NAMES[channel->joining]) != 0)
        ++channel->joining;
    return channel->joining < JOININGS;
}

static bool decode(cJSON *root, FramePart *part, Picture *picture)
{
    const cJSON *channels = cJSON_GetObjectItem(root, "channels");
    for (const cJSON *words = channels ? channels->child : NULL; words; words = words->next)
        if (!decode_channel(words, picture))
            return false;
    part->job = cJSON_DetachItemFromObject(root, "job");
    part->weight = cJSON_GetNumberValue(cJSON_GetObjectItem(root, "weight"));
    picture->is_transparent = cJSON_IsTrue(cJSON_GetObjectItem(root, "transparent"));
    const cJSON *size = cJSON_GetObjectItem(part->job, "res");
    if (!cJSON_IsObject(part->job) || !decode_whole(size, 0, MAX_IMAGE_SIDE, &picture->full_width) ||
        !decode_whole(size, 1, MAX_IMAGE_SIDE, &picture->full_height))
        return false;
    const uint32_t limits[PART_AXES] = {picture->full_width, picture->full_height, MAX_SAMPLES};
    return (uint64_t)picture->full_width * picture->full_height <= MAX_IMAGE_PIXELS && picture->channel_count >= 4 &&
           fabs(part->weight) <= MAX_SAMPLES && decode_extent(cJSON_GetObjectItem(root, "own"), limits, &part->own) &&
           decode_extent(cJSON_GetObjectItem(root, "whole"), limits, &part->whole);
}

// The others are about the file, and a tool may have added them.
static bool copy_attributes(const DeepFacts *facts, Picture *picture, const char **mark, Error *error)
{
    static const char *const own[] = {"software", "isoSpeed", "expTime",     "focus",
                                      "worldTo",  "tessera/", "cryptomatte/"};
    for (size_t i = 0; i < facts->attribute_count; ++i) {
        const ExrAttribute *attribute = facts->attributes + i;
        bool is_mark = strcmp(attribute->name, PART_ATTRIBUTE) == 0;
        *mark = is_mark ? attribute->text : *mark;
        for (size_t k = 0; k < COUNT_OF(own) && !is_mark; ++k)
            if (strncmp(attribute->name, own[k], strlen(own[k])) == 0 && !copy_attribute(picture, attribute, error))
                return false;
    }
    return true;
}

static bool take_header(const DeepFacts *facts, FramePart *part, Picture *picture, Error *error)
{
    const char *mark = NULL;
    if (!copy_attributes(facts, picture, &mark, error))
        return false;
    if (facts->is_deep)
        return FAIL(error, STATUS_BAD_INPUT, "%s is a sample file, which cannot be merged with pictures", part->path);
    if (!mark)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is a flat picture, and no part of one: parts come from --part, --sample-range, --crop or "
                    "--write-samples, and must be finished and not denoised",
                    part->path);
    cJSON *root = cJSON_Parse(mark);
    double version = cJSON_GetNumberValue(cJSON_GetObjectItem(root, "version"));
    bool is_sound = version == PART_VERSION && decode(root, part, picture);
    cJSON_Delete(root);
    if (version > PART_VERSION)
        return FAIL(error, STATUS_BAD_INPUT, "%s is a part from a newer Tessera", part->path);
    picture->space = SRGB;
    if (facts->has_chromaticities)
        memcpy(picture->space.xy, facts->chromaticities, sizeof picture->space.xy);
    const Extent *own = &part->own;
    return (is_sound && colour_space_is_valid(&picture->space) && facts->x == (int)own->first[AXIS_X] &&
            facts->y == (int)own->first[AXIS_Y] && facts->x + facts->width == own->end[AXIS_X] &&
            facts->y + facts->height == own->end[AXIS_Y]) ||
           FAIL(error, STATUS_BAD_INPUT, "%s is damaged, or its header or data window has been changed", part->path);
}

static DeepInput *open_header(const char *path, DeepFacts *facts, Error *error)
{
    char problem[EXR_PROBLEM_SIZE];
    if (!measure_file(path, &(uint64_t){0}, error))
        return NULL;
    DeepInput *file = deep_open(path, facts, problem);
    if (!file)
        set_error(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, problem);
    return file;
}

bool read_part_header(const char *path, FramePart *part, Picture *picture, Error *error)
{
    *part = (FramePart){.path = path};
    DeepFacts facts;
    DeepInput *file = open_header(path, &facts, error);
    bool done = file && take_header(&facts, part, picture, error);
    deep_free_input(file);
    return done;
}

bool is_sample_file(const char *path, bool *is_deep, Error *error)
{
    DeepFacts facts;
    DeepInput *file = open_header(path, &facts, error);
    *is_deep = file && facts.is_deep;
    deep_free_input(file);
    return error->status == STATUS_OK;
}

#include "image/picture.h"

#include <string.h>

void free_picture(Picture *picture)
{
    for (size_t k = 0; k < picture->attributes.count; ++k)
        free(picture->attributes.items[k].text);
    free(picture->attributes.items);
    free(picture->values);
    *picture = (Picture){0};
}

bool has_all_pixels(const Picture *picture)
{
    for (size_t i = 0; i < (size_t)picture->width * picture->height; ++i)
        if (isnan(picture->values[i * picture->channel_count + 3]))
            return false;
    return true;
}

int find_channel(const Picture *picture, const char *name)
{
    for (uint32_t c = 0; c < picture->channel_count; ++c)
        if (strcmp(picture->channels[c].name, name) == 0)
            return (int)c;
    return -1;
}

const ExrAttribute *find_attribute(const Picture *picture, const char *name)
{
    for (size_t k = 0; k < picture->attributes.count; ++k)
        if (strcmp(picture->attributes.items[k].name, name) == 0)
            return picture->attributes.items + k;
    return NULL;
}

static bool add_attribute(Picture *picture, const char *name, ExrAttribute attribute, Error *error)
{
    size_t length = strlen(name);
    if (length == 0 || length >= sizeof attribute.name)
        return FAIL(error, STATUS_BAD_OPTION, "the name of an EXR attribute must have 1 to %zu bytes: \"%s\"",
                    sizeof attribute.name - 1, name);
    memcpy(attribute.name, name, length + 1);
    for (size_t k = 0; k < picture->attributes.count; ++k) {
        ExrAttribute *earlier = picture->attributes.items + k;
        if (strcmp(earlier->name, name) == 0) {
            free(earlier->text);
            *earlier = attribute;
            return true;
        }
    }
    return APPEND(picture->attributes, attribute, error);
}

bool add_picture_text(Picture *picture, const char *name, const char *text, Error *error)
{
    char *copy = format_text(error, "%s", text);
    if (copy && add_attribute(picture, name, (ExrAttribute){.kind = EXR_TEXT, .text = copy}, error))
        return true;
    free(copy);
    return false;
}

bool copy_attribute(Picture *picture, const ExrAttribute *attribute, Error *error)
{
    return attribute->kind == EXR_TEXT ? add_picture_text(picture, attribute->name, attribute->text, error)
                                       : add_attribute(picture, attribute->name, *attribute, error);
}

bool add_picture_integer(Picture *picture, const char *name, int32_t value, Error *error)
{
    return add_attribute(picture, name, (ExrAttribute){.kind = EXR_INTEGER, .integer = value}, error);
}

bool add_picture_number(Picture *picture, const char *name, double value, Error *error)
{
    return add_attribute(picture, name, (ExrAttribute){.kind = EXR_NUMBER, .number = (float)value}, error);
}

bool add_picture_matrix(Picture *picture, const char *name, const Transform *upper_rows, const double last_row[4],
                        Error *error)
{
    ExrAttribute attribute = {.kind = EXR_MATRIX};
    for (int row = 0; row < 4; ++row)
        for (int column = 0; column < 4; ++column)
            attribute.matrix[column][row] = (float)(row < 3 ? upper_rows->m[row][column] : last_row[column]);
    return add_attribute(picture, name, attribute, error);
}

// A rendered picture, and what its files say about it.
#ifndef TESSERA_IMAGE_PICTURE_H
#define TESSERA_IMAGE_PICTURE_H

#include "base/error.h"
#include "base/memory.h"
#include "image/colour.h"
#include "image/exr.h"
#include "image/view.h"

#include <stddef.h>

enum { PICTURE_MAX_CHANNELS = 320, CHANNEL_NAME_SIZE = 128 };

// How the values that ranges of samples give a pixel become one.
typedef enum { JOIN_MEAN, JOIN_SUM, JOIN_FIRST, JOIN_MATTE, JOININGS } Joining;

typedef struct {
    char name[CHANNEL_NAME_SIZE];
    bool is_colour; // data keeps full precision in every file
    Joining joining;
} PictureChannel;

typedef struct {
    uint32_t full_width, full_height;
    uint32_t x, y, width, height; // the part that was rendered
    // Linear, premultiplied R, G, B and A come first.
    PictureChannel channels[PICTURE_MAX_CHANNELS];
    uint32_t channel_count;
    float *values; // pixel after pixel from the top left
    ColourSpace space;
    bool is_transparent;
    View view;
    ARRAY(ExrAttribute) attributes;
} Picture;

// Releases the values and the attributes, and leaves an empty picture.
void free_picture(Picture *picture);

// A picture that is still forming has no numbers where there is no sample.
bool has_all_pixels(const Picture *picture);

// Its position in a pixel, or -1.
int find_channel(const Picture *picture, const char *name);

// NULL if it has none of that name.
const ExrAttribute *find_attribute(const Picture *picture, const char *name);

// These copy an attribute for an EXR's header, in place of any other of its name. A name has 1 to 255 bytes.
bool copy_attribute(Picture *picture, const ExrAttribute *attribute, Error *error);
bool add_picture_text(Picture *picture, const char *name, const char *text, Error *error);
bool add_picture_integer(Picture *picture, const char *name, int32_t value, Error *error);
bool add_picture_number(Picture *picture, const char *name, double value, Error *error);

// The matrix transforms column vectors, and `last_row` gives their w.
bool add_picture_matrix(Picture *picture, const char *name, const Transform *upper_rows, const double last_row[4],
                        Error *error);

#endif

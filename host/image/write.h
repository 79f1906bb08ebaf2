// The files that a picture is saved as. A name's extension picks the format.
#ifndef TESSERA_IMAGE_WRITE_H
#define TESSERA_IMAGE_WRITE_H

#include "image/picture.h"

// A format that lacks the depth asked for takes its usual one, so that one wish can serve several files.
typedef enum { DEPTH_DEFAULT, DEPTH_8, DEPTH_16, DEPTH_HALF, DEPTH_FLOAT } BitDepth;

// Whether the name's extension is that of a format that can be written.
bool is_picture_name(const char *path);

// Whether the file would show the picture through its view, and not hold its linear light.
bool is_for_display(const char *path, BitDepth depth);

// These find out, before the work is done, what would stop write_picture.
bool check_picture_path(const char *path, BitDepth depth, Error *error);
bool check_picture_size(const char *path, uint32_t width, uint32_t height, Error *error);

// Refuses a depth that none of the files can have.
bool check_picture_depth(const char *const *paths, size_t count, BitDepth depth, Error *error);

bool write_picture(const Picture *picture, const char *path, BitDepth depth, Error *error);

#endif

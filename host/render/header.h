// What an EXR's header says of the render.
#ifndef TESSERA_RENDER_HEADER_H
#define TESSERA_RENDER_HEADER_H

#include "image/picture.h"
#include "scene/scene.h"

// Adds the settings and the camera to the picture's attributes. None holds a time, so that files are repeatable.
bool describe_render(const Scene *scene, const Settings *settings, Picture *picture, Error *error);

// The part of that which a merge settles anew: the filter, and the release that applied it.
bool describe_filtering(const Filter *filter, Picture *picture, Error *error);

#endif

// What the micropolygon engines settle for themselves, from the scene.
#ifndef TESSERA_RENDER_RASTER_PLAN_H
#define TESSERA_RENDER_RASTER_PLAN_H

#include "render/packer.h"

// Turns on what must be known before the scene is packed.
void prepare_raster(const Scene *scene, Settings *settings);

// Whether it can have a lobe too smooth to share. A mix has no lobes of its own.
bool may_be_sharp(const Material *material, const Settings *settings);

// Adds the micropolygon engines' part to a frame.
void describe_raster_frame(const Scene *scene, const Settings *settings, const DeviceShaders *shaders, Frame *frame);

// Whether only the camera's rays need geometry, provided that no shader sends any.
bool needs_only_visible_geometry(const Scene *scene, const Settings *settings);

#endif

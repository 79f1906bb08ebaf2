// A scene that is on the device for a preview, as some wishes have asked for it.
#ifndef TESSERA_PREVIEW_STAGING_H
#define TESSERA_PREVIEW_STAGING_H

#include "preview/mailbox.h"

typedef struct {
    const TesseraScene *loaded;
    Scene posed; // a shallow copy, with the camera that it was packed for
    Settings settings;
    DeviceScene packed;
    Error maps_error; // the shadow maps' wave outlives each call
} Staging;

// The options, with the wishes laid over them.
bool settle_wishes(const TesseraScene *scene, const TesseraOptions *options, const Wishes *wishes, Settings *settings,
                   Error *error);
SceneCamera wished_camera(const TesseraScene *scene, const Wishes *wishes);

// Whether it can render with these settings and this camera at all, and whether its grids are diced for them.
bool staging_serves(const Staging *staging, const Settings *settings, const SceneCamera *camera);
bool staging_is_diced_for(const Staging *staging, const Settings *settings, const SceneCamera *camera);

// Takes what it can of the geometry of `earlier`, which may be NULL, and with it that one's dicing. NULL on failure.
Staging *stage_preview(const TesseraScene *scene, const Settings *settings, const SceneCamera *camera, Device *device,
                       Profile profile, Progress progress, const Staging *earlier, Error *error);
void free_staging(Staging *staging);

// Fills an empty picture.
bool expose_staging(Staging *staging, const Settings *settings, const SceneCamera *camera, Progress progress,
                    Picture *picture, RenderFigures *figures, Error *error);
// Answers a pick.
bool pick_point(Staging *staging, const Settings *settings, const SceneCamera *camera, Pick *pick, Error *error);

void list_layers(const Scene *scene, SceneFacts *facts);

#endif

// A camera that a person steers. Drags are in heights of the picture, to the right and down.
#ifndef TESSERA_PREVIEW_RIG_H
#define TESSERA_PREVIEW_RIG_H

#include "scene/settings.h"

typedef struct {
    SceneCamera camera;
    Vec3 pivot;
    Vec3 up; // the world's axis that was nearest the camera's
} CameraRig;

// The pivot is the point of its axis nearest to `target`, if that lies ahead.
CameraRig mount_camera(const SceneCamera *camera, Vec3 target, Bounds scene);

// As a turntable, and as a head.
void orbit_rig(CameraRig *rig, double x, double y);
void turn_rig(CameraRig *rig, double x, double y);
// `aspect` is the picture's width over its height.
void pan_rig(CameraRig *rig, double x, double y, double aspect);
// What lies at the pivot looks larger by this factor.
void zoom_rig(CameraRig *rig, double factor, double aspect);
// Along the camera's own axes, in distances to the pivot.
void fly_rig(CameraRig *rig, Vec3 step);
void frame_rig(CameraRig *rig, Bounds bounds, double aspect);
// Makes the point sharp, and the pivot.
void focus_rig(CameraRig *rig, Vec3 point);

enum { RIG_TEXT_SIZE = 1024 };
// The statements that put a scene's camera there.
void describe_rig(const CameraRig *rig, char text[RIG_TEXT_SIZE]);

#endif

// How many micropolygons a piece of a surface deserves. It depends on the full frame's camera alone.
#ifndef TESSERA_GEOMETRY_RATE_H
#define TESSERA_GEOMETRY_RATE_H

#include "geometry/layout.h"

// What moves is measured when the shutter opens, half way, and when it closes.
enum { MAX_VIEWPOINTS = 8, MOMENTS = 3 };

// The camera, as one placement of a part sees it at one moment.
typedef struct {
    Transform to_camera; // from the part's space; rigid apart from the placement's own scale
    Transform drift;     // takes a point of the part to how far it would go in an exposure, in the camera's space
    double scale;
    double density; // what the placement multiplies its part's by
    double demand;  // micropolygons along a unit of the part, at most
} Viewpoint;

typedef struct {
    uint32_t kind;                // CAMERA_
    Transform to_camera[MOMENTS]; // from render space
    bool moves;                   // the camera
    bool sees_blur;
    double pixel_width, pixel_spread;
    double borders[2][2][3]; // on x or y, low or high: a point is a * that coordinate + b * z + c beyond the frame
    double lens_radius, focal_distance;
    // The placements that need the most detail count point by point. All others get `even_demand` everywhere.
    Viewpoint viewpoints[MAX_VIEWPOINTS];
    size_t viewpoint_count;
    double even_demand;
    double nearest; // what is nearer than this needs no more detail
} DicingView;

// The keys at which a mesh is measured.
typedef struct {
    uint32_t keys[MOMENTS], count;
    double exposure; // the time in which it blurs, in keys
} KeyChoice;

KeyChoice choose_keys(const Scene *scene, const Mesh *mesh);

// A view with no viewpoints yet. `camera` is the frame's.
DicingView make_dicing_view(const Layout *layout, const Camera *camera, const Settings *settings);

// Returns their count, which is 1 unless the placement or the camera moves.
size_t make_viewpoints(const DicingView *view, const Layout *layout, const Placement *placement, double density,
                       Viewpoint eyes[MOMENTS]);
// `bounds` are the part's.
void add_viewpoint(DicingView *view, Viewpoint added, Bounds bounds);

// The micropolygons along a short, straight line of the part, at one a pixel. It deforms by `travel` in an exposure.
double count_along(const DicingView *view, Vec3 a, Vec3 b, Vec3 travel);
// The side of one that faces the camera.
double side_at_point(const DicingView *view, Vec3 p);

#endif

// Surfaces whose shape's mesh holds only control points.
#ifndef TESSERA_SCENE_CURVED_H
#define TESSERA_SCENE_CURVED_H

#include <stddef.h>
#include <stdint.h>

typedef enum { FORM_PLAIN, FORM_CATMULL_CLARK, FORM_LOOP, FORM_NURBS } SurfaceForm;

enum { MAX_VALENCE = 256, MAX_NURBS_ORDER = 16 };

// Each array is from malloc. The mesh counts the faces.
typedef struct {
    int32_t *sizes, *indices;
    size_t corner_count;
    uint32_t guide_count; // faces after the counted ones and their corners, which only shape their neighbours
    float *uvs;           // may be NULL
    int32_t *uv_indices;
    uint32_t uv_count;
    int32_t *creases; // pairs of vertices
    float *sharpness;
    uint32_t crease_count;
} Cage;

// Along u, then along v. The control points run along u first.
typedef struct {
    uint32_t counts[2], orders[2];
    float *knots[2];
    double ranges[2][2];
    float *weights; // NULL if all are 1
} Nurbs;

typedef struct {
    SurfaceForm form;
    Cage cage;
    Nurbs nurbs;
} Curved;

#endif

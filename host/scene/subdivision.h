// Limit surfaces, through OpenSubdiv's C++ library.
#ifndef TESSERA_SCENE_SUBDIVISION_H
#define TESSERA_SCENE_SUBDIVISION_H

#include "scene/curved.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Subdivision Subdivision;
// What one thread keeps of the faces that it has read lately.
typedef struct SubdivisionReader SubdivisionReader;

typedef enum { WANT_POSITION, WANT_NORMAL, WANT_UV, WANT_ALL } PatchDetail;

// Each has its value, then its derivatives along the face's two parameters: u, v, and for the position uu, uv, vv.
typedef struct {
    float position[6][3];
    float uv[3][2];
} LimitPoint;

// These two give NULL on failure. The arguments must outlive the result.
Subdivision *open_subdivision(const Curved *curved, uint32_t vertex_count, uint32_t face_count);
SubdivisionReader *open_subdivision_reader(const Subdivision *subdivision);
void close_subdivision(Subdivision *subdivision);
void close_subdivision_reader(SubdivisionReader *reader);

// A face that is not regular for its scheme is read by its quad at `corner`, whose u runs toward the next corner.
// Without uvs in the cage, `uv` is left alone.
bool read_limit(SubdivisionReader *reader, const float *positions, uint32_t face, uint32_t corner, const float at[2],
                PatchDetail detail, LimitPoint *point);

#ifdef __cplusplus
}
#endif

#endif

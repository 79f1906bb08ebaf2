// Limit surfaces, through OpenSubdiv's C++ library.
#ifndef TESSERA_SCENE_SUBDIVISION_H
#define TESSERA_SCENE_SUBDIVISION_H

#include "scene/curved.h"

#include <stdalign.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Subdivision Subdivision;
// What one thread keeps of the faces that it has read lately.
typedef struct SubdivisionReader SubdivisionReader;

enum { KEPT_FACES = 67 };
enum { LIMIT_POSITIONS, LIMIT_UVS, LIMIT_CHANNELS };
enum { LIMIT_VALUE, LIMIT_U, LIMIT_V, LIMIT_UU, LIMIT_UV, LIMIT_VV, LIMIT_TERMS };

// A face that is not regular for its scheme is read by its quad at `corner`, whose u runs toward the next corner.
typedef struct {
    const float *positions;
    uint32_t channel, face, corner;
    float at[2];
    uint32_t order; // of the derivatives that are wanted
    uint32_t key;   // of `positions`
} LimitQuery;

// Where a reader keeps the query's face. Those of different keys do not push each other out.
static inline uint32_t kept_place(const LimitQuery *query) { return (query->face + 23 * query->key) % KEPT_FACES; }

// A value and its derivatives along the face's parameters, padded with zeros.
typedef struct {
    alignas(16) float values[LIMIT_TERMS][4];
} LimitPoint;

// These two give NULL on failure. The arguments must outlive the result.
Subdivision *open_subdivision(const Curved *curved, uint32_t vertex_count, uint32_t face_count);
SubdivisionReader *open_subdivision_reader(const Subdivision *subdivision);
void close_subdivision(Subdivision *subdivision);
void close_subdivision_reader(SubdivisionReader *reader);

bool read_subdivision(SubdivisionReader *reader, const LimitQuery *query, LimitPoint *point, bool *is_bicubic);

#ifdef __cplusplus
}
#endif

#endif

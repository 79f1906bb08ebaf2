#include "scene/limit.h"

#include <stdlib.h>
#include <string.h>

LimitReader *open_limit_reader(const Subdivision *subdivision)
{
    LimitReader *reader = calloc(1, sizeof *reader);
    if (reader && (reader->subdivision = open_subdivision_reader(subdivision)))
        return reader;
    free(reader);
    return NULL;
}

void close_limit_reader(LimitReader *reader)
{
    if (reader)
        close_subdivision_reader(reader->subdivision);
    free(reader);
}

// From the values at both ends, then the slopes there.
static void hermite_to_powers(const Lanes ends[4], Lanes *powers, size_t stride)
{
    Lanes rise = ends[1] - ends[0];
    powers[0] = ends[0];
    powers[stride] = ends[2];
    powers[2 * stride] = 3 * rise - 2 * ends[2] - ends[3];
    powers[3 * stride] = ends[2] + ends[3] - 2 * rise;
}

static bool learn_face(LimitReader *reader, LimitQuery query, LimitFace *face)
{
    Lanes data[4][4], rows[4][4]; // by v, then by u: at 0, at 1, and the slopes there
    query.order = 2;
    for (int corner = 0; corner < 4; ++corner) {
        int u = corner % 2, v = corner / 2;
        LimitPoint point;
        query.at[0] = (float)u;
        query.at[1] = (float)v;
        if (!read_subdivision(reader->subdivision, &query, &point, face->is_bicubic + query.channel))
            return false;
        face->is_known[query.channel] = true;
        if (!face->is_bicubic[query.channel])
            return true;
        memcpy(&data[v][u], point.values[LIMIT_VALUE], sizeof(Lanes));
        memcpy(&data[v][2 + u], point.values[LIMIT_U], sizeof(Lanes));
        memcpy(&data[2 + v][u], point.values[LIMIT_V], sizeof(Lanes));
        memcpy(&data[2 + v][2 + u], point.values[LIMIT_UV], sizeof(Lanes));
    }
    for (int v = 0; v < 4; ++v)
        hermite_to_powers(data[v], &rows[0][v], 4);
    for (int u = 0; u < 4; ++u)
        hermite_to_powers(rows[u], &face->forms[query.channel].terms[0][u], 4);
    return true;
}

static Lanes cubic(const Lanes c[4], float t) { return ((c[3] * t + c[2]) * t + c[1]) * t + c[0]; }
static Lanes cubic_slope(const Lanes c[4], float t) { return (c[3] * (3 * t) + 2 * c[2]) * t + c[1]; }
static Lanes cubic_bend(const Lanes c[4], float t) { return c[3] * (6 * t) + 2 * c[2]; }

static void evaluate_bicubic(const Bicubic *form, float u, float v, uint32_t order, LimitPoint *point)
{
    const Lanes(*t)[4] = form->terms;
    Lanes *values = (Lanes *)point->values;
    const Lanes rows[4] = {cubic(t[0], u), cubic(t[1], u), cubic(t[2], u), cubic(t[3], u)};
    values[LIMIT_VALUE] = cubic(rows, v);
    if (order == 0)
        return;
    const Lanes slopes[4] = {cubic_slope(t[0], u), cubic_slope(t[1], u), cubic_slope(t[2], u), cubic_slope(t[3], u)};
    values[LIMIT_U] = cubic(slopes, v);
    values[LIMIT_V] = cubic_slope(rows, v);
    if (order == 1)
        return;
    values[LIMIT_UU] =
        cubic((Lanes[]){cubic_bend(t[0], u), cubic_bend(t[1], u), cubic_bend(t[2], u), cubic_bend(t[3], u)}, v);
    values[LIMIT_UV] = cubic_slope(slopes, v);
    values[LIMIT_VV] = cubic_bend(rows, v);
}

bool read_limit(LimitReader *reader, const LimitQuery *query, LimitPoint *point)
{
    LimitFace *face = reader->faces + kept_place(query);
    if (face->positions != query->positions || face->face != query->face) {
        face->positions = query->positions;
        face->face = query->face;
        memset(face->is_known, 0, sizeof face->is_known);
    }
    if (!face->is_known[query->channel] && !learn_face(reader, *query, face))
        return false;
    if (!face->is_bicubic[query->channel])
        return read_subdivision(reader->subdivision, query, point, &(bool){false});
    evaluate_bicubic(face->forms + query->channel, query->at[0], query->at[1], query->order, point);
    return true;
}

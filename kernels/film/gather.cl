// Filters a bucket's samples: each pixel that they reach gathers them, and adds them to what other buckets gave it.
#include "base/segment.h"
#include "raster/records.h"

INLINE float curve_weight(global const FilterCurves *filter, uint axis, float scale, float offset)
{
    return filter->weights[axis][(int)min1(abs1(offset) * scale, FILTER_WEIGHTS)];
}

// `pixel` counts from the bucket's corner.
INLINE void gather_pixel(global const Frame *frame, global const FilterCurves *filter, global float *samples, int2 size,
                         int2 pixel, global float *sums)
{
    global const FilmLayout *film = &frame->film;
    int side = (int)frame->raster.side;
    float2 radius = (float2)(filter->radius[0], filter->radius[1]), scale = (FILTER_WEIGHTS - 0.001F) / radius;
    // In cells.
    int2 reach = convert_int2(-round_down4((0.5F - radius).xyxy * (float)side + 1e-3F).xy);
    int2 low = max(pixel * side - reach, (int2)(0)), high = min((pixel + 1) * side + reach, size * side);
    float4 rgba = 0;
    float total = 0;
    for (int y = low.y / side; y * side < high.y; ++y) {
        for (int x = low.x / side; x * side < high.x; ++x) {
            int2 corner = (int2)(x, y) * side, first = max(low - corner, (int2)(0)),
                 end = min(high - corner, (int2)(side));
            float2 shift = convert_float2((int2)(x, y) - pixel) - 0.5F;
            for (int row = first.y; row < end.y; ++row) {
                global const float *record =
                    record_at(frame, samples, ((y * size.x + x) * side + row) * side + first.x);
                for (int column = first.x; column < end.x; ++column, record += frame->raster.record_floats) {
                    global const float *position = record + film->pixel_floats + TAIL_POSITION;
                    float weight = curve_weight(filter, 0, scale.x, position[0] + shift.x) *
                                   curve_weight(filter, 1, scale.y, position[1] + shift.y);
                    rgba += load_four(record + FILM_RGBA) * weight;
                    total += weight;
                    if (!film->pass_count)
                        continue;
                    Shares shares = {weight, weight, weight};
                    add_passes(film, sums, record, &shares);
                }
            }
        }
    }
    store_four(sums + FILM_RGBA, load_four(sums + FILM_RGBA) + rgba);
    sums[FILM_WEIGHT] += total;
    for (uint k = 0; k < film->pass_count; ++k)
        if (film->passes[k].kind == PASS_SAMPLES)
            sums[film->passes[k].film_offset] = (float)(side * side);
}

// `area` is the bucket's, and `reached` the pixels to visit: a corner and a size each.
STAGE gather(global const Frame *restrict frame, global const FilterCurves *restrict filter,
             global float *restrict samples, global float *restrict film, int4 area, int4 reached)
{
    uint start = get_group_id(0) * GATHERED_PIXELS;
    GROUP_FOR (k, min((uint)(reached.z * reached.w) - start, (uint)GATHERED_PIXELS)) {
        int2 pixel = reached.xy + (int2)((int)(start + k) % reached.z, (int)(start + k) / reached.z);
        size_t position = (size_t)(pixel.y - frame->film.crop_y) * frame->film.width + (pixel.x - frame->film.crop_x);
        gather_pixel(frame, filter, samples, area.zw, pixel - area.xy, film + position * frame->film.pixel_floats);
    }
}

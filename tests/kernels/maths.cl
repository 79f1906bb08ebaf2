// The kernels' own approximations and random numbers.
#include "base/random.h"
#include "base/warps.h"

PROBE(approximate, float4, float8)
{
    PROBE_FOR(i)
    {
        float4 x = input[i];
        output[i] =
            (float8)(circle_point(x.x), angle_of(x.y, x.z), rough_log2(x.w), halves_to_floats((uint4)(i & 0xffff)));
    }
}

// A direction through both maps of the sphere and back.
PROBE(round_trip, float4, float8)
{
    PROBE_FOR(i)
    output[i] = (float8)(equal_area_direction(equal_area_position(input[i].xyz)), 0,
                         latitude_longitude_direction(latitude_longitude_position(input[i].xyz)), 0);
}

// The input is the first sample's index.
PROBE(draw, uint, float16)
{
    OPEN_HEAP(heap);
    PROBE_FOR(i)
    {
        Sequence sequence = {12345, reverse_bits(input[0] + i)};
        output[i] = (float16)(random8(heap, sequence, STREAM_BOUNCE, 3), (float8)(random1(sequence, STREAM_ALPHA, 1)));
    }
}

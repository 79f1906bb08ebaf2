// A bucket's samples: where each lies on the film, in the shutter and on the lens, and the buffers that hold them.
#ifndef KERNELS_RASTER_SAMPLES_H
#define KERNELS_RASTER_SAMPLES_H

#include "base/random.h"
#include "film/camera.h"
#include "shared/buckets.h"

// A stage takes `count` samples of this round's `list` from `first` on. The first round has no list, and takes all.
#define BUCKET_PARAMETERS \
    global SampleLayer *restrict layers, global float *restrict samples, global const uint *restrict list, int4 area, \
        uint first, uint count

// How many of them this work-group takes.
INLINE uint own_sample_count(uint count)
{
    return min(sub_sat(count, (uint)get_group_id(0) * SEGMENT_PATHS), (uint)SEGMENT_PATHS);
}

INLINE uint own_sample(global const uint *list, uint first, uint k)
{
    uint position = first + (uint)get_group_id(0) * SEGMENT_PATHS + k;
    return list ? list[position] : position;
}

typedef struct {
    float2 pixel, offset; // the pixel's corner, and the way from there
    uint key, index;      // of its sequence, and in it
    float3 lens_and_time;
} SampleSite;

INLINE SampleSite sample_site(Heap heap, global const Frame *frame, int4 area, uint sample)
{
    uint side = frame->raster.side, rank = sample / (side * side), cell = sample - rank * side * side;
    int2 pixel = area.xy + (int2)((int)(rank % (uint)area.z), (int)(rank / (uint)area.z));
    // Blocks of 8 x 8 pixels share out one sequence, so that their noise cancels under the filter.
    uint key = hash32(hash32((uint)(pixel.y >> 3) * 0x10400U + (uint)(pixel.x >> 3)) + hash32(frame->seed + 1));
    uint index = index_in_block(as_uint2(pixel), side * side) + cell;
    float8 u = random8(heap, (Sequence){key, reverse_bits(index)}, STREAM_CAMERA, 0);
    // A hair off the centre, since a sample exactly on an edge would take the faces on both sides as two layers.
    float2 jitter = frame->raster.has_jitter ? u.s45 : 0.5F + (float2)(1e-3F, 3.7e-4F) * (float)side;
    float step = 1 / (float)(int)side, row = round_down(((float)(int)cell + 0.5F) * step);
    float2 offset = ((float2)((float)(int)cell - row * (float)(int)side, row) + jitter) * step;
    return (SampleSite){convert_float2(pixel), offset, key, index, u.s012};
}

INLINE Ray sample_ray(Heap heap, global const Frame *frame, SampleSite site)
{
    return camera_ray(heap, &frame->camera, site.pixel + site.offset, site.lens_and_time.xy, site.lens_and_time.z);
}

INLINE uint layer_stage(global const SampleLayer *layer) { return layer->hit[2] >> 24; }

INLINE Hit layer_hit(global const SampleLayer *layer) { return unpack_hit(*(global const uint4 *)layer->hit); }

INLINE void set_layer(global SampleLayer *layer, Hit hit, uint stage)
{
    *(global uint4 *)layer->hit = pack_hit(hit, stage);
}

// Shades the sample's own ray and hit. `width` is that of its cone, in pixels.
INLINE Point own_point(SampleSite site, Ray ray, Hit hit, float width, uint paths, uint kind)
{
    uint4 words = pack_hit(hit, RAY_CAMERA);
    return (Point){(float4)(ray.origin, width),
                   (float4)(ray.direction, ray.time),
                   0,
                   {words.x, words.y, words.z, words.w},
                   hash32(site.key + kind),
                   site.index * paths,
                   paths,
                   kind};
}

#endif

// The stages that make tiles of a shadow map, in a wave of their own. A run's samples are the rays of some tiles, texel
// by texel, and each ray's slot is its Trail.
#include "engines/arrival.h"
#include "engines/refill.h"
#include "engines/travel.h"
#include "shadows/lookup.h"
#include "shadows/trail.h"

// A dimmer ray goes on by chance. Which hairs it meets is mostly chance already.
#define DIM_LIGHT (1.0F / 16)
#define DIM_LIGHT_IN_HAIR 0.4F
#define DIM_LIGHT_IN_SMOKE (1.0F / 256)

// A ray from the light keeps these in place of a throughput.
typedef struct {
    float start_depth;
    float width, spread; // of its texel
    bool is_detailed;
} Beam;

INLINE Beam load_beam(Segment segment, uint index)
{
    float4 field = *path_field(segment, index, PATH_THROUGHPUT);
    return (Beam){field.x, field.y, field.z, field.w != 0};
}

INLINE global Trail *ray_trail(global float4 *slots, uint sample) { return (global Trail *)slots + sample; }

// Tiles that overlap get the same rays there.
INLINE Sequence texel_sequence(TileKey key, int2 texel, uint seed, uint sample)
{
    TileKey place = {texel.x, texel.y, key.level, key.view, key.instant, 0};
    return (Sequence){hash32(hash32(hash32(tile_hash(place) + seed) + texel.x) + texel.y), reverse_bits(sample)};
}

INLINE void start_ray(Heap heap, Segment segment, global const Frame *frame, global const TileKey *keys, uint index,
                      uint sample)
{
    global const ShadowMap *map = map_at(heap, keys->map);
    uint row = tile_side(map->is_detailed), number = sample / map->samples;
    TileKey key = keys[number / (row * row)];
    int2 texel = (int2)(key.x, key.y) * tile_step(map) + (int2)((int)(number % row), (int)(number / row % row));
    Path path = camera_path(&frame->camera, sample, texel_sequence(key, texel, frame->seed, sample % map->samples), 0);
    float3 u = map->is_detailed ? random8(heap, path.sequence, STREAM_CAMERA, 0).s012 : 0.5F;
    float side = texel_side(map, key), open = frame->camera.shutter_open, close = frame->camera.shutter_close;
    float time = lerp1(open, close, key.instant == MAP_WHOLE_SHUTTER ? u.z : (float)key.instant / (MAP_INSTANTS - 1));
    float3 across =
        out_of_view(map, key.view, (float3)((convert_float2(texel) + u.xy) * side, key.view != MAP_PARALLEL));
    Ray ray = {map->position.xyz, across, FAR_AWAY, clamp1(time, min1(open, close), max1(open, close)), RAY_SHADOW};
    float4 beam = (float4)(0, 0, side, (float)map->is_detailed);
    Hit start = {4 * MAP_ROUNDING * largest(abs3(ray.origin)), 0, 0, 0}; // past a surface that the light lies in
    if (key.view == MAP_PARALLEL) {
        float depth = -depth_in_scene(map, across);
        beam.xyz = (float3)(depth - 4 * (side + MAP_ROUNDING * abs1(depth)), side, 0);
        ray.direction = map_axis(map);
        ray.origin = across + ray.direction * beam.x;
        start.t = 0;
    }
    store_ray(segment, index, PATH_RAY, ray, start);
    start_in_cameras_medium(heap, segment, index);
    store_path(segment, index, &path);
    *path_field(segment, index, PATH_THROUGHPUT) = beam;
    store_errand(segment, index, (ShadowErrand){1, NO_ACCOUNT, QUEUE_FREE});
}

// As `generate`, for the tiles from `first` on, which are all of one map.
STAGE generate_from_light(WAVE_PARAMETERS, global const Frame *restrict frame, global float4 *restrict slots,
                          global const TileKey *restrict keys, uint first, uint limit, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 0);
    Refill refill = open_refill(segment, limit);
    GROUP_FOR (k, refill.count) {
        uint sample = segment_sample(refill.started + k);
        start_ray(heap, segment, frame, keys + first, take_free_path(segment, refill, k), sample);
        *ray_trail(slots, sample) = clear_trail();
    }
    close_refill(segment, refill);
}

// Dims the ray by its hit, of which `clear` gets through. Returns whether any light is left.
INLINE bool dim_beam(Tracer tracer, uint index, float3 clear)
{
    Path path = load_path(tracer.segment, index);
    Beam beam = load_beam(tracer.segment, index);
    ShadowErrand errand = load_errand(tracer.segment, index);
    Hit hit = load_hit(tracer.segment, index, PATH_RAY);
    float depth = beam.start_depth + hit.t, chance = largest(clear);
    bool is_hair = strand_form(tracer.heap, hit) <= STRAND_CYLINDER;
    if (!beam.is_detailed)
        clear = (float)(average(clear) > 0.5F);
    else if (largest(errand.light) < (is_hair                        ? DIM_LIGHT_IN_HAIR
                                      : hit_medium(tracer.heap, hit) ? DIM_LIGHT_IN_SMOKE
                                                                     : DIM_LIGHT) &&
             chance > 0)
        clear = keep_if(clear / chance, random1(path.sequence, STREAM_ALPHA, path.crossings) < chance);
    float3 loss = errand.light * saturate3(1 - clear);
    global Trail *trail = ray_trail(tracer.slots, path.sample);
    float half_depth = hit_medium(tracer.heap, hit) ? 0.5F * depth_of_lane(hit.lane) /
                                                          length3(load_ray(tracer.segment, index, PATH_RAY).direction)
                                                    : 0;
    Ramp ramp = {depth - half_depth, depth + half_depth, loss};
    if (largest(loss) > 0 && (!beam.is_detailed || (chance == 0 && !is_hair && half_depth == 0)))
        trail->stop = ramp;
    else if (largest(loss) > 0)
        trail->layers = with_ramp(trail->layers, ramp, FADE_RAMPS);
    errand.light -= loss;
    ++path.crossings;
    store_errand(tracer.segment, index, errand);
    store_path(tracer.segment, index, &path);
    return largest(errand.light) > 0;
}

INLINE void cross_caster(Tracer tracer, uint index, float3 clear)
{
    route_path(tracer.segment, index, dim_beam(tracer, index, clear) ? QUEUE_RAY : QUEUE_FREE);
}

#ifdef FEATURE_VOLUMES

// Marches on to the ray's hit, or to a micro-volume that needs its shader. Returns the ray's next queue.
INLINE uint march_beam(Tracer tracer, uint index)
{
    Heap heap = tracer.heap;
    Segment segment = tracer.segment;
    Ray ray = load_ray(segment, index, PATH_RAY);
    Hit hit = load_hit(segment, index, PATH_RAY);
    MediumSet set = media_of_ray(heap, segment, index, ray), ahead = set;
    Crossing marched, none;
    open_crossing(heap, &set, ray, true, &marched, &none);
    float end = load_beam(segment, index).is_detailed ? distance_left(&set, ray, hit) : 0;
    uint queue = QUEUE_TRAVEL;
    Slice slice = next_slice(heap, &marched, set.reached, 0, end);
    for (uint step = 0; slice.passage && queue == QUEUE_TRAVEL; ++step) {
        ahead = set;
        Hit within = enter_slice(&ahead, slice, ray, hit, 0.5F);
        store_hit(segment, index, PATH_RAY, within, ray.kind);
        if (slice.passage->medium->see_through)
            queue = QUEUE_SURFACE;
        else if (!dim_beam(tracer, index,
                           1 - smoke_at(heap, within, ray.origin + ray.direction * within.t, ray).opacity))
            queue = QUEUE_FREE;
        else if (step == TRACKING_STEPS)
            queue = QUEUE_RAY;
        else
            slice = next_slice(heap, &marched, set.reached, slice.end, end);
    }
    if (queue == QUEUE_TRAVEL) {
        Boundary boundary;
        find_boundary(heap, &ray, &hit, &boundary);
        store_boundary(segment, index, boundary);
        store_hit(segment, index, PATH_RAY, hit, ray.kind);
        ahead.reached = hit.t;
        queue = hit.leaf ? QUEUE_SURFACE : QUEUE_MISS;
    }
    store_media(segment, index, PATH_RAY, &ahead);
    return queue;
}

// In place of `travel`.
STAGE march_beams(TRACER_PARAMETERS, uint is_for_samples, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 1 << QUEUE_TRAVEL);
    Tracer tracer = {heap, segment, frame, slots, stacks, constants};
    (void)is_for_samples;
    GROUP_FOR (k, segment.state->counts[QUEUE_TRAVEL])
        route_path(segment, segment.state->queues[QUEUE_TRAVEL][k],
                   march_beam(tracer, segment.state->queues[QUEUE_TRAVEL][k]));
    close_segment(segment);
}

#endif

// Only then can shaders tell that it is a shadow ray.
INLINE void make_shadow_layer(Segment segment, uint index, Hit hit)
{
    Beam beam = load_beam(segment, index);
    Path path = load_path(segment, index);
    path.cone_width = beam.width + beam.spread * hit.t;
    store_path(segment, index, &path);
    store_ray(segment, index, PATH_SHADOW_RAY, load_ray(segment, index, PATH_RAY), hit);
    enqueue(segment, QUEUE_SHADOW_LAYER, index);
}

// Misses and hits to their end, to QUEUE_RAY, or to QUEUE_SHADOW_LAYER if their opacity is not a constant.
STAGE sort_casters(TRACER_PARAMETERS, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 1 << QUEUE_MISS | 1 << QUEUE_SURFACE);
    Tracer tracer = {heap, segment, frame, slots, stacks, constants};
    GROUP_FOR (k, segment.state->counts[QUEUE_MISS])
        route_path(segment, segment.state->queues[QUEUE_MISS][k], QUEUE_FREE);
    GROUP_FOR (k, segment.state->counts[QUEUE_SURFACE]) {
        uint index = segment.state->queues[QUEUE_SURFACE][k];
        Hit hit = load_hit(segment, index, PATH_RAY);
        global const Surface *surface =
            hit_is_see_through(heap, hit) ? HEAP_RECORD(heap, Surface, hit_face(heap, hit).x) : 0;
        if (surface && (surface->alpha_texture || surface->flags & SURFACE_HAS_SHADER))
            make_shadow_layer(segment, index, hit);
        else
            cross_caster(tracer, index, surface ? saturate1(1 - surface->alpha) : 0);
    }
    close_segment(segment);
}

// In place of `shade`: QUEUE_SHADOW_LAYER to QUEUE_RAY or a ray's end.
STAGE cross_casters(TRACER_PARAMETERS, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    OPEN_SEGMENT(segment, 1 << QUEUE_SHADOW_LAYER);
    Tracer tracer = {heap, segment, frame, slots, stacks, constants};
    GROUP_FOR (k, segment.state->counts[QUEUE_SHADOW_LAYER]) {
        uint index = segment.state->queues[QUEUE_SHADOW_LAYER][k];
        Hit hit = load_hit(segment, index, PATH_RAY);
        SurfacePoint point = {.surface = HEAP_RECORD(heap, Surface, hit_face(heap, hit).x)};
        if (HAS_TEXTURES && point.surface->alpha_texture)
            locate_hit(heap, load_ray(segment, index, PATH_RAY), hit, &point);
        cross_caster(tracer, index, saturate3(1 - shadow_opacity(tracer, index, &point)));
    }
    close_segment(segment);
}

// A work-group stores RETIRED_PIXELS texels of the tiles from `first` on.
STAGE store_texels(global const Trail *trails, global uchar *tiles, uint first, uint is_detailed, uint samples)
{
    uint texels = tile_side(is_detailed) * tile_side(is_detailed);
    GROUP_FOR (k, RETIRED_PIXELS) {
        size_t number = get_group_id(0) * RETIRED_PIXELS + k;
        global uchar *tile = tiles + (first + number / texels) * TILE_BYTES;
        if (is_detailed)
            ((global DetailTexel *)tile)[number % texels] = packed_fade(mean_fade(trails + number * samples, samples));
        else
            ((global float *)tile)[number % texels] = trails[number].stop.start;
    }
}

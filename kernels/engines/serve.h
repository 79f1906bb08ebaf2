// Does what a waiting shader asks for, and what follows when a light, shadow or fog shader has ended. A function
// here returns the path's next queue.
#ifndef KERNELS_ENGINES_SERVE_H
#define KERNELS_ENGINES_SERVE_H

#include "engines/callers.h"
#include "lights/lights.h"
#include "shade/terminator.h"
#include "shadows/lookup.h"

// Below this share of the pixel, a shader's ray is not sent.
#define LEAST_IMPORTANCE 1e-3F
// As the length of L.
#define FAR_LIGHT_DISTANCE 1e9F
// In place of a bias: the ray starts clear of a smooth mesh's face.
#define FROM_ABOVE (-FAR_AWAY)

typedef struct {
    Tracer tracer;
    uint index;
    Path path;
    Level level;
} Errand;

INLINE global const Light *asked_light(const Errand *errand)
{
    return scene_light(errand->tracer.heap, words_at(errand->level, LEVEL_LIGHT)->x);
}

// `origin.w` is the bias, 0 on the shading point, or FROM_ABOVE. Returns false for a ray that makes no sense.
INLINE bool launch_ray(const Errand *errand, uint field, float4 origin, float3 direction, float t_max, uint kind)
{
    Level level = errand->level;
    uint4 hit = *words_at(level, LEVEL_HIT);
    float3 normal = field_at(level, LEVEL_FACE_NORMAL)->xyz;
    bool is_to_point = kind == RAY_SHADOW && t_max < 0; // the one in `direction`
    float side = dot3(is_to_point ? direction - origin.xyz : direction, normal);
    bool is_lifted = origin.w == FROM_ABOVE;
    float lift = origin.w == 0 ? times_sign(field_at(level, LEVEL_POSITION)->w, side) : 0;
    Ray ray = {origin.xyz + normal * lift, direction, min1(t_max, FAR_AWAY), field_at(level, LEVEL_DIRECTION)->w, kind};
    if (is_to_point) {
        ray.direction -= ray.origin;
        ray.t_max = 1 - 0x1p-16F;
    }
    float length = length3(ray.direction);
    Hit start = origin.w == 0 ? (Hit){0, hit.y, hit.z, hit.w} : (Hit){min1(origin.w / length, ray.t_max), 0, 0, 0};
    if (is_lifted)
        start = (Hit){0};
    if (!(length > 1e-18F && length < 1e18F && length3(origin.xyz) < 1e18F))
        return false;
    store_ray(errand->tracer.segment, errand->index, field, ray, start);
    return true;
}

INLINE uint send_shadow_ray(const Errand *errand, float4 origin, float3 direction, float t_max, float3 light,
                            uint next_queue)
{
    store_answer(errand->tracer.segment, errand->index, light, next_queue);
    return launch_ray(errand, PATH_SHADOW_RAY, origin, direction, t_max, RAY_SHADOW) ? QUEUE_SHADOW : next_queue;
}

// Whether a shadow ray would end at the map's position, as far short of it as a light shader's does.
INLINE bool ends_at_light(global const ShadowMap *map, float3 from, float4 target)
{
    float3 light = map->position.xyz;
    return target.w == 0 &&
           length3(target.xyz - light) <= 3e-4F * length3(from - light) + MAP_ROUNDING * largest(abs3(light));
}

// Whether it would run against the map's axis until it has left the scene.
INLINE bool runs_along_axis(global const ShadowMap *map, float3 toward, float4 target)
{
    return length3(toward + map_axis(map)) < 1e-4F && (target.w > 0 || depth_in_scene(map, target.xyz) <= 0);
}

// A shader can have its light come from anywhere. Returns false if the map does not look that way.
INLINE bool ask_map(const Errand *errand, Address address, const SurfacePoint *point, float4 from, float4 target,
                    float spread)
{
    Heap heap = errand->tracer.heap;
    Level level = errand->level;
    global const ShadowMap *map = map_at(heap, address);
    float3 toward = unit_or(target.w > 0 ? target.xyz : target.xyz - from.xyz, 0);
    bool is_parallel = !ends_at_light(map, from.xyz, target);
    if (is_parallel && !runs_along_axis(map, toward, target))
        return false;
    float4 direction = *field_at(level, LEVEL_DIRECTION);
    Receiver receiver = {point,       unpack_hit(*words_at(level, LEVEL_HIT)), direction.xyz,
                         direction.w, field_at(level, LEVEL_DPDU)->w,          errand->path.depth > 0};
    Lookup lookup = lookup_for(heap, &errand->tracer.frame->camera, address, is_parallel, receiver, toward);
    lookup.footprint *= spread;
    // Within a few texels of the surface, a point needs the same care as one on it.
    float3 offset = from.xyz - point->position;
    if (abs1(dot3(offset, point->face_normal)) > 4 * lookup.footprint * map->texel_scale) {
        lookup.receiver = RECEIVER_POINT;
        lookup.hit.leaf = 0;
    }
    lookup.position += offset + toward * (from.w == FROM_ABOVE ? 0 : from.w);
    store_lookup(errand->tracer.segment, errand->index, lookup);
    return true;
}

// Sets `point` to the shading point. Both it and `from` are lifted where a smooth mesh would shadow itself.
INLINE float4 shadow_origin(const Errand *errand, float4 from, float3 toward, SurfacePoint *point)
{
    Level level = errand->level;
    load_point(errand->tracer.heap, level, point);
    if (from.w != 0 || !point->surface->normals)
        return from;
    float3 direction = unit_or(toward, point->normal), offset = from.xyz - point->position;
    bool is_lifted = grazes_smooth_face(point, direction) &&
                     lift_point(errand->tracer.heap, point, unpack_hit(*words_at(level, LEVEL_HIT)),
                                field_at(level, LEVEL_DIRECTION)->w, direction);
    return is_lifted ? (float4)(point->position + offset, FROM_ABOVE) : from;
}

// A shadow shader's ray stands for the light's own. One that is lifted still ends where it would have.
INLINE uint find_clearness(const Errand *errand, uint context)
{
    float4 asked = *field_at(errand->level, REQUEST_ORIGIN), direction = *field_at(errand->level, REQUEST_DIRECTION);
    SurfacePoint point;
    float4 from = context == CONTEXT_SHADOW ? shadow_origin(errand, asked, direction.xyz, &point) : asked;
    float t_max = max1(direction.w, 0.0F);
    if (from.w == FROM_ABOVE && t_max > 0)
        direction.xyz += (asked.xyz - from.xyz) / t_max;
    return send_shadow_ray(errand, from, direction.xyz, t_max, 1, QUEUE_CALL);
}

// `target` is as LEVEL_LIGHT_TARGET, and `spread` scales a map's texels.
INLINE uint find_shadow(const Errand *errand, float4 from, float4 target, float spread, float3 colour, uint next_queue)
{
    Address map = HAS_SHADOW_MAPS ? light_map(asked_light(errand)) : 0;
    SurfacePoint point;
    from = shadow_origin(errand, from, target.w > 0 ? target.xyz : target.xyz - from.xyz, &point);
    if (!map || !ask_map(errand, map, &point, from, target, spread))
        return send_shadow_ray(errand, from, target.xyz, target.w > 0 ? FAR_AWAY : -1, colour, next_queue);
    store_answer(errand->tracer.segment, errand->index, colour, next_queue);
    return QUEUE_LOOKUP;
}

// Past a limit the answer is an opaque black.
INLINE uint send_ray(Errand *errand, uint4 request, uint context)
{
    Tracer tracer = errand->tracer;
    Path *path = &errand->path;
    Level level = errand->level;
    bool is_probe = request.y & WANTS_ONLY_DISTANCE;
    float4 direction = *field_at(level, REQUEST_DIRECTION), numbers = *field_at(level, REQUEST_NUMBERS);
    float importance = path->importance * min1(numbers.z, 1.0F);
    if (!can_go_up(tracer.heap, path) ||
        !(is_probe || (path->depth < tracer.frame->max_depth && importance >= LEAST_IMPORTANCE))) {
        *field_at(level, LEVEL_REPLY) = (float4)(0, 0, 0, is_probe ? -1 : 1);
        store_answer(tracer.segment, errand->index, 0, QUEUE_CALL);
        return QUEUE_CALL;
    }
    uint count = request.w >> 16, asked = context >= CONTEXT_LIGHT ? words_at(level, LEVEL_LIGHT)->w : 0;
    save_caller(tracer, errand->index, level, path, is_probe ? -1 : 1);
    *path =
        (Path){.throughput = 1,
               .sample = path->sample,
               .sequence = split_sequence(path, request.z * CONTEXT_COUNT + context + asked, request.w & 0xffff, count),
               .depth = path->depth + 1,
               .eta_squared = 1,
               .cone_width = field_at(level, LEVEL_DPDU)->w,
               .cone_spread = max1(path->cone_spread, 0.1F * saturate1(numbers.w)),
               .level = path->level,
               .lobe_bounces = path->lobe_bounces,
               .flags = PATH_FOR_SHADER | (is_probe ? PATH_ONLY_DISTANCE : 0) |
                        (request.y & WANTS_NO_LIGHTS ? PATH_NO_EMISSION : 0),
               .importance = importance,
               .splits = min(path->splits * count, 1U << 16),
               .requests = path->requests};
    store_path(tracer.segment, errand->index, path);
    bool is_sent = launch_ray(errand, PATH_RAY, *field_at(level, REQUEST_ORIGIN), unit_or(direction.xyz, 0),
                              max1(direction.w, 0.0F), request.y & RAY_ALL);
    return is_sent ? QUEUE_RAY : QUEUE_RETURN;
}

// Hands the level back to whoever asked for the light, and gives the queue that leads there.
INLINE uint return_to_asker(Level level)
{
    uint asker = words_at(level, LEVEL_LIGHT)->y;
    set_context(level, asker);
    return asker == CONTEXT_ENGINE ? QUEUE_SURFACE : QUEUE_CALL;
}

// A shadow shader takes the place of the shadow ray.
INLINE uint deliver_light(const Errand *errand, bool with_shadow)
{
    Level level = errand->level;
    global const Light *light = asked_light(errand);
    float3 colour = field_at(level, LEVEL_LIGHT_COLOUR)->xyz;
    with_shadow &= !(light->flags & LIGHT_SHADOWLESS) && largest(abs3(colour)) > 0;
    if (with_shadow && light->shadow_shader) {
        start_shader(errand->tracer.heap, level, CONTEXT_SHADOW, light->shadow_shader, RESUME_AT_START);
        return QUEUE_CALL;
    }
    uint queue = return_to_asker(level);
    store_answer(errand->tracer.segment, errand->index, colour, queue);
    float4 target = *field_at(level, LEVEL_LIGHT_TARGET);
    return with_shadow ? find_shadow(errand, *field_at(level, LEVEL_LIGHT_FROM), target, 1, colour, queue) : queue;
}

// Returns whether its shadow is needed. Light from outside the cone is dropped if it was asked for with that.
INLINE bool cull_light(Level level)
{
    float4 cone = *field_at(level, LEVEL_LIGHT_CONE);
    float3 toward = field_at(level, LEVEL_LIGHT_VECTOR)->xyz;
    bool with_shadow = words_at(level, LEVEL_LIGHT)->z & ASKED_WITH_SHADOW;
    if (with_shadow && !(dot3(toward, cone.xyz) > cone.w * length3(toward)))
        *field_at(level, LEVEL_LIGHT_COLOUR) = 0;
    return with_shadow;
}

// An even sky is sampled only within the cone.
INLINE LightSample sample_for_cone(Heap heap, global const Light *light, float3 from, float time, float4 cone,
                                   uint manner, float2 u)
{
    if (light->kind != LIGHT_SKY || !(cone.w > -1 && length_squared(cone.xyz) > 0))
        return sample_light(heap, light, from, time, u);
    bool by_cosine = manner & ASKED_BY_COSINE;
    float3 w = by_cosine ? sample_cosine(u) : sample_cap(u * ALMOST_ONE, 1 - cone.w);
    return (LightSample){from_basis(basis_around(cone.xyz), w), light->colour.xyz, 0,
                         by_cosine ? w.z * INVERSE_PI : 1 / (2 * PI * (1 - cone.w))};
}

// Returns false if the light's shader has to run first.
INLINE bool look_at_light(const Errand *errand, uint4 request, uint context)
{
    Heap heap = errand->tracer.heap;
    Level level = errand->level;
    Sequence sequence = split_sequence(&errand->path, request.z * (CONTEXT_ENGINE + 1) + context, 0, 1);
    float4 u = random8(heap, sequence, STREAM_BOUNCE, 0).lo;
    LightPick pick = {request.y, 1};
    if (!(request.w & ASKED_BY_INDEX)) {
        LightGroup group = *HEAP_ELEMENT(heap, LightGroup, scene_header(heap)->light_groups, request.y);
        pick = group.count == 1 ? (LightPick){group.first, 1} : pick_by_share(heap, group.first, group.count, u.z);
    }
    *words_at(level, LEVEL_LIGHT) = (uint4)(pick.index, context, request.w, sequence.key);
    global const Light *light = scene_light(heap, pick.index);
    if (light->kind == LIGHT_SHADER) {
        start_shader(heap, level, CONTEXT_LIGHT, light->as.shader, RESUME_AT_START);
        return false;
    }
    float3 from = field_at(level, LEVEL_LIGHT_FROM)->xyz;
    LightSample sample = sample_for_cone(heap, light, from, field_at(level, LEVEL_DIRECTION)->w,
                                         *field_at(level, LEVEL_LIGHT_CONE), request.w, u.xy);
    bool is_far = light_is_far(light), is_valid = sample.pdf * pick.chance > 0;
    *field_at(level, LEVEL_LIGHT_COLOUR) =
        (float4)(keep_if(sample.radiance * (INVERSE_PI / (sample.pdf * pick.chance)), is_valid), 0);
    *field_at(level, LEVEL_LIGHT_VECTOR) =
        (float4)(keep_if(is_far ? sample.direction * FAR_LIGHT_DISTANCE : sample.target - from, is_valid), 0);
    *field_at(level, LEVEL_LIGHT_TARGET) = (float4)(is_far ? sample.direction : sample.target, is_far);
    return true;
}

INLINE uint serve_request(Tracer tracer, uint index)
{
    Errand errand = {tracer, index, load_path(tracer.segment, index), 0};
    Level level = errand.level = tracer_level(tracer, index, errand.path.level);
    uint4 request = *words_at(level, REQUEST_WORDS);
    uint context = words_at(level, LEVEL_STATE)->y;
    bool with_shadow = false;
    if (request.x == REQUEST_RAY)
        return send_ray(&errand, request, context);
    if (request.x == REQUEST_CLEAR)
        return find_clearness(&errand, context);
    if (request.x == REQUEST_MAP)
        return find_shadow(&errand, *field_at(level, REQUEST_ORIGIN), *field_at(level, REQUEST_DIRECTION),
                           field_at(level, REQUEST_NUMBERS)->x, 1, QUEUE_CALL);
    if (request.x == REQUEST_SHADOW) {
        *words_at(level, LEVEL_LIGHT) = (uint4)(request.y, context, 0U, words_at(level, LEVEL_LIGHT)->w);
        with_shadow = true;
    } else if (request.x == REQUEST_LIGHT) {
        if (!look_at_light(&errand, request, context))
            return QUEUE_CALL;
        with_shadow = cull_light(level);
    } else if (context == CONTEXT_LIGHT) {
        float3 toward = field_at(level, LEVEL_LIGHT_VECTOR)->xyz;
        *field_at(level, LEVEL_LIGHT_TARGET) = (float4)(field_at(level, LEVEL_LIGHT_FROM)->xyz + 0.9998F * toward, 0);
        with_shadow = cull_light(level);
    } else if (context == CONTEXT_FOG) {
        float4 colour = *field_at(level, LEVEL_COLOUR);
        uint queue =
            composite(tracer, index, &errand.path, colour, colour.xyz * saturate3(field_at(level, LEVEL_INDIRECT)->xyz),
                      field_at(level, LEVEL_OPACITY)->xyz);
        store_path(tracer.segment, index, &errand.path);
        return queue;
    }
    return deliver_light(&errand, with_shadow);
}

#endif

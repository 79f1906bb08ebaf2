// How a path scatters at a surface. The classic engine does the same at built-in materials, up to a diffuse bounce.
#ifndef KERNELS_ENGINES_PATH_TRACER_H
#define KERNELS_ENGINES_PATH_TRACER_H

#include "engines/arrival.h"
#include "engines/body_walk.h"
#include "shade/legacy_material.h"
#include "shade/shader_bsdf.h"
#include "shade/terminator.h"
#include "shadows/lookup.h"

// A path at a surface. The steps of scattering fill it in, one after the other.
typedef struct {
    uint index; // of the path in its segment
    Path path;
    Ray ray;
    Hit hit;
    SurfacePoint point;

    Basis frame;
    float3 wo;          // in that frame
    float3 lit_side;    // the shading normal, or zero if light from behind counts too
    float3 viewer_side; // the face normal, turned to the viewer
    Bsdf bsdf;

    float8 random; // four numbers for the bounce, and three for the light
    LightPick pick;
    bool waits_for_light;
    LightSample sample;
    float3 light; // what its shadow ray would bring
    uint light_flags;
} Vertex;

// Returns whether the path scatters here. If not, it has been sent on its way.
INLINE bool begin_vertex(Tracer tracer, Vertex *vertex, uint index, bool is_shadow, bool is_located)
{
    uint field = is_shadow ? PATH_SHADOW_RAY : PATH_RAY;
    vertex->index = index;
    if (!is_shadow && take_step(tracer, index))
        return false;
    vertex->ray = load_ray(tracer.segment, index, field);
    vertex->hit = load_hit(tracer.segment, index, field);
    if (is_located)
        load_point(tracer.heap, tracer_level(tracer, index, path_level(tracer.segment, index)), &vertex->point);
#ifdef FEATURE_MODELS
    // A level does not hold what these need.
    is_located = is_located && !(vertex->point.surface->flags & (SURFACE_HAS_VERTEX_SETS | SURFACE_HAS_NO_BACK));
#endif
    if (!is_located)
        locate_hit(tracer.heap, vertex->ray, vertex->hit, &vertex->point);
    if (is_shadow) {
        cross_shadow_layer(tracer, index, &vertex->point);
        return false;
    }
    Path *path = &vertex->path;
    *path = load_path(tracer.segment, index);
    bool is_back = is_back_at_vertex(path);
    path->wants_occlusion = false;
    uint next = is_back ? QUEUE_SURFACE : arrive(tracer, index, path, vertex->ray, vertex->hit, &vertex->point);
    if (HAS_PASSES && path->wants_occlusion) {
        ask_for_occlusion(tracer, index, path, vertex->ray, vertex->hit, &vertex->point, next);
        path->wants_occlusion = next == QUEUE_SURFACE;
        next = QUEUE_SHADOW;
    }
    if (next == QUEUE_SURFACE)
        return true;
    store_path(tracer.segment, index, path);
    route_path(tracer.segment, index, next);
    return false;
}

// For a stack's random walk. `use` tells the walks at one vertex apart.
INLINE uint walk_seed(const Path *path, uint use)
{
    return hash32(stream_key(path->sequence, STREAM_STACK, path->depth + use * 0x10001U) ^
                  path->sequence.reversed_index);
}

// NOLINTBEGIN(clang-analyzer-core.*): it cannot tell that each loop of scatter() covers the same vertices
INLINE void set_frame(Vertex *vertex, Basis frame)
{
    vertex->frame = frame;
    vertex->wo = max3(to_basis(frame, -vertex->ray.direction), (float3)(-1, -1, 1e-6F));
}

// `material` is 0 unless a stage before has resolved it.
INLINE void shade_material(Tracer tracer, Vertex *vertex, Address material, float side)
{
    Heap heap = tracer.heap;
    const SurfacePoint *point = &vertex->point;
    TexturePoint at;
#ifdef FEATURE_TEXTURES
    if (point->surface->flags & SURFACE_NEEDS_UV)
        at = texture_point(point, vertex->ray.direction,
                           cone_width(&vertex->path, vertex->hit) * tracer.frame->image_sharpness);
#endif
    float3 tint;
    global const Material *resolved =
        material_at(heap, resolve_mix(heap, &vertex->path, vertex->path.depth,
                                      material ? material : point->surface->material, &at, &tint));
    set_frame(vertex, shading_frame(heap, resolved, point, &at, vertex->ray, vertex->hit.instance, side));
    MaterialView view = {heap, resolved, &at, vertex->wo.z, side < 0};
#ifdef FEATURE_HAIR
    if (resolved->kind == MATERIAL_HAIR)
        make_hair(view, vertex->wo, to_basis(vertex->frame, point->dpdv), point->uv.y, &vertex->bsdf);
    else
#endif
        make_any_bsdf(view, &vertex->bsdf);
#ifdef FEATURE_LEGACY
    tint_bsdf(view, tint, &vertex->bsdf);
#endif
}

// A path leaves a body as if it had come to a diffuse surface from straight above.
INLINE void shade_exit(Vertex *vertex)
{
    const SurfacePoint *point = &vertex->point;
    float side = dot3(point->face_normal, vertex->ray.direction);
    vertex->viewer_side = times_sign3(point->face_normal, side);
    vertex->frame = basis_around(times_sign3(point->normal, side));
    vertex->wo = (float3)(0, 0, 1);
    vertex->lit_side = vertex->frame.z;
    clear_bsdf(&vertex->bsdf);
    add_lobe(&vertex->bsdf, exit_lobe(vertex->path.pdf));
}

// The path's throughput has the medium's albedo already.
INLINE void shade_collision(Heap heap, Vertex *vertex)
{
#ifdef FEATURE_VOLUMES
    set_frame(vertex, basis_around(vertex->viewer_side));
    Lobe *lobe = vertex->bsdf.lobes;
    clear_bsdf(&vertex->bsdf);
    set_lobe(lobe, plain_lobe(LOBE_PHASE, 1));
    shape_lobe(lobe, BVH_RECORD(heap, Medium, vertex->hit.leaf)->g);
    lobe->is_turned = true;
    lobe->basis = basis_around((float3)(0, 0, 1));
    count_lobe(&vertex->bsdf, lobe);
#endif
    (void)heap, (void)vertex;
}

INLINE void shade_vertex(Tracer tracer, Vertex *vertex)
{
    if (is_leaving_body(&vertex->path)) {
        shade_exit(vertex);
        return;
    }
    const SurfacePoint *point = &vertex->point;
    float side = times_sign(-1.0F, dot3(point->face_normal, vertex->ray.direction));
    vertex->viewer_side = point->face_normal * side;
    Shaded shaded = shaded_hit(tracer, vertex->index, vertex->path.level, point->surface);
#ifdef FEATURE_SHADERS
    if (shaded.use) {
        ShaderLobes lobes = {frame_of(tracer.heap, shaded.level, CONTEXT_SURFACE),
                             shaded.use->lobe_count,
                             &tracer.frame->from_shading_space,
                             -vertex->ray.direction,
                             vertex->viewer_side,
                             point->normal * side,
                             .is_behind = side < 0};
#ifdef FEATURE_HAIR
        lobes.across = (float4)(point->dpdv, point->uv.y);
#endif
        bool may_choose = HAS_SUBSURFACE || shaded.use->lobe_count > MAX_LOBES;
        set_frame(vertex, make_shader_bsdf(lobes, may_choose ? walk_seed(&vertex->path, 0) : 0, &vertex->bsdf));
    } else if (hit_medium(tracer.heap, vertex->hit))
        shade_collision(tracer.heap, vertex);
    else
#endif
        shade_material(tracer, vertex, shaded.level ? words_at(shaded.level, LEVEL_DPDV)->w : 0, side);
    vertex->lit_side = vertex->bsdf.transmits ? 0 : vertex->frame.z;
    global float4 *cover = HAS_PASSES ? path_cover(tracer, &vertex->path) : 0;
    if (cover && cover->w == COVER_IS_SHARED && is_sharp(&vertex->bsdf)) {
        cover->w = COVER_IS_SHARP;
        vertex->path.throughput = 0;
    }
    if (wants_guides(tracer, &vertex->path))
        record_guides(tracer, &vertex->path, bsdf_colour(&vertex->bsdf, vertex->wo.z), vertex->frame.z,
                      vertex->bsdf.is_rough || has_body(&vertex->bsdf));
}

INLINE void draw_random(Heap heap, Vertex *vertex)
{
    const Path *path = &vertex->path;
    uint turn = path->depth + path->light_group * 0x10001U + (is_leaving_body(path) ? 0x8000U : 0);
    vertex->random = random8(heap, path->sequence, STREAM_BOUNCE, turn);
}

INLINE void choose_light(Heap heap, Vertex *vertex)
{
    vertex->pick.chance = 0;
    if (vertex->bsdf.is_rough && walk_stage(&vertex->path) != WALK_ENTERING)
        vertex->pick =
            pick_light(heap, vertex->path.light_group, vertex->point.position, vertex->lit_side, vertex->random.s6);
}

#ifdef FEATURE_SHADERS

// Asks for a light that has shaders as a surface shader would, or takes the answer when the path is back.
INLINE void consult_light(Tracer tracer, Vertex *vertex)
{
    Path *path = &vertex->path;
    Level level = tracer_level(tracer, vertex->index, path->level);
    if (path->flags & PATH_HAS_LIGHT) {
        float3 colour = max3(load_errand(tracer.segment, vertex->index).light, (float3)(0.0F));
        float3 direction = unit_or(field_at(level, LEVEL_LIGHT_VECTOR)->xyz, vertex->frame.z);
        vertex->sample = (LightSample){direction, colour * PI, vertex->point.position + direction, 1};
        return;
    }
    bool has_shader = vertex->point.surface->flags & SURFACE_HAS_SHADER && !is_leaving_body(path);
    Address use = has_shader ? words_at(level, LEVEL_STATE)->x : 0,
            material = has_shader ? words_at(level, LEVEL_DPDV)->w : 0;
    uint2 face = hit_face(tracer.heap, vertex->hit);
    store_point(level, &vertex->point, vertex->ray, vertex->hit, cone_width(path, vertex->hit),
                (uint2)(face.x, material));
    *words_at(level, LEVEL_STATE) = (uint4)(use, (uint)CONTEXT_ENGINE, face);
    *field_at(level, LEVEL_LIGHT_FROM) = (float4)(vertex->point.position, 0);
    *field_at(level, LEVEL_LIGHT_CONE) = (float4)(vertex->frame.z, vertex->bsdf.transmits ? -2 : 0);
    *words_at(level, REQUEST_WORDS) =
        (uint4)(REQUEST_LIGHT, vertex->pick.index, path->light_group, ASKED_BY_INDEX | ASKED_WITH_SHADOW);
    path->flags |= PATH_HAS_LIGHT;
    vertex->waits_for_light = true;
    vertex->pick.chance = 0;
}

#endif

INLINE void choose_light_point(Tracer tracer, Vertex *vertex)
{
    vertex->waits_for_light = false;
    if (!(vertex->pick.chance > 0))
        return;
    global const Light *light = scene_light(tracer.heap, vertex->pick.index);
#ifdef FEATURE_SHADERS
    if (light->kind == LIGHT_SHADER || light->shadow_shader)
        consult_light(tracer, vertex);
    else
#endif
        vertex->sample = sample_light(tracer.heap, light, vertex->point.position, vertex->ray.time, vertex->random.s45);
}

// A shading normal can reflect light through the true surface, or transmit it to the viewer's own side.
INLINE bool leaks(const Vertex *vertex, float3 wi, float3 direction)
{
    return wi.z * dot3(direction, vertex->viewer_side) <= 0;
}

// By the surface's own normal, before any map bends it.
INLINE bool is_above_normal(const Vertex *vertex, float3 direction)
{
    return dot3(direction, vertex->point.normal) * dot3(vertex->viewer_side, vertex->point.face_normal) > 0;
}

INLINE uint shadow_queue(const Vertex *vertex)
{
    return HAS_SHADOW_MAPS && vertex->light_flags & LIGHT_MAPPED ? QUEUE_LOOKUP : QUEUE_SHADOW;
}

// A light that shaders worked out has its shadow already.
INLINE void aim_at_map(Tracer tracer, const Vertex *vertex, const SurfacePoint *point, global const Light *light)
{
    const Path *path = &vertex->path;
    Receiver receiver = {
        point, vertex->hit, vertex->ray.direction, vertex->ray.time, cone_width(path, vertex->hit), path->depth > 0};
    Lookup lookup = lookup_for(tracer.heap, &tracer.frame->camera, light_map(light), light_is_far(light), receiver,
                               vertex->sample.direction);
    lookup.map = path->flags & PATH_HAS_LIGHT ? 0 : lookup.map;
    store_lookup(tracer.segment, vertex->index, lookup);
}

// Weighs the light's sample, and stores its shadow ray or its lookup.
INLINE void aim_at_light(Tracer tracer, Vertex *vertex)
{
    vertex->light = 0;
    vertex->light_flags = 0;
    if (!(vertex->pick.chance > 0))
        return;
    global const Light *light = scene_light(tracer.heap, vertex->pick.index);
    const LightSample *sample = &vertex->sample;
    float3 wi = to_basis(vertex->frame, sample->direction);
    Response response =
        evaluate_bsdf(&vertex->bsdf, vertex->wo, wi, walk_seed(&vertex->path, vertex->path.light_group + 1));
    float pdf = vertex->pick.chance * sample->pdf;
    float weight = light_can_be_hit(light) ? strategy_weight(pdf, response.pdf) : 1;
    SurfacePoint lifted;
    const SurfacePoint *point = &vertex->point;
    if ((int)grazes_smooth_face(point, sample->direction) & (int)(wi.z > 0) &
        (int)is_above_normal(vertex, sample->direction)) {
        lifted = *point;
        point = lift_point(tracer.heap, &lifted, vertex->hit, vertex->ray.time, sample->direction) ? &lifted : point;
    }
    bool is_valid = (int)(pdf > 0) & ((int)!leaks(vertex, wi, sample->direction) | (int)(point == &lifted));
    vertex->light = keep_if(vertex->path.throughput * response.value * sample->radiance * (weight / pdf), is_valid);

    vertex->light_flags = light->flags;
    global float4 *ledger = vertex->path.depth ? 0 : pass_field(tracer, &vertex->path, PASS_LIGHT);
    if (ledger && !is_plain_diffuse(&vertex->bsdf)) // which a slot starts as
        ledger[LEDGER_SAMPLED_SPLIT] = split_by_lobes(&vertex->bsdf, vertex->wo, wi, response.value);

    if (shadow_queue(vertex) == QUEUE_LOOKUP) {
        aim_at_map(tracer, vertex, point, light);
        return;
    }
    Ray shadow = {departure_point(point, sample->direction), sample->direction, FAR_AWAY, vertex->ray.time, RAY_SHADOW};
    if (!light_is_far(light)) {
        shadow.direction = sample->target - shadow.origin;
        shadow.t_max = 1 - 0x1p-16F;
    }
    if (light->flags & LIGHT_SHADOWLESS || vertex->path.flags & PATH_HAS_LIGHT)
        shadow.t_max = 0;
    store_ray(tracer.segment, vertex->index, PATH_SHADOW_RAY, shadow,
              point == &lifted ? (Hit){0} : departure(vertex->hit));
}

// A smooth bounce is of one lobe alone, and so is a coating's random walk.
INLINE float4 split_of_bounce(const Vertex *vertex, Bounce sample)
{
    bool is_alone = sample.pdf == 0;
#ifdef FEATURE_STACKS
    is_alone |= vertex->bsdf.is_stack;
#endif
    return is_alone ? lobe_split(sample.ray_kind == RAY_GLOSSY ? 1.0F : 0.0F,
                                 sample.wi.z < 0 ? SCATTER_TRANSMISSION : SCATTER_DIFFUSE)
                    : split_by_lobes(&vertex->bsdf, vertex->wo, sample.wi, sample.weight * sample.pdf);
}

// The lowest bit of the count that a kind of ray adds to.
INLINE uint lobe_step(uint ray_kind)
{
    return (ray_kind & RAY_DIFFUSE) / RAY_DIFFUSE | (ray_kind & RAY_GLOSSY) / RAY_GLOSSY << LOBE_COUNT_BITS |
           (ray_kind & RAY_TRANSMISSION) / RAY_TRANSMISSION << 2 * LOBE_COUNT_BITS;
}

// Samples the BSDF and stores the next ray. Returns the path's next queue.
INLINE uint bounce(Tracer tracer, const Vertex *vertex, Path *path)
{
    Bounce sample = sample_bsdf(&vertex->bsdf, vertex->wo, vertex->random.s012, walk_seed(path, 0));
    float3 direction = from_basis(vertex->frame, sample.wi);
    // Mirrored back to its proper side, a ray neither leaks light nor loses it.
    float pdf = sample.pdf;
    if (leaks(vertex, sample.wi, direction)) {
        // No light sample stands in for such a ray, so it takes all of a wide light. A small one would be noise.
        pdf = pdf > 0 && !is_above_normal(vertex, direction) ? max1(pdf, 2.0F) : pdf;
        direction -= vertex->viewer_side * (2 * dot3(direction, vertex->viewer_side));
    }
    global float4 *ledger = path->depth ? 0 : pass_field(tracer, path, PASS_LIGHT);
    if (ledger && !is_plain_diffuse(&vertex->bsdf))
        ledger[LEDGER_BOUNCED_SPLIT] = split_of_bounce(vertex, sample);
    path->throughput *= sample.weight;
    path->eta_squared *= square(sample.eta);
    path->pdf = pdf;
    path->last_normal = vertex->lit_side;
    path->cone_width += path->cone_spread * vertex->hit.t;
    path->cone_spread = max1(path->cone_spread, 0.1F * sample.roughness);
    path->light_group = 0;
    path->walk = WALK_OUTSIDE;
#ifdef FEATURE_SHADERS
    bool is_last = shading_header(tracer.heap)->is_classic &&
                   (sample.roughness >= 1 || sample.ray_kind == RAY_DIFFUSE || has_no_bounce_left(tracer.frame, path));
    path->flags =
        (path->flags & (PATH_HAS_PASSES | PATH_FOR_SHADER)) | PATH_BOUNCED | (is_last ? PATH_ONLY_EMISSION : 0);
#endif
    ++path->depth;
    path->lobe_bounces += lobe_step(sample.ray_kind) & tracer.frame->lobe_counted;
    // What a mirror shows has no noise, and meets a clamp at its true brightness, until next to nothing is left.
    float chance = min1(survival_chance(path) * (sample.pdf > 0 ? 1.0F : 100.0F), 1.0F);
    // No branches: which paths end is as good as random.
    bool goes_on =
        (int)(sample.ray_kind != 0) & (int)(vertex->random.s3 < chance) & (int)(largest(path->throughput) > 0);
    path->throughput /= chance;
    Ray next = {departure_point(&vertex->point, direction), trim_unit(direction), FAR_AWAY, vertex->ray.time,
                sample.ray_kind};
    bool only_seeks_light =
        path->flags & PATH_ONLY_EMISSION ||
        (has_no_bounce_left(tracer.frame, path) && path->pdf > 0 && !shading_header(tracer.heap)->is_classic);
    only_seeks_light &= tracer.frame->ao_factor == 0;
    if (!scene_header(tracer.heap)->can_hit_light)
        goes_on &= !only_seeks_light;
    next.kind |= HAS_PAGING && only_seeks_light ? RAY_SEEKS_LIGHT : 0;
    store_ray(tracer.segment, vertex->index, PATH_RAY, next, departure(vertex->hit));
    return goes_on * QUEUE_RAY + !goes_on * last_queue(path);
}

#ifdef FEATURE_SUBSURFACE

// The walk takes the shadow ray's place, so a path that has one comes back after it. Returns the path's next queue.
INLINE uint go_under(Tracer tracer, const Vertex *vertex, Path path, ShadowErrand errand)
{
    uint queue = shadow_queue(vertex);
    if (largest(errand.light) > 0) {
        path.walk = WALK_ENTERING;
        store_errand(tracer.segment, vertex->index, errand);
    } else {
        const Body *body = &vertex->bsdf.body;
        path.throughput *= body->weight * (vertex->bsdf.chance_sum / body->chance);
        queue = enter_body(&tracer, vertex->index, &path, body, &vertex->point, &vertex->viewer_side);
    }
    store_path(tracer.segment, vertex->index, &path);
    return queue;
}

#endif

// When all lights are sampled, a path comes back to its vertex for each one, and bounces after the last.
// Returns the path's next queue.
INLINE uint leave_vertex(Tracer tracer, const Vertex *vertex)
{
    // In registers: read back from memory in wider pieces than were just written, it would stall a CPU.
    Path copy = vertex->path, *path = &copy;
#ifdef FEATURE_SHADERS
    if (vertex->waits_for_light) {
        store_path(tracer.segment, vertex->index, path);
        return QUEUE_REQUEST;
    }
    path->flags &= ~PATH_HAS_LIGHT;
#endif
    ShadowErrand errand = {vertex->light, light_account(path, path->depth + 1, WAY_SAMPLED, vertex->light_flags),
                           QUEUE_SURFACE};
    bool is_lit = ++path->light_group >= scene_header(tracer.heap)->light_group_count || !vertex->bsdf.is_rough;
#ifdef FEATURE_SUBSURFACE
    if (path->walk == WALK_ENTERING || (is_lit && picks_body(&vertex->bsdf, vertex->random.s2)))
        return go_under(tracer, vertex, copy, errand);
#endif
    if (is_lit)
        errand.next_queue = bounce(tracer, vertex, path);
    store_path(tracer.segment, vertex->index, path);
    store_errand(tracer.segment, vertex->index, errand);
    uint has_shadow = largest(errand.light) > 0;
    return errand.next_queue + has_shadow * (shadow_queue(vertex) - errand.next_queue);
}

// NOLINTEND(clang-analyzer-core.*)

// One loop a step: a CPU overlaps the short turns of each, where one long chain of roots and divisions
// would leave it waiting.
INLINE void scatter(Tracer tracer, Vertex *vertices, uint count)
{
    for (uint k = 0; k < count; ++k)
        draw_random(tracer.heap, vertices + k);
    for (uint k = 0; k < count; ++k)
        shade_vertex(tracer, vertices + k);
    for (uint k = 0; k < count; ++k)
        choose_light(tracer.heap, vertices + k);
    for (uint k = 0; k < count; ++k)
        choose_light_point(tracer, vertices + k);
    for (uint k = 0; k < count; ++k)
        aim_at_light(tracer, vertices + k);
    uint queues[BATCH_SIZE];
    for (uint k = 0; k < count; ++k)
        queues[k] = leave_vertex(tracer, vertices + k);
    for (uint k = 0; k < count; ++k)
        route_path(tracer.segment, vertices[k].index, queues[k]);
}

#endif

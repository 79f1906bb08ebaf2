// The shading point in the camera's space, where shaders work, and the ways to other spaces.
#ifndef KERNELS_VEX_SPACES_H
#define KERNELS_VEX_SPACES_H

#include "trace/pose.h"
#include "vex/call.h"

INLINE float3 camera_vector(const Call *call, float3 v)
{
    return transform_transposed(&call->view->from_shading_space, v);
}
INLINE float3 render_vector(const Call *call, float3 v) { return transform_vector(&call->view->from_shading_space, v); }

INLINE float3 camera_point(const Call *call, float3 p)
{
    return camera_vector(call, p - translation(&call->view->from_shading_space));
}

// From the shading point, which so keeps the digits that a far camera would take from it.
INLINE float3 offset_from_surface(const Call *call, float3 p)
{
    float3 offset = p - camera_point(call, level_field(call, LEVEL_POSITION).xyz);
    return keep_if(offset, largest(abs3(offset)) > 0x1p-22F * largest(abs3(p)));
}

INLINE bool is_on_surface(const Call *call, float3 p) { return largest(abs3(offset_from_surface(call, p))) == 0; }

INLINE float3 render_point(const Call *call, float3 p)
{
    return level_field(call, LEVEL_POSITION).xyz + render_vector(call, offset_from_surface(call, p));
}

INLINE float3 step_to_corner(const Call *call, uint corner) { return corner_step(call->level, corner).xyz; }

INLINE float3 point_at_corner(const Call *call, uint field, uint corner)
{
    float3 p = camera_point(call, level_field(call, field).xyz);
    return corner ? p + camera_vector(call, step_to_corner(call, corner)) : p;
}

INLINE float3 shading_position(const Call *call, uint corner) { return point_at_corner(call, LEVEL_POSITION, corner); }

INLINE float3 incident_vector(const Call *call, uint corner)
{
    float3 incident = level_field(call, LEVEL_DIRECTION).xyz * as_float(words_at(call->level, LEVEL_HIT)->x);
    return camera_vector(call, corner ? incident + step_to_corner(call, corner) : incident);
}

INLINE float3 lit_point(const Call *call, uint corner) { return point_at_corner(call, LEVEL_LIGHT_FROM, corner); }

INLINE float3 shading_normal(const Call *call, uint corner)
{
    float3 n = level_field(call, LEVEL_NORMAL).xyz;
    bool bends = IS_SHAPES && corner && call->use->flags & USE_READS_CURVATURE;
    return camera_vector(call, bends ? n + level_field(call, LEVEL_BENDS + corner - 1).xyz : n);
}

INLINE float2 shading_uv(const Call *call, uint corner)
{
    float2 uv = (float2)(level_field(call, LEVEL_FACE_NORMAL).w, level_field(call, LEVEL_NORMAL).w);
    return corner ? uv + corner_step(call->level, corner).w * (float2)(corner == 1, corner == 2) : uv;
}

INLINE float shutter_time(const Call *call)
{
    global const Camera *camera = &call->view->camera;
    float span = camera->shutter_close - camera->shutter_open;
    return span != 0 ? (level_field(call, LEVEL_DIRECTION).w - camera->shutter_open) / span : 0;
}

INLINE void store_displaced(const Call *call, float3 p, float3 n)
{
    store_output(call, LEVEL_OFFSET, (float4)(render_vector(call, offset_from_surface(call, p)), 0));
    store_output(call, LEVEL_NEW_NORMAL, (float4)(render_vector(call, n), 0));
}

INLINE global const ShapeFacts *own_space(const Call *call)
{
    return IS_SHAPES ? surface_facts(call) : HEAP_RECORD(call->heap, ShapeFacts, call->use->space);
}

// The instance that a surface's own space lies in, or 0.
INLINE Address own_instance(const Call *call) { return IS_SHAPES ? words_at(call->level, LEVEL_HIT)->w : 0; }

INLINE float3 into_object(const Call *call, uint what, float3 v)
{
    v = what == AS_POINT ? render_point(call, v) : render_vector(call, v);
    v = into_instance(call->heap, own_instance(call), level_field(call, LEVEL_DIRECTION).w, what, v);
    return carry(&own_space(call)->to_object, &own_space(call)->from_object, what, v);
}

INLINE float3 out_of_object(const Call *call, uint what, float3 v)
{
    v = carry(&own_space(call)->from_object, &own_space(call)->to_object, what, v);
    v = out_of_instance(call->heap, own_instance(call), level_field(call, LEVEL_DIRECTION).w, what, v);
    return what == AS_POINT ? camera_point(call, v) : camera_vector(call, v);
}

// A light's NDC is a view of 90 degrees along its axis.
INLINE float3 into_ndc(const Call *call, uint what, float3 v)
{
    v = IS_LIGHTS ? into_object(call, what, v) : carry(&call->view->to_ndc, &call->view->from_ndc, what, v);
    if (what == AS_POINT && (IS_LIGHTS || call->view->camera.kind != CAMERA_ORTHOGRAPHIC))
        v.xy = v.z != 0 ? v.xy / v.z : 0;
    return IS_LIGHTS && what == AS_POINT ? (float3)(0.5F + 0.5F * v.xy, v.z) : v;
}

INLINE float3 out_of_ndc(const Call *call, uint what, float3 v)
{
    if (what == AS_POINT && (IS_LIGHTS || call->view->camera.kind != CAMERA_ORTHOGRAPHIC))
        v.xy = (IS_LIGHTS ? 2 * v.xy - 1 : v.xy) * v.z;
    return IS_LIGHTS ? out_of_object(call, what, v) : carry(&call->view->from_ndc, &call->view->to_ndc, what, v);
}

INLINE float3 into_space(const Call *call, uint space, uint what, float3 v)
{
    if (space == SPACE_WORLD)
        return what == AS_POINT ? render_point(call, v) + call->view->render_origin.xyz : render_vector(call, v);
    return space == SPACE_CAMERA ? v : space == SPACE_NDC ? into_ndc(call, what, v) : into_object(call, what, v);
}

INLINE float3 out_of_space(const Call *call, uint space, uint what, float3 v)
{
    if (space == SPACE_WORLD)
        return what == AS_POINT ? camera_point(call, v - call->view->render_origin.xyz) : camera_vector(call, v);
    return space == SPACE_CAMERA ? v : space == SPACE_NDC ? out_of_ndc(call, what, v) : out_of_object(call, what, v);
}

#endif

// A parameter's value: from an attribute, else from the scene, else the default.
#ifndef KERNELS_VEX_PARAMETERS_H
#define KERNELS_VEX_PARAMETERS_H

#include "vex/call.h"
#include "volume/voxels.h"

INLINE global const ShaderValue *shader_value(const Call *call, uint position)
{
    return HEAP_ELEMENT(call->heap, ShaderValue, call->use->values, position);
}

INLINE global const Attribute *attribute_named(Heap heap, global const ShapeFacts *facts, uint name)
{
    for (uint k = 0; facts && k < facts->attribute_count; ++k)
        if (HEAP_ELEMENT(heap, Attribute, facts->attributes, k)->name == name)
            return HEAP_ELEMENT(heap, Attribute, facts->attributes, k);
    return 0;
}

// 0 unless the level's point lies in a medium that has a grid of this name.
INLINE global const VoxelField *field_at_point(Heap heap, Level level, uint name)
{
    Hit hit = unpack_hit(*words_at(level, LEVEL_HIT));
    return hit_medium(heap, hit) ? field_named(heap, BVH_RECORD(heap, Medium, hit.leaf)->named_fields, name) : 0;
}

INLINE float micro_volume_depth(const Call *call)
{
    Hit hit = unpack_hit(*words_at(call->level, LEVEL_HIT));
    return hit_medium(call->heap, hit) ? depth_of_lane(hit.lane) : 0;
}

INLINE global const Attribute *find_attribute(const Call *call, uint name)
{
    return attribute_named(call->heap, shaded_surface(call)->facts ? surface_facts(call) : 0, name);
}

// One number fills all components, and otherwise a missing w is 1.
INLINE float4 attribute_value(Heap heap, global const Attribute *attribute, uint element)
{
    uint count = attribute->components;
    global const float *values = HEAP_ELEMENT(heap, float, attribute->values, (ulong)element *count);
    return count == 1 ? (float4)(values[0])
                      : (float4)(values[0], values[1], count > 2 ? values[2] : 0, count > 3 ? values[3] : 1);
}

OUTLINE float4 apply_attribute(Heap heap, global const ShapeFacts *facts, Level level, uint name, uint corner,
                               float4 otherwise)
{
    global const VoxelField *field = field_at_point(heap, level, name);
    if (field) {
        float3 value = read_field(heap, field, field_at(level, LEVEL_WEIGHTS + corner)->xyz, 0);
        return (float4)(value, field->grids[1] ? 1 : value.x);
    }
    global const Attribute *attribute = attribute_named(heap, facts, name);
    if (!attribute || !attribute->components)
        return otherwise;
    uint4 vertices = attribute->rate == RATE_FACE ? words_at(level, LEVEL_STATE)->w >> facts->face_shift : 0;
    float4 weights = (float4)(1, 0, 0, 0);
    if (attribute->rate == RATE_VERTEX) {
        vertices = *words_at(level, LEVEL_VERTICES);
        weights = *field_at(level, LEVEL_WEIGHTS + corner);
    }
    float4 first = attribute_value(heap, attribute, vertices.x), value = first;
    for (uint k = 1; k < 4 && attribute->rate == RATE_VERTEX; ++k) {
        vertices = vertices.yzwx;
        weights = weights.yzwx;
        value += (attribute_value(heap, attribute, vertices.x) - first) * weights.x;
    }
    return value;
}

INLINE float4 parameter(const Call *call, uint position, uint corner, float4 fallback)
{
    global const ShaderValue *given = shader_value(call, position);
    float4 value = given->is_set ? given->value : fallback;
    return call->facts ? apply_attribute(call->heap, call->facts, call->level, given->name, corner, value) : value;
}

INLINE int int_parameter(const Call *call, uint position, int fallback)
{
    global const ShaderValue *given = shader_value(call, position);
    int value = given->is_set ? *(global const int *)&given->value : fallback;
    float attribute = call->facts ? apply_attribute(call->heap, call->facts, call->level, given->name, 0, NAN).x : NAN;
    return attribute == attribute
               ? (int)round_down(clamp1(attribute, -2e9F, 2e9F) + (abs1(attribute) < 1e6F ? 0.5F : 0))
               : value;
}

INLINE float4 vector_element(const Call *call, uint position, uint index)
{
    return *HEAP_ELEMENT(call->heap, float4, shader_value(call, position)->values, index);
}

INLINE int int_element(const Call *call, uint position, uint index)
{
    return HEAP_ELEMENT(call->heap, int4, shader_value(call, position)->values, index)->x;
}

INLINE float16 matrix_element(const Call *call, uint position, uint index)
{
    return (float16)(vector_element(call, position, 4 * index), vector_element(call, position, 4 * index + 1),
                     vector_element(call, position, 4 * index + 2), vector_element(call, position, 4 * index + 3));
}

#endif

// A path's stack of levels, through which shaders and the stages around them talk. See shared/shaders.h.
#ifndef KERNELS_VEX_LEVEL_H
#define KERNELS_VEX_LEVEL_H

#include "engines/path.h"
#include "shade/footprint.h"
#include "shared/grids.h"
#include "trace/ray.h"

typedef global float4 *Level;

// A level's context is one of the shaders', or one of these.
enum { CONTEXT_ENGINE = CONTEXT_COUNT, CONTEXT_BEFORE_FOG };

// Where a frame's shader goes on: at its start, after a request, or at the start of the code for Of alone.
enum { RESUME_AT_START = 0, RESUME_FOR_OPACITY = 1 << 30 };

// Marks an entry of QUEUE_RUN whose hit is a shadow ray's. Its level is the one above the path's own.
enum { RUN_FOR_SHADOW = 1 << 15 };

// A request's fields: an origin and a bias, a direction and a distance, words that start with its kind, and numbers.
enum { REQUEST_ORIGIN = LEVEL_REQUEST, REQUEST_DIRECTION, REQUEST_WORDS, REQUEST_NUMBERS };
enum { REQUEST_NONE, REQUEST_RAY, REQUEST_CLEAR, REQUEST_LIGHT, REQUEST_SHADOW, REQUEST_MAP };

// Added to a requested ray's kind.
enum { WANTS_ONLY_DISTANCE = 32, WANTS_NO_LIGHTS = 64 };

// How a light is asked for.
enum { ASKED_WITH_SHADOW = 1, ASKED_BY_COSINE = 2, ASKED_BY_INDEX = 4 };

INLINE global const ShadingHeader *shading_header(Heap heap) { return &scene_header(heap)->shading; }

// The same few fields of all a segment's paths lie together, since most paths touch only some: a cache line of them
// on a CPU, one on a GPU. A frame starts at such a group.
enum { FIELD_GROUP = FIELD_STRIDE == 1 ? FRAME_ALIGNMENT : 1 };

INLINE global float4 *field_at(Level level, uint field)
{
    return level + (size_t)(field - field % FIELD_GROUP) * LEVEL_ROW + field % FIELD_GROUP;
}

INLINE global uint4 *words_at(Level level, uint field) { return (global uint4 *)field_at(level, field); }

INLINE Level level_of(Heap heap, global float4 *stacks, uint path, uint level)
{
    global const ShadingHeader *header = shading_header(heap);
    return stacks + (get_group_id(0) * header->level_count + level) * LEVEL_ROW * header->level_size +
           (size_t)path * FIELD_GROUP;
}

INLINE uint path_level(Segment segment, uint path) { return path_words(segment, path, PATH_CALLS)->x & 0xffff; }

INLINE Level frame_of(Heap heap, Level level, uint context)
{
    return level +
           (size_t)(context == CONTEXT_SURFACE ? LEVEL_FRAMES : shading_header(heap)->frames[context]) * LEVEL_ROW;
}

// The lines that nearly every run touches: the point, and the start of the surface's frame.
INLINE void prefetch_level(Heap heap, Level level)
{
    prefetch_line(field_at(level, LEVEL_STATE));

    prefetch_line(field_at(level, LEVEL_DPDU));
    prefetch_line(frame_of(heap, level, CONTEXT_SURFACE));
}

INLINE global const ShaderUse *use_at(Heap heap, Address use) { return HEAP_RECORD(heap, ShaderUse, use); }

INLINE void set_context(Level level, uint context) { ((global uint *)words_at(level, LEVEL_STATE))[1] = context; }

// Makes it the shader that runs next at this level.
INLINE void start_shader(Heap heap, Level level, uint context, Address use, uint resume)
{
    set_context(level, context);
    *words_at(frame_of(heap, level, context), FRAME_HEAD) = (uint4)(use, resume, SHADER_FUEL, 0);
}

INLINE global float4 *lobe_field_at(Level frame, uint lobe, uint field)
{
    return field_at(frame, FRAME_LOBES + lobe * LOBE_FIELDS + field);
}

INLINE uint first_message(global const ShaderUse *use) { return FRAME_LOBES + use->lobe_count * LOBE_FIELDS; }

INLINE bool holds_displaced_messages(global const Surface *surface)
{
    return surface->grid_channels >> GRID_MESSAGE_SHIFT;
}

// The position of a shader's message, or its count of them if it has none of that name.
INLINE uint message_position(Heap heap, global const ShaderUse *use, uint name)
{
    uint position = 0;
    while (position < use->message_count && HEAP_ELEMENT(heap, Message, use->messages, position)->name != name)
        ++position;
    return position;
}

// A sequence of its own for each turn at the path's hit. Its points are shared out among `count` rays of each sample.
INLINE Sequence split_sequence(const Path *path, uint turn, uint index, uint count)
{
    uint hit = hash32(path->sequence.key + hash32((path->crossings << 16 | path->depth) + 1));
    return (Sequence){hash32(hit + turn), reverse_bits(reverse_bits(path->sequence.reversed_index) * count + index)};
}

// dP/du for corner 1, else dP/dv. Where nothing asked for a surface's own, any two tangents do.
INLINE float3 corner_tangent(Level level, uint corner)
{
    if (length_squared(field_at(level, LEVEL_DPDU)->xyz) != 0)
        return field_at(level, corner == 1 ? LEVEL_DPDU : LEVEL_DPDV)->xyz;
    Basis basis = basis_around(field_at(level, LEVEL_FACE_NORMAL)->xyz);
    return corner == 1 ? basis.x : basis.y;
}

INLINE float4 uv_footprint(Level level)
{
#ifdef CONTEXT
    if (CONTEXT == CONTEXT_DISPLACE)
        return *field_at(level, LEVEL_MICROPOLYGON);
#endif

    return cone_footprint(field_at(level, LEVEL_FACE_NORMAL)->xyz, corner_tangent(level, 1), corner_tangent(level, 2),
                          field_at(level, LEVEL_DIRECTION)->xyz, field_at(level, LEVEL_DPDU)->w)
        .in_uv;
}

// From the shading point to the next one along u, for corner 1, or along v. The w is the step in that parameter.
INLINE float4 corner_step(Level level, uint corner)
{
    float2 steps = uv_steps(uv_footprint(level));
    return (float4)(corner_tangent(level, corner), 1) * (corner == 1 ? steps.x : steps.y);
}

// The footprint's two axes, each as so many steps along u and along v. Where the surface's parameters run askew
// to a slanted view, those steps alone span far more than the footprint.
INLINE float4 footprint_in_steps(Level level)
{
    float4 footprint = uv_footprint(level);
    return footprint / (uv_steps(footprint) + 1e-30F).xyxy;
}

// Only the first fault of a render is read, so it does not matter which one stays.
INLINE void report_fault(Segment segment, uint shader, uint place, uint kind)
{
    atomic_max(&segment.state->fault, shader << FAULT_SHADER_SHIFT | place << FAULT_PLACE_SHIFT | kind);
}

#endif

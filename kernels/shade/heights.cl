// Displaces points by pbrt's displacement texture: along the normal, in the shape's own space.
#include "shade/diced_point.h"
#include "shade/texture.h"

STAGE displace_by_texture(DISPLACEMENT_PARAMETERS, HEAP_PARAMETERS)
{
    OPEN_HEAP(heap);
    for (uint index = first_own_point(count), end = own_points_end(count); index < end; ++index) {
        global const DicedPoint *point = points + index;
        global const Input *height = HEAP_RECORD(heap, Input, HEAP_RECORD(heap, Surface, point->surface)->displacement);
        Placing placing = placing_of(heap, point);
        float3 normal = load_triple(point->normal), position = placed_position(placing, point);
        float3 face_normal = unit(placed_normal(placing, load_triple(point->face_normal)));
        float3 dpdu = load_triple(point->dpdu), dpdv = load_triple(point->dpdv);
        PlacedTangents tangents = placed_tangents(placing, point, face_normal);
        float4 sides = tangents.footprint;
        float2 steps = uv_steps(sides) / 2;
        float heights[5]; // here, then on both sides along u and along v
        for (uint k = 0; k < 5; ++k) {
            float2 step = steps * (float2)((k == 1) - (k == 2), (k == 3) - (k == 4));
            TexturePoint at = {.position = position + tangents.dpdu * step.x + tangents.dpdv * step.y,
                               .normal = face_normal,
                               .uv = (float2)(point->u, point->v) + step,
                               .dpdx = tangents.dpdu * sides.x,
                               .dpdy = tangents.dpdu * sides.z + tangents.dpdv * sides.w,
                               .duvdx = sides.xy,
                               .duvdy = sides.zw};
            heights[k] = evaluate_input(heap, height, &at).x;
        }
        dpdu += load_triple(point->bends[0]) * heights[0];
        dpdv += load_triple(point->bends[1]) * heights[0];
        dpdu += normal * ((heights[1] - heights[2]) / (2 * steps.x) - dot3(dpdu, normal));
        dpdv += normal * ((heights[3] - heights[4]) / (2 * steps.y) - dot3(dpdv, normal));
        float3 bent = unit_or(cross3(unit(dpdu), unit(dpdv)), normal);
        global float4 *result = results + (size_t)index * fields;
        result[DISPLACED_OFFSET] = (float4)(transform_vector(&placing.facts->from_object, normal * heights[0]), 0);
        result[DISPLACED_NORMAL] =
            (float4)(transform_transposed(&placing.facts->to_object, times_sign3(bent, dot3(bent, normal))), 0);
    }
}

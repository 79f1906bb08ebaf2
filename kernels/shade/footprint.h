// The ellipse in which a ray's cone falls on a surface.
#ifndef KERNELS_SHADE_FOOTPRINT_H
#define KERNELS_SHADE_FOOTPRINT_H

#include "base/maths.h"

typedef struct {
    float3 across, along; // its two axes
    float4 in_uv;         // the same, as changes of u and v
} Footprint;

INLINE Footprint cone_footprint(float3 n, float3 dpdu, float3 dpdv, float3 direction, float width)
{
    float3 across = unit_or(cross3(n, direction), basis_around(n).x) * width;
    float3 along = cross3(across, n) * (1 / max1(abs1(dot3(n, direction)), 0.01F));
    float3 u_gradient = cross3(dpdv, n), v_gradient = cross3(n, dpdu);
    float area = dot3(dpdu, u_gradient), inverse = abs1(area) > 1e-30F ? 1 / area : 0;
    return (Footprint){
        across, along,
        (float4)(dot3(across, u_gradient), dot3(across, v_gradient), dot3(along, u_gradient), dot3(along, v_gradient)) *
            inverse};
}

// The steps in u and v that span a footprint.
INLINE float2 uv_steps(float4 in_uv) { return root3((in_uv.xy * in_uv.xy + in_uv.zw * in_uv.zw).xyy).xy; }

#endif

// Samples and evaluates the lobes of shaders. Input 0 is wo and their count, 1 to 3 the identity, then come their
// fields, and from HEADER on random numbers or directions. The surface's normal is z.
#undef FEATURE_SHADERS
#define FEATURE_SHADERS
#define LEVEL_ROW 1 // so that fields follow each other
#include "shade/shader_bsdf.h"

enum { HEADER = 32 };

OUTLINE void make_subject(global const float4 *input, Basis *frame, Bsdf *bsdf)
{
    float3 up = (float3)(0, 0, 1);
    ShaderLobes lobes = {(Level)input + 4 - FRAME_LOBES,
                         (int)input[0].w,
                         (global const Affine *)(input + 1),
                         input[0].xyz,
                         up,
                         up,
                         .is_behind = false};
    *frame = make_shader_bsdf(lobes, 0, bsdf);
}

// The direction and 1, then the weight.
PROBE(sample, float4, float8)
{
    Bsdf bsdf;
    Basis frame;
    make_subject(input, &frame, &bsdf);
    PROBE_FOR(i)
    {
        Bounce bounce = sample_bsdf(&bsdf, to_basis(frame, input[0].xyz), input[HEADER + i].xyz, 0);
        output[i] = bounce.ray_kind ? (float8)(from_basis(frame, bounce.wi), 1, bounce.weight, 0) : 0;
    }
}

PROBE(evaluate, float4, float4)
{
    Bsdf bsdf;
    Basis frame;
    make_subject(input, &frame, &bsdf);
    PROBE_FOR(i)
    {
        Response response =
            evaluate_bsdf(&bsdf, to_basis(frame, input[0].xyz), to_basis(frame, input[HEADER + i].xyz), 0);
        output[i] = (float4)(response.value, response.pdf);
    }
}

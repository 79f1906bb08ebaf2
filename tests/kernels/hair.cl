// Samples and evaluates hair. Input 0 is wo and v, 1 the absorption and eta, 2 the roughnesses and the tilt in turns,
// and from HEADER on come random numbers or directions. The fibre runs along x, and v along y.
#undef FEATURE_HAIR
#define FEATURE_HAIR
#include "shade/bsdf.h"

enum { HEADER = 3 };

OUTLINE void make_subject(global const float4 *input, Bsdf *bsdf)
{
    Fibre fibre = {input[1].xyz, hair_variances(input[2].x), hair_scale(input[2].y), input[2].z, input[1].w};
    clear_bsdf(bsdf);
    set_lobe(bsdf->lobes, plain_lobe(LOBE_HAIR, 1));
    make_hair_lobe(bsdf->lobes, fibre, input[0].xyz, (float3)(1, 0, 0), (float3)(0, 1, 0), input[0].w);
    count_lobe(bsdf, bsdf->lobes);
}

// The direction and 1, then the weight.
PROBE(sample, float4, float8)
{
    Bsdf bsdf;
    make_subject(input, &bsdf);
    PROBE_FOR(i)
    {
        Bounce bounce = sample_bsdf(&bsdf, input[0].xyz, input[HEADER + i].xyz, 0);
        output[i] = bounce.ray_kind ? (float8)(bounce.wi, 1, bounce.weight, 0) : 0;
    }
}

PROBE(evaluate, float4, float4)
{
    Bsdf bsdf;
    make_subject(input, &bsdf);
    PROBE_FOR(i)
    {
        Response response = evaluate_bsdf(&bsdf, input[0].xyz, input[HEADER + i].xyz, 0);
        output[i] = (float4)(response.value, response.pdf);
    }
}

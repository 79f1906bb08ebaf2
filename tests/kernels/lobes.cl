// Samples and evaluates lobes and materials. Input 0 is wo, 1 and 2 say what to make, and the rest are
// random numbers or directions.
#include "shade/legacy_material.h"
#include "trace/ray.h"

// Input 1: a kind of lobe, or -1 for the first shape's material; whether wo is behind it.
// Input 2: alpha in x and y, and eta.
OUTLINE void make_subject(Heap heap, global const float4 *input, Bsdf *bsdf)
{
    int kind = (int)input[1].x;
    if (kind < 0) {
        global const WideNode *root = HEAP_RECORD(heap, WideNode, scene_header(heap)->bvh_root);
        Address surface = BVH_RECORD(heap, AnalyticShape, root->links.children[0])->surface;
        TexturePoint point = {0};
        global const Material *material = HEAP_RECORD(heap, Material, HEAP_RECORD(heap, Surface, surface)->material);
        make_any_bsdf((MaterialView){heap, material, &point, input[0].z, input[1].y > 0}, bsdf);
        return;
    }
    Lobe lobe = plain_lobe(kind, 1);
    if (kind == LOBE_DIELECTRIC)
        lobe = dielectric_lobe(1, input[2].xy, input[2].z, 1, 1);
    else if (kind != LOBE_STRAIGHT && kind >= LOBE_SHEEN)
        lobe = facet_lobe(kind, 1, input[2].xy, input[2].z, kind == LOBE_CONDUCTOR ? 3 : 1);
    clear_bsdf(bsdf);
    add_lobe(bsdf, lobe);
}

// The direction with its pdf, then the weight, without the compression of radiance, and whether it is smooth.
PROBE(sample, float4, float8)
{
    OPEN_HEAP(heap);
    Bsdf bsdf;
    make_subject(heap, input, &bsdf);
    PROBE_FOR(i)
    {
        Bounce bounce = sample_bsdf(&bsdf, input[0].xyz, input[3 + i].xyz, hash32(i));
        output[i] =
            bounce.ray_kind ? (float8)(bounce.wi, bounce.pdf, bounce.weight * square(bounce.eta), bounce.pdf == 0) : 0;
    }
}

PROBE(evaluate, float4, float4)
{
    OPEN_HEAP(heap);
    Bsdf bsdf;
    make_subject(heap, input, &bsdf);
    PROBE_FOR(i)
    {
        Response response = evaluate_bsdf(&bsdf, input[0].xyz, input[3 + i].xyz, hash32(i));
        output[i] = (float4)(response.value, response.pdf);
    }
}

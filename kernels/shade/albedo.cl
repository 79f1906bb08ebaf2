// Tabulates what coatings reflect and let through, by sampling the lobes themselves.
#include "base/segment.h"
#include "shade/lobes.h"

#ifndef ALBEDO_SAMPLES // fewer only under a simulator, where the values do not matter
#define ALBEDO_SAMPLES 1024
#endif

// A rank-1 lattice. The fourth dimension turns the view about the normal.
INLINE float4 lattice_point(uint index)
{
    uint4 bits = (2 * index + 1) * (0x80000000U / ALBEDO_SAMPLES) * (uint4)(1, 275, 421, 231);
    return convert_float4(bits >> 8) * 0x1p-24F;
}

// The weight of a sample if it is of the wanted kind, times what the coating's medium lets through.
INLINE float sampled_weight(Lobe lobe, float3 wo, float4 u, uint wanted, float thickness)
{
    float pdf = 0;
    LobeSample sample = sample_lone_lobe(&lobe, wo, u.xyz, &pdf);
    return sample.ray_kind == wanted ? sample.weight.x * exp(-thickness / max1(abs1(sample.wi.z), 1e-6F)) : 0;
}

INLINE float3 coat_sample(AlbedoRequest request, float3 wo, float4 u)
{
    float2 alpha = (float2)(request.alpha_u, request.alpha_v);
    float eta = request.eta;
    float3 rising = sample_cosine(u.zw);
    return (float3)(sampled_weight(dielectric_lobe(1, alpha, eta, 1, 0), wo, u, RAY_GLOSSY, 0),
                    sampled_weight(dielectric_lobe(eta * eta, alpha, eta, 0, 1), wo, u, RAY_TRANSMISSION,
                                   request.thickness),
                    sampled_weight(dielectric_lobe(exp(-request.thickness / rising.z), alpha, 1 / eta, 1, 0), rising, u,
                                   RAY_GLOSSY, request.thickness));
}

INLINE float3 schlick_sample(AlbedoRequest request, float3 wo, float4 u)
{
    float alpha = request.alpha_u;
    return (float3)(sampled_weight(facet_lobe(LOBE_SCHLICK, 1, alpha, 1, 0), wo, u, RAY_GLOSSY, 0),
                    sampled_weight(facet_lobe(LOBE_SCHLICK, 1, alpha, 0, 1), wo, u, RAY_GLOSSY, 0),
                    sheen_value(max1(alpha, 0.01F), wo, sample_cap(u.xy, 1)) * 2 * PI);
}

// A work-group a row.
STAGE tabulate_albedo(global const AlbedoRequest *requests, global AlbedoRow *rows)
{
    AlbedoRequest request = requests[get_group_id(0)];
    GROUP_FOR (column, ALBEDO_COLUMNS) {
        float cosine = max1(square((float)column / (ALBEDO_COLUMNS - 1)), 1e-4F);
        float3 sum = 0;
        for (uint index = 0; index < ALBEDO_SAMPLES; ++index) {
            float4 u = lattice_point(index);
            float3 wo = (float3)(safe_root(1 - cosine * cosine) * circle_point(u.w), cosine);
            sum += request.kind == ALBEDO_OF_COAT ? coat_sample(request, wo, u) : schlick_sample(request, wo, u);
        }
        rows[get_group_id(0)].columns[column] = (float4)(sum / ALBEDO_SAMPLES, 0);
    }
}

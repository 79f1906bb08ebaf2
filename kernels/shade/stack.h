// A dielectric coating over any base lobe, with a thin medium between, solved by a random walk as in
// Guo, Hasan and Zhao's "Position-Free Monte Carlo Simulation for Arbitrary Layered BSDFs".
#ifndef KERNELS_SHADE_STACK_H
#define KERNELS_SHADE_STACK_H

#include "base/random.h"
#include "shade/lobes.h"
#include "shade/phase.h"

typedef struct {
    Lobe top, base;
    float3 albedo;
    float thickness, g; // the medium's extinction is 1
    uint max_bounces;
} Stack;

// Where the walk is, between the base at height 0 and the top.
typedef struct {
    float3 direction, weight;
    float height;
    float pdf; // of `direction`; 0 after a smooth bounce
    bool is_smooth;
} StackWalk;

enum { STACK_AT_TOP, STACK_AT_BASE, STACK_IN_MEDIUM };

OUTLINE Response evaluate_lone_lobe(const Lobe *lobe, float3 wo, float3 wi) { return evaluate_lobe(lobe, wo, wi); }

INLINE float3 random_triple(uint *state)
{
    float x = next_random(state), y = next_random(state);
    return (float3)(x, y, next_random(state));
}

INLINE float3 flip_z(float3 w) { return (float3)(w.xy, -w.z); }

// The top as the walk sees it from below, in a frame with z flipped.
INLINE Lobe top_from_below(const Stack *stack)
{
    Lobe lobe = stack->top;
    lobe.eta = 1 / lobe.eta;
    return lobe;
}

// Moves to the next event and says where it is.
INLINE uint advance_walk(const Stack *stack, StackWalk *walk, uint *state)
{
    float boundary = walk->direction.z > 0 ? stack->thickness : 0;
    float distance = (boundary - walk->height) / walk->direction.z;
    if (largest(stack->albedo) > 0) {
        float free_path = -log(1 - next_random(state));
        if (free_path < distance) {
            walk->height += free_path * walk->direction.z;
            walk->weight *= stack->albedo;
            return STACK_IN_MEDIUM;
        }
    } else {
        walk->weight *= exp(-distance);
    }
    walk->height = boundary;
    return walk->direction.z > 0 ? STACK_AT_TOP : STACK_AT_BASE;
}

// Returns false if the walk is lost.
INLINE bool scatter_walk(const Stack *stack, const Lobe *underside, uint place, StackWalk *walk, uint *state)
{
    float3 u = random_triple(state), before = walk->direction;
    if (place == STACK_IN_MEDIUM) {
        walk->direction = sample_henyey_greenstein(stack->g, before, u.xy);
        walk->pdf = henyey_greenstein(stack->g, dot3(before, walk->direction));
        walk->is_smooth = false;
        return walk->direction.z != 0;
    }
    bool at_top = place == STACK_AT_TOP;
    LobeSample sample =
        sample_lone_lobe(at_top ? underside : &stack->base, at_top ? flip_z(-before) : -before, u, &walk->pdf);
    walk->direction = at_top ? flip_z(sample.wi) : sample.wi;
    walk->weight *= sample.weight;
    walk->is_smooth &= walk->pdf == 0;
    return sample.ray_kind != 0;
}

INLINE float balance(float pdf, float other) { return pdf == 0 ? 1 : pdf / (pdf + other); }

// An unbiased estimate of the BSDF times the cosine. The walk comes in from wo. It meets the light either
// along one direction sampled inward from wi, or through the top when that is rough.
OUTLINE float3 estimate_stack(const Stack *stack, float3 wo, float3 wi, uint state)
{
    if (wi.z <= 0)
        return 0;
    float3 sum = evaluate_lone_lobe(&stack->top, wo, wi).value;
    Lobe entrance = stack->top, underside = top_from_below(stack), mirror = underside;
    entrance.first = mirror.second = 0;
    float view_pdf = 0, light_pdf = 0;
    LobeSample view = sample_lone_lobe(&entrance, wo, random_triple(&state), &view_pdf);
    LobeSample light = sample_lone_lobe(&entrance, wi, random_triple(&state), &light_pdf);
    if (view.ray_kind != RAY_TRANSMISSION)
        return sum;
    float3 toward_light = -light.wi, radiance = 0;
    if (light.ray_kind == RAY_TRANSMISSION)
        radiance = light.weight * (square(entrance.eta) * wi.z / toward_light.z);

    StackWalk walk = {view.wi, view.weight, stack->thickness, 0, false};
    for (uint bounce = 0; bounce < stack->max_bounces; ++bounce) {
        uint place = advance_walk(stack, &walk, &state);
        if (place == STACK_AT_TOP && !lobe_is_smooth(&underside)) {
            float3 through = evaluate_lone_lobe(&underside, flip_z(-walk.direction), flip_z(wi)).value;
            sum += walk.weight * through * balance(walk.pdf, evaluate_lone_lobe(&entrance, wi, -walk.direction).pdf);
        } else if (place != STACK_AT_TOP && largest(radiance) > 0) {
            float phase = henyey_greenstein(stack->g, dot3(walk.direction, toward_light));
            Response response = {phase, phase};
            if (place == STACK_AT_BASE)
                response = evaluate_lone_lobe(&stack->base, -walk.direction, toward_light);
            float kept = exp((walk.height - stack->thickness) / toward_light.z);
            sum += walk.weight * response.value * radiance * (kept * balance(light_pdf, response.pdf));
        }
        if (!scatter_walk(stack, &mirror, place, &walk, &state) || largest(walk.weight) < 1e-5F)
            break;
    }
    return sum;
}

OUTLINE LobeSample sample_stack(const Stack *stack, float3 wo, float3 u, uint state, bool *is_smooth)
{
    float pdf = 0;
    LobeSample sample = sample_lone_lobe(&stack->top, wo, u, &pdf);
    *is_smooth = pdf == 0;
    if (sample.ray_kind != RAY_TRANSMISSION)
        return sample;
    Lobe underside = top_from_below(stack);
    StackWalk walk = {sample.wi, sample.weight, stack->thickness, 0, pdf == 0};
    for (uint bounce = 0; bounce < stack->max_bounces; ++bounce) {
        uint place = advance_walk(stack, &walk, &state);
        if (!scatter_walk(stack, &underside, place, &walk, &state))
            break;
        if (place == STACK_AT_TOP && walk.direction.z > 0) {
            *is_smooth = walk.is_smooth;
            return (LobeSample){walk.direction, walk.weight, 1,
                                stack->base.kind == LOBE_DIFFUSE ? RAY_DIFFUSE : RAY_GLOSSY};
        }
    }
    return (LobeSample){0};
}

// Only weighs the two sampling strategies against each other, so it need not be the true density.
OUTLINE float approximate_stack_pdf(const Stack *stack, float3 wo, float3 wi)
{
    Lobe lobe = stack->top;
    lobe.second = 0;
    float reflected = fresnel_dielectric(wo.z, lobe.eta), top = evaluate_lone_lobe(&lobe, wo, wi).pdf;
    float inner = max1(wi.z, 0.0F) * INVERSE_PI;
    if (stack->base.kind != LOBE_DIFFUSE) {
        lobe = facet_lobe(LOBE_SCHLICK, 1, stack->base.alpha * lobe.eta + 0.5F * lobe.alpha, 1, 1);
        inner = lerp1(evaluate_lone_lobe(&lobe, wo, wi).pdf, inner, 0.2F);
    }
    return lerp1(inner, top, reflected);
}

#endif

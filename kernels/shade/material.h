// Makes a BSDF from a built-in material's parameters.
#ifndef KERNELS_SHADE_MATERIAL_H
#define KERNELS_SHADE_MATERIAL_H

#include "shade/bsdf.h"
#include "shade/texture.h"

typedef struct {
    Heap heap;
    global const Material *material;
    const TexturePoint *point;
    float cos_view;
    bool is_behind;
} MaterialView;

INLINE float3 colour_input(MaterialView view, uint input)
{
    return evaluate_input(view.heap, view.material->inputs + input, view.point);
}

INLINE float3 albedo_input(MaterialView view, uint input) { return saturate3(colour_input(view, input)); }

INLINE float unit_input(MaterialView view, uint input) { return saturate1(colour_input(view, input).x); }

// From a pair of roughnesses, `input` and the next.
INLINE float2 alpha_input(MaterialView view, uint input)
{
    global const Input *u = view.material->inputs + input;
    float first = colour_input(view, input).x;
    float3 alpha =
        max3((float3)(first, u->texture && u->texture == u[1].texture ? first : colour_input(view, input + 1).x, 0),
             (float3)(0.0F));
    return view.material->flags & MATERIAL_REMAPS_ROUGHNESS ? root3(alpha).xy : alpha.xy;
}

INLINE AlbedoCurve albedo_curve(MaterialView view, float alpha)
{
    float position = view.material->albedo_row_count > 1 ? root(saturate1(alpha)) * (ALBEDO_ROWS - 1) : 0;
    int row = min((int)position, ALBEDO_ROWS - 2);
    AlbedoCurve curve = {HEAP_ELEMENT(view.heap, AlbedoRow, view.material->albedo_rows, row), position - (float)row};
    return curve;
}

INLINE float relative_eta(MaterialView view) { return view.is_behind ? 1 / view.material->eta : view.material->eta; }

// `outside_eta` is the index of what covers the metal.
INLINE Lobe conductor_lobe(MaterialView view, float outside_eta)
{
    float3 eta = 1, k;
    if (view.material->flags & MATERIAL_HAS_METAL_INDEX) {
        eta = colour_input(view, INPUT_METAL_ETA);
        k = colour_input(view, INPUT_METAL_K);
    } else {
        float3 colour = min3(albedo_input(view, INPUT_COLOUR), (float3)(0.9999F));
        k = 2 * root3(colour / (1 - colour));
    }
    return facet_lobe(LOBE_CONDUCTOR, 1, alpha_input(view, INPUT_ROUGHNESS_U), eta / outside_eta, k / outside_eta);
}

INLINE void make_thin_dielectric(MaterialView view, Bsdf *bsdf)
{
    float once = fresnel_dielectric(view.cos_view, view.material->eta), reflected = 2 * once / (1 + once);
    add_lobe(bsdf, facet_lobe(LOBE_SCHLICK, reflected, 0, 1, 1));
    add_lobe(bsdf, plain_lobe(LOBE_STRAIGHT, 1 - reflected));
}

// Exact, because a diffuse base forgets where its light came from: what reaches it, what returns to it
// and what leaves are three factors, all tabulated.
INLINE void make_coated_diffuse(MaterialView view, Bsdf *bsdf)
{
    float2 alpha = alpha_input(view, INPUT_COAT_ROUGHNESS_U);
    AlbedoCurve curve = albedo_curve(view, root(alpha.x * alpha.y));
    float3 coat = albedo_at(curve, view.cos_view), colour = albedo_input(view, INPUT_COLOUR);
    float eta = view.material->eta;
    Lobe top = dielectric_lobe(1, alpha, eta, 1, 0);
    top.chance = coat.x;
    add_lobe(bsdf, top);

    // A geometric series that ends, as pbrt's walk does, after max_bounces.
    float3 returned = colour * coat.z, tail = 1, power = returned;
    for (uint visits = view.material->max_bounces / 2; visits; visits >>= 1, power *= power)
        tail *= visits & 1 ? power : 1;
    Lobe base = plain_lobe(LOBE_UNDER_COAT, colour * (1 - tail) / (1 - returned) * (coat.y / square(eta)));
    base.coat = curve;
    add_lobe(bsdf, base);
}

#ifdef FEATURE_SUBSURFACE

// All that the boundary does not reflect goes in. By similarity, a medium that scatters forward is a thinner one that
// scatters evenly.
INLINE void make_subsurface(MaterialView view, Bsdf *bsdf)
{
    float eta = view.material->eta, trapped = trapping(eta);
    float2 alpha = alpha_input(view, INPUT_COAT_ROUGHNESS_U);
    Lobe top = dielectric_lobe(1, alpha, eta, 1, 0);
    top.chance = lobe_is_smooth(&top) ? fresnel_dielectric(view.cos_view, eta)
                                      : albedo_at(albedo_curve(view, root(alpha.x * alpha.y)), view.cos_view).x;
    add_lobe(bsdf, top);

    float g = clamp1(colour_input(view, INPUT_MEDIUM_G).x, -0.99F, 0.99F);
    float3 colour, loss, extinction;
    if (view.material->flags & MATERIAL_HAS_COEFFICIENTS) {
        float3 absorption = max3(colour_input(view, INPUT_ABSORPTION), (float3)(0.0F));
        extinction = absorption + max3(colour_input(view, INPUT_SCATTERING), (float3)(0.0F)) * (1 - g);
        loss = saturate3(root3(absorption / extinction));
        colour = colour_of_loss(open_loss(loss, trapped));
    } else {
        colour = albedo_input(view, INPUT_COLOUR);
        loss = bounded_loss(loss_of_colour(colour), trapped);
        extinction = extinction_of_path(colour_input(view, INPUT_MEAN_FREE_PATH)) * (1 - g) / (1 - g * loss * loss);
    }
    add_body(bsdf, max1(1 - top.chance, 0.0F), colour, open_extinction(extinction, loss, trapped),
             saturate1(4 * (eta - 1)));
}

#endif
#ifdef FEATURE_STACKS

INLINE void make_stack(MaterialView view, Bsdf *bsdf)
{
    Stack *stack = &bsdf->stack;
    stack->top = dielectric_lobe(1, alpha_input(view, INPUT_COAT_ROUGHNESS_U), view.material->eta, 1, 1);
    stack->base = view.material->flags & MATERIAL_ON_METAL ? conductor_lobe(view, view.material->eta)
                                                           : plain_lobe(LOBE_DIFFUSE, albedo_input(view, INPUT_COLOUR));
    stack->albedo = albedo_input(view, INPUT_MEDIUM_ALBEDO);
    stack->thickness = max1(colour_input(view, INPUT_THICKNESS).x, 0.0F);
    stack->g = clamp1(colour_input(view, INPUT_MEDIUM_G).x, -0.99F, 0.99F);
    stack->max_bounces = view.material->max_bounces;
    bsdf->is_stack = true;
    bsdf->is_rough = !lobe_is_smooth(&stack->top) || !lobe_is_smooth(&stack->base) || largest(stack->albedo) > 0;
}

#endif
#ifdef FEATURE_PRINCIPLED

// Adds a reflection with Schlick's Fresnel term, brightened for the light that facets pass to each other
// (after Turquin). Returns its albedo.
INLINE float add_reflection(MaterialView view, Bsdf *bsdf, float weight, float alpha, float3 f0, float f90)
{
    float3 table = albedo_at(albedo_curve(view, alpha), view.cos_view);
    float3 gain = 1 + f0 * (1 / (table.x + table.y) - 1), albedo = gain * (f0 * table.x + f90 * table.y);
    Lobe lobe = facet_lobe(LOBE_SCHLICK, weight * gain, alpha, f0, f90);
    lobe.chance = weight * average(albedo);
    add_lobe(bsdf, lobe);
    return min1(largest(albedo), 1.0F);
}

// It keeps the light that facets pass to each other.
INLINE void add_sheet(MaterialView view, Bsdf *bsdf, float3 albedo, float alpha)
{
    float3 table = albedo_at(albedo_curve(view, alpha), view.cos_view);
    Lobe lobe = sheet_lobe(albedo / (table.x + table.y), alpha);
    lobe.chance = average(albedo);
    add_lobe(bsdf, lobe);
}

// Coat over sheen over a blend of metal, glass and plastic. Each layer passes on what it does not reflect.
INLINE void make_principled(MaterialView view, Bsdf *bsdf)
{
    float left = 1, coat = unit_input(view, INPUT_COAT);
    if (coat > 0)
        left -= coat * add_reflection(view, bsdf, coat, square(unit_input(view, INPUT_COAT_ROUGHNESS_U)), 0.04F, 1);

    float3 sheen_colour = albedo_input(view, INPUT_SHEEN);
    if (largest(sheen_colour) > 0) {
        float alpha = max1(square(unit_input(view, INPUT_SHEEN_ROUGHNESS)), 0.01F);
        float albedo = albedo_at(albedo_curve(view, alpha), view.cos_view).z;
        Lobe sheen = plain_lobe(LOBE_SHEEN, sheen_colour * (left / max1(albedo, 1.0F)));
        sheen.alpha = alpha;
        sheen.chance *= albedo;
        add_lobe(bsdf, sheen);
        left *= 1 - largest(sheen_colour) * min1(albedo, 1.0F);
    }

    float3 colour = albedo_input(view, INPUT_COLOUR);
    float alpha = square(unit_input(view, INPUT_ROUGHNESS_U)), metal = left * unit_input(view, INPUT_METALLIC);
    if (metal > 0)
        add_reflection(view, bsdf, metal, alpha, colour, 1);
    float glass = (left - metal) * unit_input(view, INPUT_TRANSMITTANCE), plastic = left - metal - glass;
    float sheet = HAS_MODELS && view.material->flags & MATERIAL_IS_SHEET ? glass : 0;
    // Tinted on the way in and again on the way out.
    if (glass > sheet)
        add_lobe(bsdf, dielectric_lobe(glass, alpha, relative_eta(view), 1, root3(colour)));
    if (plastic + sheet > 0) {
        float level = 2 * unit_input(view, INPUT_SPECULAR);
        float3 f0 = fresnel_dielectric(1, view.material->eta);
        if (HAS_MODELS && view.material->flags & MATERIAL_IS_OF_MODEL)
            f0 = saturate3(f0 * colour_input(view, INPUT_MODEL_TINT));
        float reflected =
            add_reflection(view, bsdf, plastic + sheet, alpha, min3(f0 * level, (float3)(1.0F)), min1(level, 1.0F));
        if (sheet > 0)
            add_sheet(view, bsdf, colour * (sheet * (1 - reflected)), alpha);
        float diffuse = plastic * (1 - reflected);
#ifdef FEATURE_SUBSURFACE
        float under = diffuse * unit_input(view, INPUT_SUBSURFACE);
        if (under > 0)
            add_body(bsdf, under, colour, extinction_of_path(colour_input(view, INPUT_MEAN_FREE_PATH)), 0);
        diffuse -= under;
#endif
        add_lobe(bsdf, plain_lobe(LOBE_DIFFUSE, colour * diffuse));
    }
}

#endif
#ifdef FEATURE_HAIR

// The fibre runs along the frame's x. `wo` and `dpdv` are in that frame.
INLINE void make_hair(MaterialView view, float3 wo, float3 dpdv, float v, Bsdf *bsdf)
{
    float around = max1(unit_input(view, INPUT_ROUGHNESS_V), 0.01F);
    float3 absorption = view.material->flags & MATERIAL_HAS_HAIR_COLOUR
                            ? hair_absorption(colour_input(view, INPUT_COLOUR), around)
                            : colour_input(view, INPUT_ABSORPTION);
    // The pigments' values are d'Eon's and others', from "An Energy-Conserving Hair Reflectance Model".
    absorption += max1(colour_input(view, INPUT_EUMELANIN).x, 0.0F) * (float3)(0.419F, 0.697F, 1.37F) +
                  max1(colour_input(view, INPUT_PHEOMELANIN).x, 0.0F) * (float3)(0.187F, 0.4F, 1.05F);
    Fibre fibre = {absorption, hair_variances(max1(unit_input(view, INPUT_ROUGHNESS_U), 0.01F)), hair_scale(around),
                   colour_input(view, INPUT_TILT).x / 360, colour_input(view, INPUT_HAIR_ETA).x};
    clear_bsdf(bsdf);
    set_lobe(bsdf->lobes, plain_lobe(LOBE_HAIR, 1));
    make_hair_lobe(bsdf->lobes, fibre, wo, (float3)(1, 0, 0), dpdv, v);
    count_lobe(bsdf, bsdf->lobes);
}

#endif

// For all kinds but hair.
INLINE void make_bsdf(MaterialView view, Bsdf *bsdf)
{
    clear_bsdf(bsdf);
    switch (view.material->kind) {
    case MATERIAL_DIFFUSE_TRANSMISSION:
        add_lobe(bsdf, plain_lobe(LOBE_TRANSLUCENT, albedo_input(view, INPUT_TRANSMITTANCE)));
        // fall through
    case MATERIAL_DIFFUSE: add_lobe(bsdf, plain_lobe(LOBE_DIFFUSE, albedo_input(view, INPUT_COLOUR))); break;
    case MATERIAL_CONDUCTOR: add_lobe(bsdf, conductor_lobe(view, 1)); break;
    case MATERIAL_DIELECTRIC:
        add_lobe(bsdf, dielectric_lobe(1, alpha_input(view, INPUT_ROUGHNESS_U), relative_eta(view), 1, 1));
        break;
    case MATERIAL_THIN_DIELECTRIC: make_thin_dielectric(view, bsdf); break;
    case MATERIAL_COATED_DIFFUSE: make_coated_diffuse(view, bsdf); break;
#ifdef FEATURE_STACKS
    case MATERIAL_STACK: make_stack(view, bsdf); break;
#endif
#ifdef FEATURE_PRINCIPLED
    case MATERIAL_PRINCIPLED: make_principled(view, bsdf); break;
#endif
#ifdef FEATURE_SUBSURFACE
    case MATERIAL_SUBSURFACE: make_subsurface(view, bsdf); break;
#endif
    default: // an interface within a mix
        add_lobe(bsdf, plain_lobe(LOBE_STRAIGHT, 1));
    }
}

#endif

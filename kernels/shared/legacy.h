// What pbrt-v3's materials keep in a Material.
#ifndef KERNELS_SHARED_LEGACY_H
#define KERNELS_SHARED_LEGACY_H

#include "shared/materials.h"

// A MATERIAL_LEGACY with neither of the first two is a plain sum of lobes.
enum {
    MATERIAL_IS_SUBSTRATE = 1 << 16,
    MATERIAL_IS_DISNEY = 1 << 17,
    MATERIAL_IS_THIN = 1 << 18,
    MATERIAL_IS_TINTED = 1 << 19, // a mix by a colour, or a body whose boundary has the two rough tints
};

enum {
    INPUT_ETA = INPUT_METAL_ETA,
    // The weights of a plain sum. Its diffuse lobes have INPUT_COLOUR and INPUT_TRANSMITTANCE.
    INPUT_ROUGH_REFLECTION = INPUT_SPECULAR,
    INPUT_ROUGH_TRANSMISSION = INPUT_METALLIC,
    INPUT_SMOOTH_REFLECTION = INPUT_COAT,
    INPUT_SMOOTH_TRANSMISSION = INPUT_SHEEN,
    INPUT_MIRROR = INPUT_METAL_K,
    INPUT_STRAIGHT = INPUT_MEDIUM_ALBEDO,
    INPUT_GROOVE_ANGLE = INPUT_THICKNESS,
    // Disney's.
    INPUT_ANISOTROPY = INPUT_ROUGHNESS_V,
    INPUT_SPECULAR_TINT = INPUT_SPECULAR,
    INPUT_SHEEN_TINT = INPUT_SHEEN_ROUGHNESS,
    INPUT_COAT_GLOSS = INPUT_COAT_ROUGHNESS_U,
    INPUT_FLATNESS = INPUT_THICKNESS,
    INPUT_DIFFUSE_TRANSMISSION = INPUT_MEDIUM_G,
};

#define LEAST_LEGACY_ROUGHNESS 1e-3F

// GGX's alpha, from the natural logarithm of a roughness.
SHARED_FUNCTION float legacy_alpha(float x)
{
    return 1.62142F + x * (0.819955F + x * (0.1734F + x * (0.0171201F + x * 0.000640711F)));
}

#endif

// The built-in materials' parameters, and the albedo tables that their coatings read.
#ifndef KERNELS_SHARED_MATERIALS_H
#define KERNELS_SHARED_MATERIALS_H

#include "shared/textures.h"

enum {
    MATERIAL_DIFFUSE,
    MATERIAL_DIFFUSE_TRANSMISSION,
    MATERIAL_CONDUCTOR,
    MATERIAL_DIELECTRIC,
    MATERIAL_THIN_DIELECTRIC,
    MATERIAL_COATED_DIFFUSE,
    MATERIAL_STACK, // a coating with no closed form, over a conductor or a diffuse base
    MATERIAL_PRINCIPLED,
    MATERIAL_SUBSURFACE,
    MATERIAL_HAIR,
    MATERIAL_MIX,
    MATERIAL_INTERFACE,
    MATERIAL_SHADER,
    MATERIAL_MEDIUM, // of a hit within one; it has no inputs
    MATERIAL_LEGACY, // one of pbrt-v3's: see legacy.h
    MATERIAL_KINDS,
};

enum {
    INPUT_COLOUR,
    INPUT_ROUGHNESS_U,
    INPUT_ROUGHNESS_V,
    INPUT_TRANSMITTANCE,
    INPUT_METAL_ETA,
    INPUT_METAL_K,
    INPUT_COAT_ROUGHNESS_U,
    INPUT_COAT_ROUGHNESS_V,
    INPUT_THICKNESS,
    INPUT_MEDIUM_ALBEDO,
    INPUT_MEDIUM_G,
    INPUT_METALLIC,
    INPUT_SPECULAR,
    INPUT_COAT,
    INPUT_SHEEN,
    INPUT_SHEEN_ROUGHNESS,
    INPUT_AMOUNT,
    INPUT_BUMP,
    INPUT_NORMAL,
    INPUT_COUNT,
    // Hair keeps beta_m and beta_n as its two roughnesses, and these in places that it has no other use for.
    INPUT_ABSORPTION = INPUT_METAL_K,
    INPUT_HAIR_ETA = INPUT_METAL_ETA,
    INPUT_EUMELANIN = INPUT_METALLIC,
    INPUT_PHEOMELANIN = INPUT_SPECULAR,
    INPUT_TILT = INPUT_COAT,
    // So does a body. Its boundary has a coat's roughness.
    INPUT_SCATTERING = INPUT_METAL_ETA,
    INPUT_MEAN_FREE_PATH = INPUT_MEDIUM_ALBEDO,
    INPUT_SUBSURFACE = INPUT_THICKNESS, // of the principled material
    INPUT_MODEL_TINT = INPUT_METAL_ETA, // of its specular reflection
};

enum {
    MATERIAL_REMAPS_ROUGHNESS = 1,
    MATERIAL_HAS_METAL_INDEX = 2, // a conductor given by eta and k, not by its colour
    MATERIAL_ON_METAL = 4,
    MATERIAL_BENDS_NORMAL = 8,
    MATERIAL_HAS_HAIR_COLOUR = 16,  // hair given by its colour, not by what it absorbs
    MATERIAL_HAS_COEFFICIENTS = 32, // a body given by what it absorbs and scatters, not by its colour
    MATERIAL_IS_OF_MODEL = 1 << 14, // it has a specular tint, and its normal map follows mirrored uvs
    MATERIAL_IS_SHEET = 1 << 15,    // its glass is a sheet, which does not bend light
    MIX_MAX_DEPTH = 32,
};

// The micropolygon engines do not share what a smoother lobe shows.
#define SHARP_ALPHA 0.05F

typedef struct {
    u32 kind, flags;
    float eta;
    u32 max_bounces; // within a coating
    u32 mixed[2];    // the two materials of a mix
    Address shader;  // a ShaderUse
    Address albedo_rows;
    u32 albedo_row_count; // 1 for the material's own roughness, else ALBEDO_ROWS over all roughnesses
    Input inputs[INPUT_COUNT];
} Material;

// Rows step evenly through the root of alpha, columns through the root of the cosine.
enum { ALBEDO_ROWS = 16, ALBEDO_COLUMNS = 32 };
enum { ALBEDO_OF_COAT, ALBEDO_OF_SCHLICK };

typedef struct {
    u32 kind;
    float eta, thickness;
    float alpha_u, alpha_v;
} AlbedoRequest;

// ALBEDO_OF_COAT: x is reflected, y reaches the base, z is the share of the base's light that returns to it.
// ALBEDO_OF_SCHLICK: x weighs f0, y weighs f90, z is the albedo of sheen.
typedef struct {
    Float4 columns[ALBEDO_COLUMNS];
} AlbedoRow;

#endif

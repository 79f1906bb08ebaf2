// The features that a program is built with, as conditions.
#ifndef KERNELS_BASE_FEATURES_H
#define KERNELS_BASE_FEATURES_H

#ifdef FEATURE_SHADERS
#define HAS_SHADERS true
#else
#define HAS_SHADERS false
#endif

#ifdef FEATURE_PASSES
#define HAS_PASSES true
#else
#define HAS_PASSES false
#endif

#ifdef FEATURE_SUBSURFACE
#define HAS_SUBSURFACE true
#else
#define HAS_SUBSURFACE false
#endif

#ifdef FEATURE_PAGING
#define HAS_PAGING true
#else
#define HAS_PAGING false
#endif

#ifdef FEATURE_SHADOW_MAPS
#define HAS_SHADOW_MAPS true
#else
#define HAS_SHADOW_MAPS false
#endif

#ifdef FEATURE_TEXTURES
#define HAS_TEXTURES true
#else
#define HAS_TEXTURES false
#endif

#ifdef FEATURE_VOLUMES
#define HAS_VOLUMES true
#else
#define HAS_VOLUMES false
#endif

#ifdef FEATURE_MODELS
#define HAS_MODELS true
#else
#define HAS_MODELS false
#endif

#endif

// pbrt-v3. A name that only it has is read in any scene. Where the same text means two things, `is_v3` decides.
#ifndef TESSERA_FORMATS_PBRT_LEGACY_H
#define TESSERA_FORMATS_PBRT_LEGACY_H

#include "formats/pbrt/parser.h"

// legacy.c
bool ends_with_world_end(Bytes text);
// At WorldBegin, when all settings and the version are known.
void settle_legacy_settings(Parser *parser);
// Takes the place of restoring the whole state. The block is off the stack already.
void end_legacy_block(Parser *parser, const GraphicsState *saved);
void read_world_end(Parser *parser);
void free_legacy(Legacy *legacy);

// legacy_materials.c
// Returns false if the statement is not one of pbrt-v3's materials.
bool make_legacy_material(Parser *parser, SceneMaterial *material);
// Notes how the statement made this material, whose parameters must outlive it.
void keep_recipe(Parser *parser, uint32_t material);
// Gives the shape a material of its own, if some of its unused parameters are the current material's.
void override_material(Parser *parser, Shape *shape);

// legacy_shapes.c
// A cone, a paraboloid or a hyperboloid. Returns whether it has any area.
bool get_swept_shape(Parser *parser, Shape *shape);
void get_height_field(Parser *parser, Mesh *mesh);
void get_legacy_alpha(Parser *parser, Shape *shape);

// What these use of materials.c, textures.c and settings.c.
SceneMaterial make_material(Parser *parser);
uint32_t mention_material(Parser *parser, const char *text, bool defines);
Input get_albedo(Parser *parser, const char *name, double fallback);
void get_metal_indices(Parser *parser, const char *prefix, double outside_eta, Material *material);
float get_eta_or(Parser *parser, const char *name, float fallback);
// A texture of one step with these two operands.
Input add_step(Parser *parser, uint32_t kind, Input first, Input second);
// `bounds` are in pixels, unless `is_window`.
void set_crop(Parser *parser, const double bounds[4], bool is_window, Place place);

#endif

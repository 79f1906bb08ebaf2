// The state of reading a pbrt file, shared by the files that handle its directives.
#ifndef TESSERA_FORMATS_PBRT_PARSER_H
#define TESSERA_FORMATS_PBRT_PARSER_H

#include "formats/fourier.h"
#include "formats/model/models.h"
#include "formats/pbrt/names.h"
#include "formats/pbrt/parameters.h"
#include "formats/volume_file.h"
#include "scene/scene.h"
#include "scene/spectrum.h"

// What an Attribute directive can name.
typedef enum { TARGET_SHAPE, TARGET_LIGHT, TARGET_MATERIAL, TARGET_MEDIUM, TARGET_TEXTURE, TARGET_NONE } Target;

typedef struct {
    Transform first;
    const Transform *keys; // one for each of the scene's key times, or NULL if all are the first
} Motion;

// An object that is made for shapes whose transform moves.
typedef struct {
    const Transform *keys;
    uint32_t object, parent; // the parent is the object that the shapes were given in, or 0
    Place place;
    size_t sibling; // the one before with the same parent, from 1
} Carrier;

typedef struct {
    const char *path;
    Bytes text; // kept if it is short and has come twice
    bool is_open, was_read;
} IncludedFile;

typedef struct {
    ARRAY(IncludedFile) files;
    Table names; // as they were typed
    int depth;
    bool is_repeating;                // within a file that has been read before
    uint64_t repeats, repeated_bytes; // of the files that were included there
} Inclusions;

// What AttributeBegin saves.
typedef struct {
    Motion transform;
    uint32_t active_key; // from 1; 0 is all
    uint32_t material, object, displacement;
    uint32_t inside_medium, outside_medium;
    Emission emission;
    bool is_reversed;
    const ColourSpace *space;
    Parameter *attributes[TARGET_NONE];
} GraphicsState;

typedef struct {
    GraphicsState state;
    const char *opener;
    Place place;
} SavedState;

typedef struct {
    const char *type;
    Parameter *parameters;
} Recipe;

// What only pbrt-v3's statements need kept: see legacy.h.
typedef struct {
    bool has_plain_gaussian; // whose radius depends on the version
    double pixel_bounds[4];  // an Integrator's, if `bounds_place` has a file
    Place bounds_place;
    ARRAY(Recipe) recipes;
    ARRAY(FourierFit) fits;
    Table recipe_numbers, fit_paths; // by the material's number, and by the file's path
} Legacy;

typedef struct {
    Scene *scene;
    Warnings *warnings;
    Error *error;
    const char *path; // of the main file; all relative paths start from its folder
    Lexer *lexer;
    Inclusions inclusions;

    // The directive that is being read. `scratch` holds its strings and parameters.
    const char *directive, *type;
    Place place;
    Parameters parameters;
    Pool scratch;

    bool in_world, has_film;
    GraphicsState state;
    ARRAY(SavedState) stack;
    ARRAY(Motion) coordinate_systems;
    bool keys_are_counted;
    Transform *unshared_keys; // nothing but the state has these, so they may change in place
    ARRAY(Carrier) carriers;
    ARRAY(VolumeFile) volume_files;
    Table coordinate_system_names, image_keys, shader_paths, volume_paths;
    Names materials, objects, media, float_textures, spectrum_textures;
    Pool attributes;
    Importer importer;
    bool is_v3;
    Legacy legacy;
} Parser;

#define PARSE_ERROR(parser, ...) set_error_at((parser)->error, (parser)->place, __VA_ARGS__)
#define PARSE_WARNING(parser, ...) warn((parser)->warnings, (parser)->error, (parser)->place, __VA_ARGS__)

static inline bool parser_failed(const Parser *parser) { return parser->error->status != STATUS_OK; }
static inline bool type_is(const Parser *parser, const char *type) { return word_position(type, parser->type) >= 0; }

// parser.c
void read_directives(Parser *parser, const char *name, Bytes text);
// Reads the parameters that follow into parser->parameters.
void read_parameters(Parser *parser, Target target);
// Reads a quoted type into parser->type, then the parameters.
void read_typed(Parser *parser, Target target);
void refuse_unknown_type(Parser *parser, const char *known);
// Warns that the directive's type is not built, says what happens `instead`, and ignores its parameters.
void warn_not_built(Parser *parser, const char *instead);
// A path from the scene, as it can be opened. It lives as long as the scene.
const char *resolve_path(Parser *parser, const char *path);
const char *get_required_path(Parser *parser, const char *name);

// includes.c
// Reads the directives of the file that the scene calls `name`.
void include_file(Parser *parser, const char *name);
void free_inclusions(Inclusions *inclusions);

// ranges.c
void check_camera_ranges(Parser *parser);
// After the last statement.
bool check_scene_ranges(Parser *parser);

// state.c
void read_identity(Parser *parser);
void read_translate(Parser *parser);
void read_scale(Parser *parser);
void read_rotate(Parser *parser);
void read_look_at(Parser *parser);
void read_transform(Parser *parser);
void read_concat_transform(Parser *parser);
void read_coordinate_system(Parser *parser);
void read_coord_sys_transform(Parser *parser);
void read_reverse_orientation(Parser *parser);
void read_colour_space(Parser *parser);
void read_attribute(Parser *parser);
void read_block_begin(Parser *parser);
void read_block_end(Parser *parser);
void read_object_begin(Parser *parser);
void read_object_instance(Parser *parser);
void name_coordinate_system(Parser *parser, const char *name, Motion transform);

// settings.c
void read_option(Parser *parser);
void read_camera(Parser *parser);
// Once its key times are final, puts a moving camera where it is when the shutter opens.
void settle_camera(Parser *parser);
void read_film(Parser *parser);
void read_pixel_filter(Parser *parser);
void read_sampler(Parser *parser);
void read_integrator(Parser *parser);
void read_accelerator(Parser *parser);

// colours.c
// Fills `spectrum` if the parameter gives one, and not three numbers or a texture.
bool parameter_spectrum(Parser *parser, const Parameter *parameter, Spectrum *spectrum);
// For a parameter of three numbers.
Transform parameter_conversion(const Parser *parser, const Parameter *parameter, bool is_light);
Vec3 parameter_colour(Parser *parser, const Parameter *parameter, bool is_light);
Vec3 get_light_colour(Parser *parser, const char *name);

// textures.c
void read_texture(Parser *parser);
Input get_scalar_input(Parser *parser, const char *name, Input fallback);
Input get_colour_input(Parser *parser, const char *name, Input fallback);
// A file or a UDIM set. Each is loaded once for each way in which it is read.
ImageParameters find_images(Parser *parser, const char *path, ImageRole role, float encoding, bool needs_levels);
uint32_t add_image(Parser *parser, const char *path, ImageRole role, float encoding, bool needs_levels);
// An image over the unit square of uv.
uint32_t add_image_texture(Parser *parser, const char *path, ImageRole role, float encoding, uint32_t wrap);

// materials.c
void add_default_material(Parser *parser);
void read_material(Parser *parser);
void read_make_named_material(Parser *parser);
void read_named_material(Parser *parser);
// Its coefficients for a millimetre, in the film's space.
void get_measured_medium(Parser *parser, const char *name, Vec3 *absorption, Vec3 *scattering);

// media.c
void read_make_named_medium(Parser *parser);
void read_medium_interface(Parser *parser);

// models.c
// Of the model that parser->type names.
void read_model_import(Parser *parser);
void get_model_mesh(Parser *parser, bool is_cage, Shape *shape);

// motion.c
void read_active_transform(Parser *parser);
void read_transform_times(Parser *parser);
// Of the active keys.
void change_transform(Parser *parser, Transform transform, bool replaces);
// These two give keys that live as long as the scene. The second gives NULL if they are all the same.
Transform *copy_keys(Parser *parser, Motion motion);
const Transform *current_keys(Parser *parser);
// The first key, for what cannot move. Warns if there are others.
Transform current_transform(Parser *parser);
// If the transform moves, puts the shape in a carrier.
void set_shape_in_motion(Parser *parser, Shape *shape);
// After the last statement. Gives each carrier an instance wherever its parent is.
bool place_carriers(Parser *parser);
// Takes the normals if there is a copy for each key, and returns whether it did.
bool get_normal_keys(Parser *parser, Mesh *mesh);
void get_file_velocity(Parser *parser, Shape *shape);
// Sets the mesh's positions, with any later keys, and its count of vertices.
void get_positions(Parser *parser, Mesh *mesh);

// strands.c. Returns whether there is anything to draw.
bool get_strands(Parser *parser, Shape *shape);

// curved.c
void get_curved(Parser *parser, Shape *shape);
// Its own rate, and pbrt's displacement.
void get_dicing(Parser *parser, Shape *shape);
double get_shading_samples(Parser *parser, double fallback);
void read_dicing_camera(Parser *parser);

// shapes.c
float *to_floats(Parser *parser, const Parameter *parameter);
void read_shape(Parser *parser);
// The RAY_ bits that "invisible" leaves.
uint32_t get_visibility(Parser *parser);
void get_matte(Parser *parser, const char **name, bool *is_holdout);

// shaders.c
// Loads the shader that the parameter `file` names, and gives it the statement's other parameters. Returns the
// binding's number, or 0.
uint32_t bind_shader(Parser *parser, const char *file, uint32_t context);
// Warns of the statement's parameters that nothing took, with the nearest of this binding's.
void warn_of_strangers(Parser *parser, uint32_t binding);
// Keeps the shape's parameters that nothing took.
void get_attributes(Parser *parser, Shape *shape);
void read_displacement(Parser *parser);
void read_atmosphere(Parser *parser);

// shader_strings.c. After the last statement.
bool resolve_shader_strings(Parser *parser);

// lights.c
void read_light_source(Parser *parser);
void read_area_light_source(Parser *parser);

#endif

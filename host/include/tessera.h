// Tessera's C API: load or build a scene, render it, save or read the picture.
//
// A function that can fail returns a status, and says why in `error`. None ends the process or prints.
#ifndef TESSERA_H
#define TESSERA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The values are the exit statuses of the tessera program.
typedef enum {
    TESSERA_OK,
    TESSERA_BAD_INPUT,
    TESSERA_BAD_OPTION,
    TESSERA_DEVICE_FAILED,
    TESSERA_NOT_WRITTEN,
    TESSERA_INTERRUPTED,
    TESSERA_NO_MEMORY,
} TesseraStatus;

typedef struct {
    char message[2048]; // starts with FILE:LINE: if a text file is at fault
} TesseraError;

typedef enum {
    TESSERA_BUILDING,
    TESSERA_COMPILING,
    TESSERA_RENDERING,
    TESSERA_DENOISING,
    TESSERA_MERGING
} TesseraStage;
typedef enum {
    TESSERA_SCENE_ENGINE,
    TESSERA_PBRRAYTRACE,
    TESSERA_RAYTRACE,
    TESSERA_PBRMICROPOLY,
    TESSERA_MICROPOLY
} TesseraEngine;
typedef enum { TESSERA_SCENE_SHADE_AT, TESSERA_AT_VERTICES, TESSERA_AT_CORNER, TESSERA_AT_CENTRE } TesseraShadeAt;
typedef enum {
    TESSERA_SCENE_FILTER,
    TESSERA_BOX,
    TESSERA_TRIANGLE,
    TESSERA_GAUSSIAN,
    TESSERA_MITCHELL,
    TESSERA_CATROM,
    TESSERA_HANNING,
    TESSERA_BLACKMAN,
    TESSERA_SINC,
} TesseraFilter;
typedef enum { TESSERA_DEVICE_PROFILE, TESSERA_CPU_PROFILE, TESSERA_GPU_PROFILE } TesseraProfile;
typedef enum { TESSERA_SCENE_CROP, TESSERA_CROP_PIXELS, TESSERA_CROP_SHARES } TesseraCropUnit;
typedef enum { TESSERA_FORMAT_DEPTH, TESSERA_8_BIT, TESSERA_16_BIT, TESSERA_HALF, TESSERA_FLOAT } TesseraBitDepth;
typedef enum { TESSERA_SRGB_VIEW, TESSERA_FILMIC_VIEW } TesseraView;
typedef enum { TESSERA_USUAL_UP, TESSERA_X_UP, TESSERA_Y_UP, TESSERA_Z_UP } TesseraUp;
typedef enum { TESSERA_USUAL_SPLIT, TESSERA_SPLIT_SAMPLES, TESSERA_SPLIT_ROWS } TesseraSplit;

typedef struct TesseraSession TesseraSession;
typedef struct TesseraScene TesseraScene;
typedef struct TesseraPicture TesseraPicture;
typedef struct TesseraDisplay TesseraDisplay;

// In a number of the options: take the scene's value.
#define TESSERA_FROM_SCENE (-1)
// As clamp_indirect: find it from a short pilot render.
#define TESSERA_AUTOMATIC (-2)

// Start from tessera_default_options(), which leaves everything to the scene.
typedef struct {
    int64_t width, height;
    int64_t samples, seed, max_depth;
    TesseraCropUnit crop_unit;
    double crop[4]; // x0, y0, x1, y1 from the top left, ends excluded
    TesseraFilter filter;
    double filter_width; // in pixels; 0 is the filter's usual width
    double clamp_direct, clamp_indirect;
    bool clamp_report; // keep what tessera_save_clamp_report needs
    bool transparent, all_lights;
    const char *passes; // names of passes and of shaders' exports, with commas between them, or NULL
    TesseraEngine engine;
    int64_t max_diffuse, max_glossy, max_transmission; // bounces of that kind after which a path still scatters
    double ao, ao_distance;
    double shading_samples; // micropolygons in a pixel's area
    int64_t geometry_cache; // most bytes of diced geometry; 0 is what fits the device
    int64_t texture_cache;  // the same for images and volumes
    double noise;           // a region stops short of `samples` once its relative noise is below this; 0 is off
    double time_limit;      // seconds of rendering; 0 is off

    bool no_jitter; // samples lie at the centres of pixels, or in the micropolygon engines of their cells

    // For the micropolygon engines.
    int64_t samples_collect; // along a pixel's side; if only `samples` is given, its root
    int64_t samples_motion;  // times in the shutter at which surfaces are shaded
    int64_t ray_samples;     // paths from a shading point
    int64_t bucket;          // its side, in pixels
    TesseraShadeAt shade_at;
    bool trace_blur;
    bool alpha_is_opacity;   // for a shader that sets Af but not Of
    const char *sample_file; // where tessera_save_samples is to put the samples, as a deep EXR; or NULL

    // For models, alone or in a scene. These take effect when it is loaded, and so do the width and the height, to
    // which a model's camera is fitted.
    int64_t frame;           // its time is this over `fps`. Each frame is also rendered with noise of its own
    bool in_sequence;        // a model is framed for all of its animation, and not for this frame alone
    double fps, shutter;     // the second is how many frames it stays open for; 0 is no blur
    const char *animation;   // a name, or a position from 0; NULL plays the first and all that do not clash with it
    const char *camera;      // likewise, or "auto" to frame a model that is alone; NULL takes the usual one
    const char *environment; // a map that takes the place of the scene's skies, or NULL
    TesseraUp up;            // for framing and for that map
    bool subdivide;          // polygons are the cage of a limit surface

    // A part of a frame, for tessera_merge. A crop is one too.
    int64_t sample_range[2]; // the first of `samples` and the one after the last, or both 0
    int64_t part, parts;     // the first counts from 1; or both 0
    TesseraSplit split;      // how those are cut

    const char *checkpoint;  // a file that the render goes on from if it is there, and saves itself to; or NULL
    double checkpoint_every; // seconds
    bool keeps_unfinished;   // a render that is stopped gives its picture so far, if it has one

    bool denoise; // with Open Image Denoise. The colour as it was rendered is then in noisy.R, .G and .B

    // How files of 8 and 16 bits show the light. Linear files and the picture's channels hold it as it is.
    TesseraView view;
    double exposure; // in stops

    // An index, part of a name, "gpu", "cpu", "gpus", "all", or a list with commas. NULL takes TESSERA_DEVICE or the
    // best one.
    const char *device;
    TesseraSession *session; // or NULL
    TesseraProfile profile;
    int64_t threads; // 0 is all that the process was allotted
    bool strict;     // a warning is an error

    // These are called on the caller's thread, and may be NULL. Returning false stops the render.
    void (*on_warning)(void *user, const char *message);
    void (*on_notice)(void *user, const char *message); // of something that costs time, but is not wrong
    bool (*on_progress)(void *user, TesseraStage stage, double share_done);
    // Now and then, the picture so far, which lasts until this returns. Pixels without a sample are not numbers.
    void (*on_picture)(void *user, const TesseraPicture *picture);
    void *user;
} TesseraOptions;

typedef struct {
    char name[256], vendor[256], platform[256], version[256], driver[256];
    const char *type; // "gpu", "cpu" or "other"
    uint32_t compute_units;
    uint64_t memory_bytes;
    bool is_default;
} TesseraDevice;

typedef struct {
    uint32_t width, height, samples, max_depth;
    const char *camera;
    const char *output; // the name that the scene gives its picture, or NULL
    uint64_t shapes, triangles, patches, quadrics, objects, instances;
    uint64_t materials, textures, images, image_bytes;
    uint64_t lights, emitting_shapes;
    uint64_t shaders; // files
    uint64_t diced_shapes;
    uint64_t cage_faces, nurbs_surfaces, curves, points; // an emitting curved shape counts as its triangles
    uint64_t media, grids, voxels; // a vector counts as three grids, and a tile as all the voxels that it fills
    const char *model_cameras, *model_animations; // for people to read, or NULL
    double light_dimming; // if not 0, a model's own lights were too bright for a picture, and were divided by this
} TesseraContents;

typedef struct {
    const char *name, *type;
    const char *shader; // its file, or NULL
} TesseraMedium;

typedef struct {
    char name[256];
    const char *profile;
    uint64_t paths;
} TesseraDeviceStats;

typedef struct {
    char device[256]; // the first
    const char *engine, *profile;
    uint32_t width, height, samples; // of what was rendered
    uint64_t paths, rays, shadow_rays, surface_shader_runs;
    uint32_t kernels_compiled;
    double clamp_indirect;
    bool is_clamped, found_clamp;
    double clamped_share; // of the light, that the clamps removed
    double load_seconds, compile_seconds, geometry_seconds, render_seconds;
    uint64_t host_peak_bytes, device_peak_bytes, geometry_peak_bytes;
    uint64_t micropolygons, rediced_micropolygons; // the second counts what the geometry cache had to make again
    uint64_t paged_bytes;                          // that the texture cache brought to the device
    uint32_t wanted_samples; // `samples` is the most that a pixel got, which a noise or time limit can make fewer
    bool is_out_of_time, was_resumed;
    uint64_t visibility_samples; // 0 unless a micropolygon engine rendered. Of a merge, those that it read
} TesseraStats;

const char *tessera_version(void);

// Release `devices` with free.
TesseraStatus tessera_list_devices(TesseraDevice **devices, size_t *count, TesseraError *error);

TesseraOptions tessera_default_options(void);

// Refuses what is wrong whatever the scene. Loading and rendering check this too, but only this and rendering refuse
// a denoiser that cannot be loaded.
TesseraStatus tessera_check_options(const TesseraOptions *options, TesseraError *error);

// `path` is a glTF, OBJ, FBX, STL or PLY model by its extension, else a pbrt file. Either may be gzipped. "-" is a
// pbrt file on standard input.
TesseraStatus tessera_load_scene(const char *path, const TesseraOptions *options, TesseraScene **scene,
                                 TesseraError *error);
// The same for the next frame. It frees the scene in `*scene`, which may be NULL, whether or not it succeeds, and keeps
// those of its images and volumes whose files have not changed.
TesseraStatus tessera_load_next_scene(const char *path, const TesseraOptions *options, TesseraScene **scene,
                                      TesseraError *error);

// The same for pbrt text in memory. Messages call it `name`, and the files that it names are sought beside that.
TesseraStatus tessera_read_scene(const char *text, const char *name, const TesseraOptions *options,
                                 TesseraScene **scene, TesseraError *error);

// It has `count` values in one of the three arrays. A bool is the text "true" or "false".
typedef struct {
    const char *declaration; // as "point3 P"
    size_t count;
    const float *floats;
    const int32_t *integers;
    const char *const *texts;
} TesseraParameter;

// One statement of a scene file: Shape "sphere" "float radius" 2 has a keyword, one name and one parameter.
typedef struct {
    const char *keyword;
    const char *names[3];
    const TesseraParameter *parameters;
    size_t parameter_count;
    const double *numbers; // of a transform
    size_t number_count;
} TesseraStatement;

// The same for statements, which it copies. In messages a statement's line is its position, from 1.
TesseraStatus tessera_build_scene(const TesseraStatement *statements, size_t count, const char *name,
                                  const TesseraOptions *options, TesseraScene **scene, TesseraError *error);

TesseraContents tessera_scene_contents(const TesseraScene *loaded);
// Its texts last as long as the scene. They are NULL past the last medium.
TesseraMedium tessera_scene_medium(const TesseraScene *loaded, uint64_t index);
// The path of an image that it reads, or the name of one that is in no file of its own. NULL past the last.
const char *tessera_scene_image(const TesseraScene *loaded, uint64_t index);
void tessera_free_scene(TesseraScene *scene);

// Renders whose options name one session keep their devices and kernels from one to the next. It serves one at a time.
TesseraStatus tessera_open_session(TesseraSession **session, TesseraError *error);
void tessera_close_session(TesseraSession *session);

// On failure the picture is NULL, unless `keeps_unfinished` has left one.
TesseraStatus tessera_render(const TesseraScene *scene, const TesseraOptions *options, TesseraPicture **picture,
                             TesseraError *error);

// Joins the parts of one frame, which are EXR files. Crops and ranges of samples must be of one job, and cover it once.
// Sample files are composited by depth and filtered. Of the options it takes the filter for those, which by default is
// their own, and `denoise` and all that follow it.
TesseraStatus tessera_merge(const char *const *parts, size_t count, const TesseraOptions *options,
                            TesseraPicture **picture, TesseraError *error);

TesseraStats tessera_picture_stats(const TesseraPicture *picture);
// Returns false past the last device that shared the render.
bool tessera_picture_device(const TesseraPicture *picture, size_t index, TesseraDeviceStats *device);
void tessera_free_picture(TesseraPicture *picture);

// NULL past the last.
const char *tessera_picture_channel_name(const TesseraPicture *picture, size_t index);
// A channel such as "R", "A" or "uv.U", or NULL. Pixel i from the top left is at i * stride.
const float *tessera_picture_channel(const TesseraPicture *picture, const char *name, size_t *stride);

// Whether the name's extension is that of a format that can be written.
bool tessera_is_picture_name(const char *path);

// Finds out, before rendering, what would stop the picture from being saved there.
TesseraStatus tessera_check_picture_path(const char *path, TesseraBitDepth depth, TesseraError *error);

// The same for all of a job's files. Unless `scene` is NULL, it also refuses a size that one cannot hold, and
// warns of a depth, a view or an exposure that none would take.
TesseraStatus tessera_check_outputs(const TesseraScene *scene, const TesseraOptions *options, const char *const *paths,
                                    size_t count, TesseraBitDepth depth, TesseraError *error);

// As that with a scene, for a merge. Only saving finds a size that a format cannot hold.
TesseraStatus tessera_check_merge_outputs(const TesseraOptions *options, const char *const *paths, size_t count,
                                          TesseraBitDepth depth, TesseraError *error);

// Replaces the view and the exposure that the picture was rendered with, for the files that are saved from now on.
TesseraStatus tessera_set_picture_view(TesseraPicture *picture, TesseraView view, double exposure, TesseraError *error);

// The extension picks the format, which takes its usual depth if it lacks this one. The file appears whole or not
// at all.
TesseraStatus tessera_save_picture(const TesseraPicture *picture, const char *path, TesseraBitDepth depth,
                                   TesseraError *error);

// A render streams its samples to a file without a name, which goes when the picture is freed. This puts it at the
// options' `sample_file`, whole or not at all.
TesseraStatus tessera_save_samples(const TesseraPicture *picture, TesseraError *error);

// A chart of the light that each indirect clamp would remove and the noise that it would leave, beside a map of the
// light that was removed. It takes a picture's name and format.
TesseraStatus tessera_save_clamp_report(const TesseraPicture *picture, const char *path, TesseraError *error);

// The same two for the picture's figures, as JSON. `total_seconds` is the caller's own measure of the job.
TesseraStatus tessera_check_stats_path(const char *path, TesseraError *error);
TesseraStatus tessera_save_stats(const TesseraPicture *picture, double total_seconds, const char *path,
                                 TesseraError *error);

// Any other file of a job, which appears whole or not at all as these do.
TesseraStatus tessera_save_text(const char *text, const char *path, TesseraError *error);

// What the keys of a preview ask of its caller. These are called on the caller's thread with the options' `user`, and
// may be NULL. `on_save` puts what it has to say in `message`, whether or not it succeeds.
typedef struct {
    void (*on_save)(void *user, const TesseraPicture *picture, TesseraError *message);
    void (*on_print)(void *user, const char *text); // the camera as scene text, or a pixel's values
} TesseraViewHandlers;

// In seconds, until the window has shown the result. Each is 0 if that never happened.
typedef struct {
    double first_picture, camera_input, reload; // the last two are medians
    double paths_per_second;                    // of the last picture that was finished
    uint32_t reloads, reloads_keeping_geometry;
} TesseraViewFigures;

// Opens a window on the scene, and returns when it is closed. A process can have one window at a time. Mistakes in the
// scene are shown there, and go to `on_notice`; the options' handlers are called from another thread.
TesseraStatus tessera_view(const char *path, const TesseraOptions *options, TesseraViewHandlers handlers,
                           TesseraViewFigures *figures, TesseraError *error);

TesseraStatus tessera_save_view_figures(const TesseraViewFigures *figures, const char *path, TesseraError *error);

// A window that shows the pictures that it is given, from a thread of its own.
TesseraStatus tessera_open_display(const char *title, TesseraDisplay **display, TesseraError *error);
// Copies the picture. Returns false once the window has been closed.
bool tessera_show_picture(TesseraDisplay *display, const TesseraPicture *picture);
// If it `waits`, it is left to the person to close.
void tessera_close_display(TesseraDisplay *display, bool waits);

#ifdef __cplusplus
}
#endif

#endif

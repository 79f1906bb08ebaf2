// What the public API's files share.
#ifndef TESSERA_API_INTERNAL_H
#define TESSERA_API_INTERNAL_H

#include "base/file.h"
#include "base/warnings.h"
#include "image/picture.h"
#include "render/render.h"
#include "scene/scene.h"
#include "tessera.h"

struct TesseraScene {
    Scene scene;
    FileLog files; // with the options that it was loaded by among the texts
    double load_seconds;
    Engine checked_engine; // the one that its warnings were given for
};

struct TesseraSession {
    Device *devices;
    size_t count;
    char *wish; // that chose them
    uint32_t threads;
};

struct TesseraPicture {
    Picture picture;
    TesseraStats stats;
    TesseraDeviceStats *devices; // NULL if the stats say all
    size_t device_count;
    ClampFigures clamping;
    Draft sample_file;
    bool is_partial;
    int64_t threads; // the options' limit, which holds for saving too
};

// Hands an outcome to the caller.
TesseraStatus publish(const Error *outcome, TesseraError *error);

bool check_options(const TesseraOptions *options, Error *error);
bool apply_options(const TesseraOptions *options, const Scene *scene, Settings *settings, Error *error);
Engine chosen_engine(const TesseraOptions *options, const Scene *scene);

// `usual` is the one that they leave alone if they name none.
Filter chosen_filter(const TesseraOptions *options, Filter usual);
bool open_chosen_device(const TesseraOptions *options, Device *device, Error *error);
// Keeps those that it has, if they are the ones wished for.
bool open_devices(TesseraSession *session, const TesseraOptions *options, Progress progress, Error *error);
void close_devices(TesseraSession *session);
Profile chosen_profile(const TesseraOptions *options, const Device *device);

bool check_split_options(const TesseraOptions *options, Error *error);
bool apply_split(const TesseraOptions *options, const double scene_crop[4], Settings *settings, Error *error);
bool is_part(const TesseraOptions *options, const Settings *settings);
bool describe_part(Digest scene, const Settings *settings, const RenderFigures *figures, Picture *picture,
                   Error *error);

bool check_view(TesseraView view, double exposure, Error *error);

// Where the options ask for denoising, finds what would stop it and turns its guides on in `settings`. Those that were
// off are the `lent` passes.
bool prepare_denoising(const Scene *scene, const TesseraOptions *options, Settings *settings, uint32_t *lent,
                       Error *error);
bool apply_denoising(const TesseraOptions *options, uint32_t lent, TesseraPicture *picture, Error *error);

typedef struct {
    const char *path;
    Bytes text;                  // if it is in memory
    const TesseraScene *earlier; // NULL, or one whose unchanged images and grids it may copy
} SceneSource;

bool load_scene(SceneSource source, const TesseraOptions *options, TesseraScene **scene, Error *error);

// Gives the picture its stats, and takes over what the figures hold.
void record_figures(const TesseraScene *scene, const Settings *settings, const Device *device, Profile profile,
                    const RenderFigures *figures, TesseraPicture *result);

// Gives a rendered picture its header and its view.
bool finish_picture(const Scene *scene, const Settings *settings, const TesseraOptions *options,
                    TesseraPicture *picture, Error *error);

// Warns of the surface shaders that set nothing for this engine to show.
bool warn_of_black_shaders(const Scene *scene, Engine engine, Warnings *warnings, Error *error);

// Sets the most threads for the calling thread's work; 0 is those that it was allotted. Returns the limit before.
int limit_threads(int64_t threads);

#endif

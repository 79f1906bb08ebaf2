#include "preview/worker.h"

#include "image/denoise.h"
#include "preview/staging.h"
#include "render/watcher.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

// In seconds. A draft leaves a third of a frame at 30 a second to the window.
static const double DRAFT_SECONDS = 0.02, REST_SECONDS = 0.2, WATCH_SECONDS = 0.04;
enum { DRAFT_DEPTH = 5, LEAST_DRAFT_PIXELS = 64 * 36 };

typedef enum { HEEDS_CLOSING, HEEDS_ALL } Heeding;

typedef struct {
    const char *path;
    const TesseraOptions *options;
    Mailbox *mailbox;
    Device device;
    Profile profile;
    FileLog files;
    double looked_at, changed_since; // the last look that found no change; that before a reload, until it is shown
    bool must_load;
    bool has_refused_wishes;     // and the problem that is shown is theirs, not a file's
    TesseraScene *scene, *shown; // the latest that loaded, and the staging's
    Staging *staging;
    // What is in hand.
    Wishes wishes;
    Settings settings;
    SceneCamera camera;
    Heeding heeding;
    uint64_t drafted, finished; // serials
    double draft_pixels, found_clamp;
} Worker;

static void tell(Worker *worker, const char *doing)
{
    mtx_lock(&worker->mailbox->lock);
    bool is_new = worker->mailbox->doing != doing;
    worker->mailbox->doing = doing;
    if (is_new)
        send_news(worker->mailbox);
    else
        mtx_unlock(&worker->mailbox->lock);
}

// An empty message takes the last one away.
static void post_problem(Worker *worker, const char *message)
{
    if (*message && worker->options->on_notice)
        worker->options->on_notice(worker->options->user, message);
    mtx_lock(&worker->mailbox->lock);
    snprintf(worker->mailbox->problem, MESSAGE_SIZE, "%s", message);
    worker->mailbox->doing = NULL;
    send_news(worker->mailbox);
}

static bool has_changed_file(Worker *worker)
{
    double now = clock_seconds();
    if (!worker->must_load && now > worker->looked_at + WATCH_SECONDS) {
        worker->must_load = any_file_has_changed(&worker->files);
        worker->changed_since = worker->must_load ? worker->looked_at : worker->changed_since;
        // Many files must not take much of the time.
        worker->looked_at = now + most(20 * (clock_seconds() - now) - WATCH_SECONDS, 0);
    }
    return worker->must_load;
}

static bool goes_on(void *user, Stage stage, double done)
{
    (void)done;
    Worker *worker = user;
    Mailbox *mailbox = worker->mailbox;
    tell(worker, stage == STAGE_BUILDING ? "building" : stage == STAGE_COMPILING ? "compiling" : NULL);
    mtx_lock(&mailbox->lock);
    bool is_closing = mailbox->is_closing,
         is_stale = mailbox->wishes.serial != worker->wishes.serial || mailbox->pick.state == PICK_WANTED;
    mtx_unlock(&mailbox->lock);
    return !is_closing && (worker->heeding == HEEDS_CLOSING || !(is_stale || has_changed_file(worker)));
}

static bool goes_on_denoising(const void *user, double done) { return goes_on((void *)user, STAGE_RENDERING, done); }

static Progress heeding(Worker *worker, Heeding what)
{
    worker->heeding = what;
    return (Progress){goes_on, worker, NULL};
}

static void drop_scene(Worker *worker, TesseraScene *scene)
{
    if (scene != worker->scene && scene != worker->shown)
        tessera_free_scene(scene);
}

static void load(Worker *worker)
{
    Error error = {0};
    TesseraScene *scene = NULL, *before = worker->scene;
    Settings settings;
    tell(worker, "loading");
    free_file_log(&worker->files);
    log_files_to(&worker->files);
    bool done = load_scene((SceneSource){worker->path, {0}, before}, worker->options, &scene, &error) &&
                apply_options(worker->options, &scene->scene, &settings, &error);
    log_files_to(NULL);
    worker->must_load = worker->has_refused_wishes = false;
    post_problem(worker, error.message);
    if (!done) {
        worker->changed_since = 0;
        tessera_free_scene(scene);
        return;
    }
    worker->scene = scene;
    drop_scene(worker, before);
    worker->drafted = worker->finished = 0;
    mtx_lock(&worker->mailbox->lock);
    SceneFacts *facts = &worker->mailbox->facts;
    ++facts->serial;
    facts->camera = scene->scene.camera;
    facts->camera.keys = NULL;
    facts->bounds = scene->scene.bounds;
    facts->width = settings.width;
    facts->height = settings.height;
    list_layers(&scene->scene, facts);
    send_news(worker->mailbox);
}

// The staging before stays if this fails.
static bool restage(Worker *worker, Heeding what, const Staging *lender, Error *error)
{
    Staging *staging = stage_preview(worker->scene, &worker->settings, &worker->camera, &worker->device,
                                     worker->profile, heeding(worker, what), lender, error);
    if (!staging)
        return false;
    TesseraScene *before = worker->shown;
    free_staging(worker->staging);
    worker->staging = staging;
    worker->shown = worker->scene;
    drop_scene(worker, before);
    return true;
}

// Takes over the picture and the figures' map.
static bool post_picture(Worker *worker, Picture *picture, const RenderFigures *figures, Proof proof, Error *error)
{
    proof.picture = ALLOCATE(TesseraPicture, 1, error);
    if (!proof.picture) {
        free_picture(picture);
        free(figures->clamping.map);
        return false;
    }
    Scene posed = worker->scene->scene;
    posed.camera = worker->camera;
    proof.picture->picture = *picture;
    record_figures(worker->scene, &worker->settings, &worker->device, worker->profile, figures, proof.picture);
    Denoising how = {.threads = omp_get_max_threads(), .on_progress = goes_on_denoising, .user = worker};
    if (!finish_picture(&posed, &worker->settings, worker->options, proof.picture, error) ||
        (worker->wishes.denoises && !proof.is_draft && has_all_pixels(picture) &&
         !denoise_picture(&proof.picture->picture, how, error))) {
        tessera_free_picture(proof.picture);
        return false;
    }
    proof.width = worker->settings.width;
    proof.height = worker->settings.height;
    proof.serial = worker->wishes.serial;
    proof.clamp_direct = worker->settings.clamp_direct;
    proof.changed_since = worker->changed_since;
    proof.keeps_geometry = worker->staging->packed.has_kept_geometry;
    worker->changed_since = 0;
    worker->found_clamp = figures->clamping.clamp_indirect;
    post_proof(worker->mailbox, proof);
    return true;
}

static bool post_partial(void *user, Picture *picture, const RenderFigures *figures, Error *error)
{
    return post_picture(user, picture, figures, (Proof){0}, error);
}

static bool render(Worker *worker, const Settings *settings, const SceneCamera *camera, Proof proof, Error *error)
{
    Picture picture = {0};
    RenderFigures figures = {0};
    if (expose_staging(worker->staging, settings, camera, heeding(worker, proof.is_draft ? HEEDS_CLOSING : HEEDS_ALL),
                       &picture, &figures, error))
        return post_picture(worker, &picture, &figures, proof, error);
    free_picture(&picture);
    return false;
}

// One sample of as many pixels as there is time for.
static bool render_draft(Worker *worker, Error *error)
{
    Settings draft = worker->settings;
    SceneCamera camera = worker->camera;
    double width = draft.width, height = draft.height, scale = least(sqrt(worker->draft_pixels / (width * height)), 1);
    camera.aspect = camera.aspect > 0 ? camera.aspect : width / height;
    draft.width = (uint32_t)ceil(width * scale);
    draft.height = (uint32_t)ceil(height * scale);
    for (int k = 0; k < 4; ++k)
        draft.crop[k] = k % 2;
    draft.filter = make_filter(FILTER_BOX, 1);
    draft.samples = draft.raster.samples_collect = draft.raster.ray_samples = 1;
    draft.max_depth = (uint32_t)smaller(draft.max_depth, DRAFT_DEPTH);
    draft.noise = draft.time_limit = 0;
    draft.clamp_indirect = draft.finds_clamp ? worker->found_clamp : draft.clamp_indirect;
    draft.finds_clamp = draft.reports_clamp = false;
    double start = clock_seconds();
    bool done = render(worker, &draft, &camera, (Proof){.is_draft = true}, error);
    double speed = clamp(DRAFT_SECONDS / (clock_seconds() - start), 0.25, 2);
    worker->draft_pixels = most((double)draft.width * draft.height * speed, LEAST_DRAFT_PIXELS);
    return done;
}

static bool render_at_rest(Worker *worker, Error *error)
{
    Watcher watcher = {.show = post_partial, .user = worker};
    Settings settings = worker->settings;
    settings.watcher = &watcher;
    return (staging_is_diced_for(worker->staging, &settings, &worker->camera) ||
            restage(worker, HEEDS_ALL, NULL, error)) &&
           render(worker, &settings, &worker->camera, (Proof){.is_finished = true}, error);
}

static bool answer_pick(Worker *worker, Pick pick, bool is_staged, Error *error)
{
    pick.state = PICK_MISSED;
    bool done = is_staged && pick_point(worker->staging, &worker->settings, &worker->camera, &pick, error);
    mtx_lock(&worker->mailbox->lock);
    if (worker->mailbox->pick.serial == pick.serial)
        worker->mailbox->pick = pick;
    send_news(worker->mailbox);
    return done;
}

// Does the next thing that the wishes need.
static void work(Worker *worker, Pick pick)
{
    Error error = {0};
    uint64_t serial = worker->wishes.serial;
    worker->camera = wished_camera(worker->scene, &worker->wishes);
    bool done =
        settle_wishes(worker->scene, worker->options, &worker->wishes, &worker->settings, &error) &&
        ((worker->shown == worker->scene && staging_serves(worker->staging, &worker->settings, &worker->camera)) ||
         restage(worker, HEEDS_CLOSING, worker->staging, &error));
    if (pick.state == PICK_WANTED) {
        done = answer_pick(worker, pick, done, &error);
    } else if (done && worker->drafted != serial) {
        done = render_draft(worker, &error);
        worker->drafted = serial;
    } else if (done && (done = render_at_rest(worker, &error))) {
        worker->finished = serial;
    }
    if (done && worker->has_refused_wishes)
        post_problem(worker, "");
    worker->has_refused_wishes &= !done;
    if (done || error.status == STATUS_INTERRUPTED)
        return;
    post_problem(worker, error.message);
    worker->has_refused_wishes = !worker->shown || worker->shown == worker->scene;
    if (!worker->has_refused_wishes) { // the last good scene can still be explored
        tessera_free_scene(worker->scene);
        worker->scene = worker->shown;
    }
    worker->drafted = worker->finished = serial;
    worker->changed_since = 0;
}

static bool has_work(const Worker *worker)
{
    const Mailbox *mailbox = worker->mailbox;
    const Wishes *wishes = &mailbox->wishes;
    return worker->scene && wishes->width &&
           (mailbox->pick.state == PICK_WANTED || worker->drafted != wishes->serial ||
            (worker->finished != wishes->serial && clock_seconds() > wishes->moved_at + REST_SECONDS));
}

static void await_orders(Mailbox *mailbox)
{
    enum { BILLION = 1000000000 };
    struct timespec until;
    timespec_get(&until, TIME_UTC);
    until.tv_nsec += (long)(WATCH_SECONDS / 2 * BILLION);
    until.tv_sec += until.tv_nsec / BILLION;
    until.tv_nsec %= BILLION;
    cnd_timedwait(&mailbox->has_orders, &mailbox->lock, &until); // NOLINT(*-spuriously-wake-up-*): the caller loops
}

static void serve(Worker *worker)
{
    Mailbox *mailbox = worker->mailbox;
    for (bool is_closing = false; !is_closing;) {
        if (has_changed_file(worker))
            load(worker);
        mtx_lock(&mailbox->lock);
        if (!has_work(worker) && !mailbox->is_closing)
            await_orders(mailbox);
        is_closing = mailbox->is_closing;
        bool works = !is_closing && has_work(worker);
        worker->wishes = mailbox->wishes;
        Pick pick = mailbox->pick;
        mtx_unlock(&mailbox->lock);
        if (works)
            work(worker, pick);
    }
}

void run_worker(const char *path, const TesseraOptions *options, Mailbox *mailbox)
{
    Error error = {0};
    Worker worker = {.path = path,
                     .options = options,
                     .mailbox = mailbox,
                     .must_load = true,
                     .draft_pixels = 4 * LEAST_DRAFT_PIXELS};
    limit_threads(options->threads);
    if (open_chosen_device(options, &worker.device, &error)) {
        worker.profile = chosen_profile(options, &worker.device);
        serve(&worker);
    }
    free_staging(worker.staging);
    if (worker.shown != worker.scene)
        tessera_free_scene(worker.shown);
    tessera_free_scene(worker.scene);
    free_file_log(&worker.files);
    close_device(&worker.device);
    mtx_lock(&mailbox->lock);
    mailbox->failure = error;
    send_news(mailbox);
}

#include "image/denoise.h"

#include "base/system.h"
#include "image/oidn.h"

#include <stdatomic.h>
#include <string.h>

// Beyond any real light, yet with room for the library's sums in float.
#define MAX_COLOUR 1e20

// What the library reads and writes.
typedef struct {
    float colour[3], albedo[3], normal[3], output[3];
} Pixel;

typedef struct {
    Oidn oidn;
    Denoising how;
    Pixel *pixels;
    size_t width, height;
    _Atomic float share_done;
    atomic_bool is_stopped;
    Error outcome;
} Job;

static bool check_device(const Oidn *oidn, OidnDevice *device, Error *error)
{
    const char *message = NULL;
    int code = oidn->take_error(device, &message);
    return (device && code == 0) || FAIL(error, code == OIDN_OUT_OF_MEMORY ? STATUS_NO_MEMORY : STATUS_DEVICE,
                                         "Open Image Denoise failed: %s", message ? message : "it gave no reason");
}

static OidnDevice *open_device(const Oidn *oidn, int threads, Error *error)
{
    OidnDevice *device = oidn->new_device(OIDN_CPU);
    if (device) {
        oidn->set_device_int(device, "numThreads", threads);
        oidn->set_device_bool(device, "setAffinity", false); // jobs that share a machine would be pinned to one core
        oidn->commit_device(device);
    }
    if (check_device(oidn, device, error))
        return device;
    if (device)
        oidn->release_device(device);
    return NULL;
}

bool check_denoiser(Error *error)
{
    Oidn oidn;
    OidnDevice *device = load_oidn(&oidn, error) ? open_device(&oidn, 1, error) : NULL;
    if (device)
        oidn.release_device(device);
    return device;
}

static bool note_progress(void *context, double share_done)
{
    Job *job = context;
    job->share_done = (float)share_done;
    return !job->is_stopped;
}

static void pass_progress(void *context)
{
    Job *job = context;
    if (!job->is_stopped && job->how.on_progress && !job->how.on_progress(job->how.user, job->share_done))
        job->is_stopped = true;
}

static void run_filter(void *context, size_t thread)
{
    (void)thread;
    static const struct {
        const char *name;
        size_t offset;
    } images[] = {{"color", offsetof(Pixel, colour)},
                  {"albedo", offsetof(Pixel, albedo)},
                  {"normal", offsetof(Pixel, normal)},
                  {"output", offsetof(Pixel, output)}};
    Job *job = context;
    const Oidn *oidn = &job->oidn;
    OidnDevice *device = open_device(oidn, job->how.threads, &job->outcome);
    if (!device)
        return;
    OidnFilter *filter = oidn->new_filter(device, "RT");
    if (filter) {
        for (size_t k = 0; k < COUNT_OF(images); ++k)
            oidn->set_image(filter, images[k].name, job->pixels, OIDN_FLOAT3, job->width, job->height, images[k].offset,
                            sizeof(Pixel), job->width * sizeof(Pixel));
        oidn->set_filter_bool(filter, "hdr", true);
        oidn->set_monitor(filter, note_progress, job);
        oidn->commit_filter(filter);
        oidn->execute_filter(filter);
        oidn->release_filter(filter);
    }
    check_device(oidn, device, &job->outcome);
    oidn->release_device(device);
}

// One NaN would spread as far as the network sees, and an infinity would be a blot.
static void copy_within(const float *from, double low, double high, float to[3])
{
    for (int c = 0; c < 3; ++c)
        to[c] = isfinite(from[c]) ? (float)clamp(from[c], low, high) : 0;
}

static bool filter_picture(const Picture *picture, int albedo, int normal, Job *job, Error *error)
{
#pragma omp parallel for
    for (size_t i = 0; i < job->width * job->height; ++i) {
        const float *from = picture->values + i * picture->channel_count;
        copy_within(from, 0, MAX_COLOUR, job->pixels[i].colour);
        copy_within(from + albedo, 0, 1, job->pixels[i].albedo);
        copy_within(from + normal, -1, 1, job->pixels[i].normal);
    }
    pass_progress(job);
    if (!job->is_stopped && !run_with_ticks(run_filter, 1, pass_progress, job, error))
        return false;
    if (job->is_stopped)
        return FAIL(error, STATUS_INTERRUPTED, "the render was stopped");
    return job->outcome.status == STATUS_OK || FAIL(error, job->outcome.status, "%s", job->outcome.message);
}

// Colour must not seep into pixels that hold nothing: being premultiplied, it would glow there.
static const float *final_colour(const Pixel *pixel, float alpha)
{
    bool is_sound = isfinite(pixel->output[0]) && isfinite(pixel->output[1]) && isfinite(pixel->output[2]);
    return is_sound && alpha != 0 ? pixel->output : pixel->colour;
}

// `kept` has the positions of the channels that stay, in order. The noisy layer follows them.
static bool rebuild(Picture *picture, const uint32_t *kept, uint32_t count, const Pixel *pixels, Error *error)
{
    size_t pixel_count = (size_t)picture->width * picture->height, stride = count + 3;
    float *values = ALLOCATE(float, pixel_count *stride, error);
    if (!values)
        return false;
#pragma omp parallel for
    for (size_t i = 0; i < pixel_count; ++i) {
        const float *from = picture->values + i * picture->channel_count;
        float *to = values + i * stride;
        memcpy(to, final_colour(pixels + i, from[3]), 3 * sizeof *to);
        for (uint32_t c = 3; c < count; ++c)
            to[c] = from[kept[c]];
        memcpy(to + count, from, 3 * sizeof *to);
    }
    static const PictureChannel noisy[] = {
        {NOISY_LAYER ".R", true, JOIN_MEAN}, {NOISY_LAYER ".G", true, JOIN_MEAN}, {NOISY_LAYER ".B", true, JOIN_MEAN}};
    for (uint32_t c = 0; c < count; ++c)
        picture->channels[c] = picture->channels[kept[c]];
    memcpy(picture->channels + count, noisy, sizeof noisy);
    picture->channel_count = (uint32_t)stride;
    free(picture->values);
    picture->values = values;
    return true;
}

bool denoise_picture(Picture *picture, Denoising how, Error *error)
{
    int albedo = find_channel(picture, "albedo.R"), normal = find_channel(picture, "normal.X");
    if (albedo < 0 || normal < 0)
        return FAIL(error, STATUS_BAD_OPTION, "denoising needs the albedo and normal passes");
    uint32_t kept[PICTURE_MAX_CHANNELS] = {0}, count = 0;
    for (int c = 0; c < (int)picture->channel_count; ++c)
        if (!(how.drops_albedo && c >= albedo && c < albedo + 3) &&
            !(how.drops_normal && c >= normal && c < normal + 3))
            kept[count++] = (uint32_t)c;
    if (count + 3 > PICTURE_MAX_CHANNELS)
        return FAIL(error, STATUS_BAD_OPTION, "the picture has too many channels to keep its noisy colour too");
    Job job = {.how = how, .width = picture->width, .height = picture->height};
    job.pixels = ALLOCATE(Pixel, job.width * job.height, error);
    bool done = job.pixels && load_oidn(&job.oidn, error) && filter_picture(picture, albedo, normal, &job, error) &&
                rebuild(picture, kept, count, job.pixels, error);
    free(job.pixels);
    return done;
}

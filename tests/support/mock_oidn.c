// Stands in for Open Image Denoise. Its output shows what it was given: red is half the colour's red and a quarter,
// green is the albedo's green, and blue is the normal's z and ten times the number of threads. It fails on input that
// the real one does not take, and at the step that MOCK_OIDN_FAILS names.
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#if MOCK_VERSION == 1
#define oidnSetDeviceBool oidnSetDevice1b
#define oidnSetDeviceInt oidnSetDevice1i
#define oidnSetFilterBool oidnSetFilter1b
#endif

enum { COLOUR, ALBEDO, NORMAL, OUTPUT, IMAGES };
enum { BAD_ARGUMENT = 2, NO_MEMORY = 4, BAD_HARDWARE = 5 };

typedef struct {
    int threads;
    bool is_committed;
} Device;

typedef struct {
    const Device *device;
    struct {
        char *start;
        size_t pixel_bytes, row_bytes;
    } images[IMAGES];
    size_t width, height;
    bool is_hdr, is_committed;
} Filter;

static _Thread_local int error_code;
static _Thread_local const char *error_message;

static bool expect(bool holds, int code, const char *message)
{
    if (!holds && !error_code) {
        error_code = code;
        error_message = message;
    }
    return holds;
}

static bool is_allowed(const char *step)
{
    const char *failing = getenv("MOCK_OIDN_FAILS");
    return !failing || strcmp(failing, step) != 0;
}

int oidnGetDeviceError(Device *device, const char **message)
{
    int code = error_code;
    *message = code ? error_message : NULL;
    error_code = 0;
    return code;
}

Device *oidnNewDevice(int type)
{
    return expect(type == 1 && is_allowed("device"), BAD_HARDWARE, "no such CPU") ? calloc(1, sizeof(Device)) : NULL;
}

void oidnSetDeviceBool(Device *device, const char *name, bool value)
{
    expect(strcmp(name, "setAffinity") == 0, BAD_ARGUMENT, name);
}

void oidnSetDeviceInt(Device *device, const char *name, int value)
{
    expect(strcmp(name, "numThreads") == 0 && !device->is_committed, BAD_ARGUMENT, name);
    device->threads = value;
}

void oidnCommitDevice(Device *device) { device->is_committed = true; }
void oidnReleaseDevice(Device *device) { free(device); }

Filter *oidnNewFilter(Device *device, const char *type)
{
    Filter *filter =
        expect(device->is_committed && strcmp(type, "RT") == 0, BAD_ARGUMENT, type) ? calloc(1, sizeof *filter) : NULL;
    if (filter)
        filter->device = device;
    return filter;
}

void oidnSetSharedFilterImage(Filter *filter, const char *name, void *pixels, int format, size_t width, size_t height,
                              size_t offset, size_t pixel_bytes, size_t row_bytes)
{
    static const char *const names[IMAGES] = {"color", "albedo", "normal", "output"};
    expect(format == 3, BAD_ARGUMENT, "format");
    filter->width = width;
    filter->height = height;
    for (int k = 0; k < IMAGES; ++k) {
        if (strcmp(name, names[k]) == 0) {
            filter->images[k].start = (char *)pixels + offset;
            filter->images[k].pixel_bytes = pixel_bytes;
            filter->images[k].row_bytes = row_bytes;
        }
    }
}

void oidnSetFilterBool(Filter *filter, const char *name, bool value)
{
    filter->is_hdr = value && strcmp(name, "hdr") == 0;
}
void oidnSetFilterProgressMonitorFunction(Filter *filter, bool (*monitor)(void *, double), void *user)
{
    monitor(user, 0);
}
void oidnCommitFilter(Filter *filter) { filter->is_committed = true; }
void oidnReleaseFilter(Filter *filter) { free(filter); }

void oidnExecuteFilter(Filter *filter)
{
    expect(filter->is_committed && filter->is_hdr, BAD_ARGUMENT, "the filter is not ready");
    expect(is_allowed("filter"), NO_MEMORY, "out of memory");
    for (size_t i = 0; i < filter->width * filter->height; ++i) {
        float *at[IMAGES];
        for (int k = 0; k < IMAGES; ++k)
            at[k] = (float *)(filter->images[k].start + i / filter->width * filter->images[k].row_bytes +
                              i % filter->width * filter->images[k].pixel_bytes);
        for (int c = 0; c < 3; ++c)
            expect(isfinite(at[COLOUR][c]) && at[COLOUR][c] >= 0 && at[ALBEDO][c] >= 0 && at[ALBEDO][c] <= 1 &&
                       at[NORMAL][c] >= -1 && at[NORMAL][c] <= 1,
                   BAD_ARGUMENT, "a value is out of range");
        at[OUTPUT][0] = is_allowed("pixels") ? at[COLOUR][0] / 2 + 0.25F : NAN;
        at[OUTPUT][1] = at[ALBEDO][1];
        at[OUTPUT][2] = at[NORMAL][2] + 10 * (float)filter->device->threads;
    }
}

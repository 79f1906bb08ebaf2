// The part of Open Image Denoise's C interface that its versions 1.4 and 2 share, found at run time.
#ifndef TESSERA_IMAGE_OIDN_H
#define TESSERA_IMAGE_OIDN_H

#include "base/error.h"

#include <stddef.h>

enum { OIDN_CPU = 1, OIDN_FLOAT3 = 3, OIDN_OUT_OF_MEMORY = 4 };

typedef struct OidnDevice OidnDevice;
typedef struct OidnFilter OidnFilter;

// Called on any thread. Returns whether to go on.
typedef bool OidnMonitor(void *user, double share_done);

typedef struct {
    OidnDevice *(*new_device)(int type);
    void (*set_device_bool)(OidnDevice *, const char *name, bool value);
    void (*set_device_int)(OidnDevice *, const char *name, int value);
    void (*commit_device)(OidnDevice *);
    int (*take_error)(OidnDevice *, const char **message); // the calling thread's first, or 0
    void (*release_device)(OidnDevice *);
    OidnFilter *(*new_filter)(OidnDevice *, const char *type);
    void (*set_image)(OidnFilter *, const char *name, void *pixels, int format, size_t width, size_t height,
                      size_t offset, size_t pixel_bytes, size_t row_bytes);
    void (*set_filter_bool)(OidnFilter *, const char *name, bool value);
    void (*set_monitor)(OidnFilter *, OidnMonitor *monitor, void *user);
    void (*commit_filter)(OidnFilter *);
    void (*execute_filter)(OidnFilter *);
    void (*release_filter)(OidnFilter *);
} Oidn;

// From TESSERA_OIDN, else the system, else the active conda environment. A failure says how to get the library.
bool load_oidn(Oidn *oidn, Error *error);

#endif

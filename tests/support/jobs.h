// Renders of one small scene through the public API, for the tests of parts, checkpoints and devices.
#ifndef TESSERA_TESTS_SUPPORT_JOBS_H
#define TESSERA_TESTS_SUPPORT_JOBS_H

#include "support/testing.h"
#include "tessera.h"

// It has every kind of pass, noise, and fireflies.
extern const char JOB_SCENE[];

// 40 x 36 pixels, 40 samples, and all passes.
TesseraOptions job_options(void);

TesseraStatus try_job(const char *scene, TesseraOptions options, TesseraPicture **picture, TesseraError *error);
TesseraPicture *render_job(TesseraOptions options);

// In every channel. Frees the first.
void assert_same_picture(TesseraPicture *got, const TesseraPicture *want, double tolerance, const char *what);

#define assert_mentions(message, words) \
    do { \
        if (!strstr(message, words)) \
            fail_msg("\"%s\" lacks \"%s\"", message, words); \
    } while (0)

#endif

// What tells one job's sums from another's: its scene, and the settings that change a sample.
//
// Stored files hold these descriptions. So a name never changes, and a new setting is left out while it has its
// default.
#ifndef TESSERA_RENDER_JOB_H
#define TESSERA_RENDER_JOB_H

#include "base/file_log.h"
#include "scene/settings.h"

#include <cJSON.h>

enum { JOB_DIFFERENCE_SIZE = 512 };

// A checkpoint can go on to more samples, and parts have crops and samples of their own.
typedef enum { JOB_OF_CHECKPOINT, JOB_OF_PART } JobPurpose;

// NULL on failure. Release it with cJSON_Delete.
cJSON *describe_job(Digest scene, const Settings *settings, JobPurpose purpose, Error *error);

// With few samples, shaders filter their textures more widely. Such a checkpoint's job says how few, and a render of
// more outgrows it: that takes the note off `stored`, or makes it its own.
bool note_few_samples(cJSON *job, const Settings *settings, Error *error);
bool outgrows(const cJSON *job, cJSON *stored);

// If not, `difference` says what the first has in place of the second's.
bool is_same_job(const cJSON *first, const cJSON *second, char difference[JOB_DIFFERENCE_SIZE]);

#endif

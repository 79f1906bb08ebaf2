// Checkpoints. The input gets a right checksum, so that what lies behind that is reached.
#include "render/checkpoint.h"
#include "render/job.h"
#include "support/fuzzing.h"

#include <string.h>
#include <xxhash.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error error = {0};
    Settings settings = default_settings();
    cJSON *job = describe_job((Digest){0}, &settings, JOB_OF_CHECKPOINT, &error);
    uint8_t *file = ALLOCATE(uint8_t, size + sizeof(uint64_t), &error);
    if (job && file) {
        memcpy(file, bytes, size);
        memcpy(file + size, &(uint64_t){XXH3_64bits(bytes, size)}, sizeof(uint64_t));
        Checkpoint checkpoint;
        insist_on_verdict(open_checkpoint(save_input(file, size + sizeof(uint64_t)), 1, job, &checkpoint, &error),
                          &error);
        close_checkpoint(&checkpoint);
    }
    free(file);
    cJSON_Delete(job);
    return 0;
}

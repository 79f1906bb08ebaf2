#include "render/checkpoint.h"

#include "base/raw_file.h"
#include "base/system.h"
#include "render/job.h"

#include <errno.h>
#include <float.h>
#include <string.h>
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are stored as they lie in memory");

#define MAGIC "TESSERA CHECKPT"

typedef struct {
    char magic[sizeof MAGIC];
    uint32_t version, job_bytes;
    double clamp;
} Header;

static bool refuse(const Checkpoint *checkpoint, const char *cause, Error *error)
{
    return FAIL(error, STATUS_BAD_INPUT, "%s %s. It is left as it is: remove it, or name another checkpoint",
                checkpoint->path, cause);
}

bool refuse_damaged_checkpoint(const Checkpoint *checkpoint, Error *error)
{
    return refuse(checkpoint, "is damaged or cut off", error);
}

static bool check_job(Checkpoint *checkpoint, const char *text, size_t size, Error *error)
{
    cJSON *job = cJSON_ParseWithLength(text, size);
    char difference[JOB_DIFFERENCE_SIZE], cause[JOB_DIFFERENCE_SIZE + 64];
    checkpoint->was_found = !(cJSON_IsObject(job) && outgrows(checkpoint->job, job));
    bool is_same = cJSON_IsObject(job) ? is_same_job(job, checkpoint->job, difference)
                                       : refuse_damaged_checkpoint(checkpoint, error);
    cJSON_Delete(job);
    if (is_same || error->status != STATUS_OK)
        return is_same;
    snprintf(cause, sizeof cause, "is the checkpoint of another job, with %s", difference);
    return refuse(checkpoint, cause, error);
}

static bool check_file(Checkpoint *checkpoint, Error *error)
{
    Bytes file = checkpoint->file;
    Header header;
    XXH64_hash_t checksum = 0;
    if (memcmp(file.bytes, MAGIC, smaller(file.size, sizeof MAGIC)) != 0)
        return refuse(checkpoint, "is not a checkpoint", error);
    if (file.size < sizeof header + sizeof checksum)
        return refuse_damaged_checkpoint(checkpoint, error);
    size_t end = checkpoint->file.size -= sizeof checksum;
    memcpy(&header, file.bytes, sizeof header);
    memcpy(&checksum, file.bytes + end, sizeof checksum);
    if (checksum != XXH3_64bits(file.bytes, end))
        return refuse_damaged_checkpoint(checkpoint, error);
    if (header.version != CHECKPOINT_VERSION)
        return refuse(checkpoint, "is a checkpoint of a newer Tessera", error);
    if (header.job_bytes > end - sizeof header || !(header.clamp >= 0 && header.clamp <= FLT_MAX))
        return refuse_damaged_checkpoint(checkpoint, error);
    checkpoint->clamp = header.clamp;
    checkpoint->blocks_start = sizeof header + header.job_bytes;
    return check_job(checkpoint, file.bytes + sizeof header, header.job_bytes, error);
}

bool open_checkpoint(const char *path, double every, const cJSON *job, Checkpoint *checkpoint, Error *error)
{
    *checkpoint = (Checkpoint){.path = path, .every = every, .job = job, .was_found = file_exists(path)};
    checkpoint->is_saved = checkpoint->was_found;
    Draft trial = {0};
    bool done =
        open_draft(path, &trial, error) &&
        (!checkpoint->was_found || (read_raw_file(path, &checkpoint->file, error) && check_file(checkpoint, error)));
    close_draft(&trial);
    return done;
}

void close_checkpoint(Checkpoint *checkpoint)
{
    free(checkpoint->file.bytes);
    checkpoint->file = (Bytes){0};
}

bool restore_checkpoint(Checkpoint *checkpoint, const Blocks *blocks, Error *error)
{
    checkpoint->saved_at = clock_seconds();
    if (!checkpoint->was_found)
        return true;
    size_t start = checkpoint->blocks_start, end = start;
    for (size_t k = 0; k < blocks->count; ++k)
        end += blocks->items[k].size;
    if (end != checkpoint->file.size)
        return refuse_damaged_checkpoint(checkpoint, error);
    for (size_t k = 0; k < blocks->count; start += blocks->items[k++].size)
        memcpy(blocks->items[k].bytes, checkpoint->file.bytes + start, blocks->items[k].size);
    close_checkpoint(checkpoint);
    return true;
}

static bool put(const void *bytes, size_t size, XXH3_state_t *hash, FILE *stream)
{
    XXH3_64bits_update(hash, bytes, size);
    return fwrite(bytes, 1, size, stream) == size;
}

static bool put_all(const Checkpoint *checkpoint, const char *job, const Blocks *blocks, XXH3_state_t *hash,
                    FILE *stream)
{
    const Header header = {MAGIC, CHECKPOINT_VERSION, (uint32_t)strlen(job), checkpoint->clamp};
    XXH3_64bits_reset(hash);
    bool done = put(&header, sizeof header, hash, stream) && put(job, header.job_bytes, hash, stream);
    for (size_t k = 0; done && k < blocks->count; ++k)
        done = put(blocks->items[k].bytes, blocks->items[k].size, hash, stream);
    return done && put(&(XXH64_hash_t){XXH3_64bits_digest(hash)}, sizeof(XXH64_hash_t), hash, stream);
}

bool draft_checkpoint(const Checkpoint *checkpoint, const Blocks *blocks, Draft *draft, Error *error)
{
    char *job = cJSON_PrintUnformatted(checkpoint->job);
    XXH3_state_t *hash = XXH3_createState();
    bool done = ((job && hash) || FAIL(error, STATUS_NO_MEMORY, "out of memory")) &&
                open_draft(checkpoint->path, draft, error) &&
                (put_all(checkpoint, job, blocks, hash, draft->stream) ||
                 FAIL(error, STATUS_OUTPUT, "cannot write %s: %s", checkpoint->path, strerror(errno)));
    XXH3_freeState(hash);
    cJSON_free(job);
    return done;
}

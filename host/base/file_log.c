#include "base/file_log.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

enum { DIGEST_BLOCK = 1 << 16 }; // stored digests depend on it

static _Thread_local FileLog *open_log;

FileStamp stamp_file(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0
               ? (FileStamp){facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec, facts.st_size, (int64_t)facts.st_ino}
               : (FileStamp){0};
}

bool same_stamp(FileStamp a, FileStamp b)
{
    return a.seconds == b.seconds && a.nanoseconds == b.nanoseconds && a.size == b.size && a.node == b.node;
}

FileLog *log_files_to(FileLog *log)
{
    FileLog *before = open_log;
    open_log = log;
    return before;
}

static bool is_new(const char *path) { return open_log && !table_find(&open_log->paths, path, strlen(path)); }

// Without memory the file goes unwatched, and reading it is about to fail anyway.
static void add_file(const char *path, FileStamp stamp)
{
    Error ignored = {0};
    LoggedFile file = {strdup(path), stamp};
    if (!file.path || !table_put(&open_log->paths, path, strlen(path), 1, &ignored) ||
        !APPEND(open_log->files, file, &ignored))
        free(file.path);
}

void note_file(const char *path)
{
    if (is_new(path))
        add_file(path, stamp_file(path));
}

void note_log(const FileLog *log)
{
    for (size_t i = 0; i < log->files.count; ++i)
        if (is_new(log->files.items[i].path))
            add_file(log->files.items[i].path, log->files.items[i].stamp);
}

void add_to_digest(Digest *digest, const void *bytes, size_t size)
{
    XXH128_hash_t hashes[2] = {{digest->low, digest->high}, XXH3_128bits(bytes, size)};
    XXH128_hash_t both = XXH3_128bits(hashes, sizeof hashes);
    *digest = (Digest){both.low64, both.high64};
}

void note_text(const void *bytes, size_t size)
{
    if (open_log)
        add_to_digest(&open_log->texts, bytes, size);
}

// It stays 0 for what was missing, or is a pipe.
static void digest_file(const LoggedFile *file, Digest *digest, char *block)
{
    struct stat facts;
    if (!file->stamp.node || (stat(file->path, &facts) == 0 && !S_ISREG(facts.st_mode)))
        return;
    FILE *stream = fopen(file->path, "rbe");
    for (size_t size = 0; stream && (size = fread(block, 1, DIGEST_BLOCK, stream)) > 0;)
        add_to_digest(digest, block, size);
    if (!stream || ferror(stream) || !same_stamp(file->stamp, stamp_file(file->path))) {
        *digest = (Digest){0};
        add_to_digest(digest, &file->stamp, sizeof file->stamp);
    }
    if (stream)
        fclose(stream);
}

bool digest_files(const FileLog *log, Digest *digest, Error *error)
{
    Digest *digests = ALLOCATE(Digest, log->files.count, error);
    if (!digests)
        return false;
#pragma omp parallel for schedule(dynamic) if (log->files.count > 1)
    for (size_t i = 0; i < log->files.count; ++i) {
        char block[DIGEST_BLOCK];
        digest_file(log->files.items + i, digests + i, block);
    }
    *digest = log->texts;
    for (size_t i = 0; i < log->files.count; ++i)
        if (digests[i].low || digests[i].high)
            add_to_digest(digest, digests + i, sizeof *digests);
    free(digests);
    return true;
}

bool any_file_has_changed(const FileLog *log)
{
    for (size_t i = 0; i < log->files.count; ++i)
        if (!same_stamp(log->files.items[i].stamp, stamp_file(log->files.items[i].path)))
            return true;
    return false;
}

void free_file_log(FileLog *log)
{
    for (size_t i = 0; i < log->files.count; ++i)
        free(log->files.items[i].path);
    free(log->files.items);
    table_free(&log->paths);
    *log = (FileLog){0};
}

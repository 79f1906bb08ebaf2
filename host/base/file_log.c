#include "base/file_log.h"

#include <string.h>
#include <sys/stat.h>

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

void log_files_to(FileLog *log) { open_log = log; }

// Without memory the file goes unwatched, and reading it is about to fail anyway.
void note_file(const char *path)
{
    Error ignored = {0};
    if (!open_log || table_find(&open_log->paths, path, strlen(path)))
        return;
    LoggedFile file = {strdup(path), stamp_file(path)};
    if (!file.path || !table_put(&open_log->paths, path, strlen(path), 1, &ignored) ||
        !APPEND(open_log->files, file, &ignored))
        free(file.path);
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

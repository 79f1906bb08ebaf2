// Which files a thread has read, so that it can tell when one is saved again.
#ifndef TESSERA_BASE_FILE_LOG_H
#define TESSERA_BASE_FILE_LOG_H

#include "base/memory.h"
#include "base/table.h"

// All zeros if there is no such file.
typedef struct {
    int64_t seconds, nanoseconds, size, node;
} FileStamp;

typedef struct {
    char *path;
    FileStamp stamp;
} LoggedFile;

// Start with a zeroed one.
typedef struct {
    ARRAY(LoggedFile) files;
    Table paths;
} FileLog;

FileStamp stamp_file(const char *path);
bool same_stamp(FileStamp a, FileStamp b);

// Until it is called with NULL, the calling thread's `note_file` adds to this log.
void log_files_to(FileLog *log);
// Call it before the file is read, whether or not it exists.
void note_file(const char *path);

bool any_file_has_changed(const FileLog *log);
void free_file_log(FileLog *log);

#endif

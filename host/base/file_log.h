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

typedef struct {
    uint64_t low, high;
} Digest;

void add_to_digest(Digest *digest, const void *bytes, size_t size);

// Start with a zeroed one.
typedef struct {
    ARRAY(LoggedFile) files;
    Table paths;
    Digest texts;
} FileLog;

FileStamp stamp_file(const char *path);
bool same_stamp(FileStamp a, FileStamp b);

// Until it is called again, the calling thread's notes go to this log, which may be NULL. Returns the one before.
FileLog *log_files_to(FileLog *log);
// Call it before the file is read, whether or not it exists.
void note_file(const char *path);
// For what cannot be read a second time.
void note_text(const void *bytes, size_t size);
// Notes its files, with the stamps that they had.
void note_log(const FileLog *log);

// Of the contents and their order, not of names or times. A file that has changed since counts by its earlier stamp.
bool digest_files(const FileLog *log, Digest *digest, Error *error);

bool any_file_has_changed(const FileLog *log);
void free_file_log(FileLog *log);

#endif

// Whole files in and out, and their names.
#ifndef TESSERA_BASE_FILE_H
#define TESSERA_BASE_FILE_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

// Release `bytes` with free. A zero byte follows the last one.
typedef struct {
    char *bytes;
    size_t size;
} Bytes;

// Reads a file or a pipe, unpacking it if it is gzip. "-" is standard input. A device is refused.
bool read_file(const char *path, Bytes *contents, Error *error);

// The file appears whole or not at all, and an earlier one survives any failure.
bool write_file(const char *path, const void *bytes, size_t size, Error *error);

// Finds out what would stop write_file, short of a disk that fills up, and changes nothing.
bool check_writable(const char *path, Error *error);

// A file that is written bit by bit. It has no name until it is kept, so nothing is left however the process ends.
typedef struct {
    FILE *stream;
    char *path; // that it is meant for
} Draft;

// Close it whether or not this succeeds. A pipe or a device is refused.
bool open_draft(const char *path, Draft *draft, Error *error);
// Puts it at its path, as write_file would.
bool keep_draft(const Draft *draft, Error *error);
void close_draft(Draft *draft);

// Refuses what is not a plain file that can be read.
bool measure_file(const char *path, uint64_t *size, Error *error);

bool file_exists(const char *path);

// Makes a folder and its parents.
bool make_folders(const char *path);

// Where the last part of a path starts.
const char *file_name(const char *path);

// `extension` includes its dot, and matches in either case.
bool has_extension(const char *path, const char *extension);

// Resolves `path` against the folder of the file `beside`. Release the result with free.
char *path_beside(const char *beside, const char *path, Error *error);

// The same for a path from a user's file, as Windows or macOS reads it: unless such a file exists, backslashes separate
// folders, and names match whatever their case and however their accents are composed. Refuses one that two files
// match.
char *typed_path(const char *beside, const char *path, Error *error);

#endif

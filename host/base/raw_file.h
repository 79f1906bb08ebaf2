// Files of bare numbers, which may start as gzip does.
#ifndef TESSERA_BASE_RAW_FILE_H
#define TESSERA_BASE_RAW_FILE_H

#include "base/file.h"

// As read_file, but it never unpacks. A pipe or a device is refused.
bool read_raw_file(const char *path, Bytes *contents, Error *error);

#endif

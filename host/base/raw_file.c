#include "base/raw_file.h"

#include "base/memory.h"

bool read_raw_file(const char *path, Bytes *contents, Error *error)
{
    uint64_t size = 0;
    char *bytes = measure_file(path, &size, error) ? ALLOCATE(char, size + 1, error) : NULL;
    if (!bytes)
        return false;
    FILE *stream = fopen(path, "rbe");
    bool done = stream && fread(bytes, 1, size, stream) == size;
    if (stream)
        fclose(stream);
    if (done)
        *contents = (Bytes){bytes, size};
    else
        free(bytes);
    return done || FAIL(error, STATUS_BAD_INPUT, "cannot read all of %s", path);
}

// Images of every format, and their first MIP level.
#include "image/read.h"
#include "support/fuzzing.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { MOST_HALVED_TEXELS = 1 << 16 };

// Or no change to a PNG would get past them.
static void mend_checksums(uint8_t *bytes, size_t size)
{
    uint32_t length = 0;
    for (size_t at = 8; at + 12 <= size && memcmp(bytes, "\x89PNG", 4) == 0; at += 12 + length) {
        memcpy(&length, bytes + at, sizeof length);
        length = be32toh(length);
        if (length > size - at - 12)
            return;
        memcpy(bytes + at + 8 + length, &(uint32_t){htobe32(crc32(0, bytes + at + 4, 4 + length))}, sizeof(uint32_t));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error error = {0};
    Image image, half = {0};
    size_t repaired = 0;
    uint8_t *mended = malloc(size + 1);
    insist(mended, "there is memory");
    mend_checksums(memcpy(mended, bytes, size), size);
    const char *path = save_input(mended, size);
    free(mended);
    bool done = read_image(path, size % 8 ? ENCODING_LINEAR : ENCODING_SRGB, &image, &repaired, &error);
    if (done && (size_t)image.width * image.height <= MOST_HALVED_TEXELS)
        done = halve_image(&image, &half, &error);
    insist_on_verdict(done, &error);
    free(image.texels);
    free(half.texels);
    return 0;
}

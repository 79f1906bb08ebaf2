// Parts of a frame: each is merged alone, and beside a sound one.
#include "render/joining.h"
#include "support/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *const paths[] = {save_input(bytes, size), SOURCE_FOLDER "/tests/samples/part-version-1b.exr"};
    for (size_t count = 1; count <= COUNT_OF(paths); ++count) {
        Error error = {0};
        Picture picture = {0};
        insist_on_verdict(join_parts(paths, count, (Progress){0}, &picture, &(uint32_t){0}, &error), &error);
        free_picture(&picture);
    }
    return 0;
}

// Sample files, as `tessera merge` reads them.
#include "render/merge.h"
#include "support/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *path = save_input(bytes, size);
    Error error = {0};
    Warnings warnings = {0};
    Merge merge;
    bool done = open_merge(&path, 1, true, &warnings, &merge, &error);
    for (uint32_t row = 0; done && row < merge.window.height; ++row)
        done = hold_row(merge.readers, merge.window.y + (int)row, &error);
    insist_on_verdict(done, &error);
    close_merge(&merge);
    table_free(&warnings.seen);
    return 0;
}

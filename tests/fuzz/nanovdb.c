// NanoVDB files. A tree's nodes are large and mostly empty, so an input of odd length is followed by zeros.
#include "formats/volume_file.h"
#include "support/fuzzing.h"

#include <string.h>
#include <unistd.h>

enum { PADDED_SIZE = 400000, MOST_GRIDS = 3 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size >= 4 && memcmp(bytes, " BDV", 4) == 0) // OpenVDB's own library reads those
        return 0;
    const char *path = save_input(bytes, size);
    insist(size % 2 == 0 || truncate(path, (off_t)larger(size, PADDED_SIZE)) == 0, "the input can be padded");
    Error error = {0};
    VolumeFile file;
    bool done = open_volume_file(path, &file, &error);
    for (size_t i = 0; done && i < smaller(file.grids.count, MOST_GRIDS); ++i) {
        Voxels voxels[3] = {0};
        done = read_file_grid(&file, file.grids.items + i, voxels, &error) && measure_voxels(voxels, &error);
        for (size_t k = 0; k < COUNT_OF(voxels); ++k)
            free_voxels(voxels + k);
    }
    insist_on_verdict(done, &error);
    close_volume_file(&file);
    return 0;
}

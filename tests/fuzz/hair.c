// Hair files. The strands of one that is accepted lie within its points.
#include "formats/hair_file.h"
#include "support/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error error = {0};
    Strands strands = {0};
    bool done = read_hair_file(save_input(bytes, size), &strands, &error);
    insist_on_verdict(done, &error);
    for (size_t i = 0; done && i < strands.curves.count; ++i) {
        const Curve *curve = strands.curves.items + i;
        insist(curve->vertex_count && (size_t)curve->first_vertex + curve->vertex_count <= strands.vertices.count,
               "strands lie within the points");
    }
    free_strands(&strands);
    return 0;
}

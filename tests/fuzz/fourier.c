// pbrt-v3's tables of BSDFs. The lobes that are fitted to one are finite.
#include "formats/fourier.h"
#include "support/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error error = {0};
    FourierFit fit = {0};
    bool done = fit_fourier_file(save_input(bytes, size), &fit, &error);
    insist_on_verdict(done, &error);
    Vec3 colours = vec_add(vec_add(fit.diffuse, fit.glossy), fit.transmitted);
    insist(!done || isfinite(colours.x + colours.y + colours.z + fit.alpha + fit.eta), "the fit is finite");
    return 0;
}

// A file has a header, the cosines of its nodes from -1 to 1, and for each pair of nodes a Fourier series in the
// azimuth. Light from straight above has no azimuth, so only the first terms of one row matter here.
#include "formats/fourier.h"

#include "base/file.h"
#include "base/memory.h"

#include <string.h>

enum { WORD_FLAGS = 2, WORD_NODES, WORD_TERMS, WORD_CHANNELS = 6, WORD_BASES, WORD_ETA = 11, HEADER_WORDS = 16 };
enum { MAX_NODES = 1 << 14, ALPHA_STEPS = 96 };

// The light that leaves between two nodes.
typedef struct {
    double cosines[2]; // to the normal on its own side, the larger first
    Vec3 light;
} Ring;

static uint32_t word_at(Bytes file, size_t index)
{
    const uint8_t *bytes = (const uint8_t *)file.bytes + 4 * index;
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static double float_at(Bytes file, size_t index)
{
    float value = 0;
    memcpy(&value, &(uint32_t){word_at(file, index)}, sizeof value);
    return value;
}

static const char *fault_of_header(Bytes file)
{
    if (file.size < sizeof(uint32_t[HEADER_WORDS]) || memcmp(file.bytes, "SCATFUN\1", 8) != 0)
        return "is not a table of a BSDF, of version 1";
    uint64_t nodes = word_at(file, WORD_NODES), channels = word_at(file, WORD_CHANNELS);
    if (word_at(file, WORD_FLAGS) != 1 || word_at(file, WORD_BASES) != 1 || (channels != 1 && channels != 3))
        return "is textured or extrapolated, or has neither 1 nor 3 colours";
    if (nodes < 3 || nodes > MAX_NODES || !(float_at(file, WORD_ETA) >= 0.01 && float_at(file, WORD_ETA) <= 100))
        return "has a count of nodes or an index of refraction that is out of range";
    if (file.size / 4 < HEADER_WORDS + nodes + 3 * nodes * nodes + word_at(file, WORD_TERMS))
        return "is cut off";
    for (size_t k = 0; k < nodes; ++k)
        if (!(float_at(file, HEADER_WORDS + k) >= (k ? float_at(file, HEADER_WORDS + k - 1) : -1) &&
              float_at(file, HEADER_WORDS + k) <= 1))
            return "has nodes that do not rise from -1 to 1";
    return NULL;
}

// The BSDF times the cosine, toward a node. The file's channels are luminance, red and blue.
static bool read_node(Bytes file, size_t node, Vec3 *value)
{
    size_t nodes = word_at(file, WORD_NODES), channels = word_at(file, WORD_CHANNELS);
    size_t entry = HEADER_WORDS + nodes + nodes * nodes + 2 * ((nodes - 1) * nodes + node);
    uint64_t first = word_at(file, entry), length = word_at(file, entry + 1);
    if (length && first + length * channels > word_at(file, WORD_TERMS))
        return false;
    double terms[3] = {0};
    for (size_t k = 0; length && k < 3; ++k)
        terms[k] = float_at(file, HEADER_WORDS + nodes + 3 * nodes * nodes + first + k % channels * length);
    *value = vec_max((Vec3){terms[1], 1.39829 * terms[0] - 0.297375 * terms[1] - 0.100913 * terms[2], terms[2]},
                     vec_splat(0));
    return isfinite(terms[0] + terms[1] + terms[2]);
}

// A ring's share of a diffuse lobe, and of a glossy one as the material "substrate" has it.
static void share_ring(const Ring *ring, double alpha, double shares[2])
{
    double within[2], middle = (ring->cosines[0] + ring->cosines[1]) / 2;
    for (int k = 0; k < 2; ++k)
        within[k] = (1 - ring->cosines[k]) / (1 - ring->cosines[k] + alpha * alpha * (1 + ring->cosines[k]));
    shares[0] = 2 * middle * (ring->cosines[0] - ring->cosines[1]);
    shares[1] = (within[1] - within[0]) * middle / sqrt((1 + middle) / 2);
}

// Blends the two lobes so that they hold all the light, and as nearly as can be the right part of it within each ring.
// Returns how far they are from that.
static double fit_lobes(const Ring *rings, size_t count, Vec3 channel, double alpha, double *diffuse, double *glossy)
{
    double light = 0, albedos[2] = {0}, shares[2];
    for (const Ring *ring = rings; ring < rings + count; ++ring) {
        share_ring(ring, alpha, shares);
        light += vec_dot(ring->light, channel);
        albedos[0] += shares[0];
        albedos[1] += shares[1];
    }
    *diffuse = *glossy = 0;
    if (!(light > 0 && albedos[0] > 0 && albedos[1] > 0))
        return 0;
    double wanted = 0, offered = 0, products[3] = {0}; // each is what it has beyond the diffuse lobe
    for (const Ring *ring = rings; ring < rings + count; ++ring) {
        share_ring(ring, alpha, shares);
        wanted += vec_dot(ring->light, channel) / light - shares[0] / albedos[0];
        offered += shares[1] / albedos[1] - shares[0] / albedos[0];
        products[0] += wanted * wanted;
        products[1] += wanted * offered;
        products[2] += offered * offered;
    }
    double blend = products[2] > 0 ? clamp(products[1] / products[2], 0, 1) : 0;
    *diffuse = light * (1 - blend);
    *glossy = light * blend / albedos[1];
    return products[0] - 2 * blend * products[1] + blend * blend * products[2];
}

static void fit_reflection(const Ring *rings, size_t count, FourierFit *fit)
{
    double best = INFINITY, diffuse = 0, glossy = 0;
    for (int step = 0; step < ALPHA_STEPS; ++step) {
        double alpha = 0.6 * pow(0.935, step), misfit = fit_lobes(rings, count, vec_splat(1), alpha, &diffuse, &glossy);
        fit->alpha = misfit < best ? alpha : fit->alpha;
        best = least(best, misfit);
    }
    fit_lobes(rings, count, (Vec3){1, 0, 0}, fit->alpha, &fit->diffuse.x, &fit->glossy.x);
    fit_lobes(rings, count, (Vec3){0, 1, 0}, fit->alpha, &fit->diffuse.y, &fit->glossy.y);
    fit_lobes(rings, count, (Vec3){0, 0, 1}, fit->alpha, &fit->diffuse.z, &fit->glossy.z);
}

// Nodes below 0 are reflection. `rings` has room for one a node.
static bool fit_table(Bytes file, Ring *rings, FourierFit *fit)
{
    size_t count = 0;
    double forward = 0;
    *fit = (FourierFit){.eta = float_at(file, WORD_ETA)};
    for (size_t node = 0; node + 1 < word_at(file, WORD_NODES); ++node) {
        double low = float_at(file, HEADER_WORDS + node), high = float_at(file, HEADER_WORDS + node + 1);
        Vec3 ends[2];
        if (!read_node(file, node, ends) || !read_node(file, node + 1, ends + 1))
            return false;
        Vec3 light = vec_scale(vec_add(ends[0], ends[1]), M_PI * (high - low));
        if (high <= 0)
            rings[count++] = (Ring){{-low, -high}, light};
        else
            fit->transmitted = vec_add(fit->transmitted, light);
        forward += low + high > 2 * M_SQRT1_2 ? vec_mean(light) : 0;
    }
    fit->is_clear = forward > 0.75 * vec_mean(fit->transmitted); // a diffuse lobe has half there
    fit_reflection(rings, count, fit);
    return true;
}

bool fit_fourier_file(const char *path, FourierFit *fit, Error *error)
{
    Bytes file = {0};
    if (!read_file(path, &file, error))
        return false;
    const char *fault = fault_of_header(file);
    Ring *rings = fault ? NULL : ALLOCATE(Ring, word_at(file, WORD_NODES), error);
    if (rings && !fit_table(file, rings, fit))
        fault = "has a series that lies outside the file, or that is not finite";
    free(rings);
    free(file.bytes);
    return fault ? FAIL(error, STATUS_BAD_INPUT, "%s %s", path, fault) : error->status == STATUS_OK;
}

#include "scene/subdivision.h"

#include <opensubdiv/bfr/refinerSurfaceFactory.h>
#include <opensubdiv/bfr/surface.h>
#include <opensubdiv/far/error.h>
#include <opensubdiv/far/topologyDescriptor.h>

#include <array>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <vector>

namespace
{

using namespace OpenSubdiv;
using Cache = Bfr::SurfaceFactoryCacheThreaded<std::shared_mutex, std::shared_lock<std::shared_mutex>,
                                               std::unique_lock<std::shared_mutex>>;
using Factory = Bfr::RefinerSurfaceFactory<Cache>;

struct Face {
    const float *values = nullptr;
    uint32_t number = 0;
    Bfr::Surface<float> surface;
    std::vector<float> points;
};

Far::TopologyRefiner *make_refiner(const Curved &curved, uint32_t vertex_count, uint32_t face_count)
{
    const Cage &cage = curved.cage;
    Far::TopologyDescriptor::FVarChannel uvs;
    uvs.numValues = static_cast<int>(cage.uv_count);
    uvs.valueIndices = cage.uv_indices;
    Far::TopologyDescriptor topology;
    topology.numVertices = static_cast<int>(vertex_count);
    topology.numFaces = static_cast<int>(face_count);
    topology.numVertsPerFace = cage.sizes;
    topology.vertIndicesPerFace = cage.indices;
    topology.numCreases = static_cast<int>(cage.crease_count);
    topology.creaseVertexIndexPairs = cage.creases;
    topology.creaseWeights = cage.sharpness;
    topology.numFVarChannels = cage.uvs ? 1 : 0;
    topology.fvarChannels = &uvs;
    const bool is_loop = curved.form == FORM_LOOP;
    Sdc::Options rules;
    rules.SetVtxBoundaryInterpolation(is_loop ? Sdc::Options::VTX_BOUNDARY_EDGE_ONLY
                                              : Sdc::Options::VTX_BOUNDARY_EDGE_AND_CORNER);
    rules.SetFVarLinearInterpolation(Sdc::Options::FVAR_LINEAR_BOUNDARIES);
    using Maker = Far::TopologyRefinerFactory<Far::TopologyDescriptor>;
    return Maker::Create(topology, Maker::Options(is_loop ? Sdc::SCHEME_LOOP : Sdc::SCHEME_CATMARK, rules));
}

} // namespace

struct Subdivision {
    const Cage *cage;
    std::unique_ptr<Far::TopologyRefiner> refiner;
    std::unique_ptr<Factory> factory;
};

struct SubdivisionReader {
    const Subdivision *subdivision;
    std::array<std::array<Face, KEPT_FACES>, LIMIT_CHANNELS> faces;
};

Subdivision *open_subdivision(const Curved *curved, uint32_t vertex_count, uint32_t face_count)
try {
    // The library would print these.
    Far::SetErrorCallback([](Far::ErrorType, const char *) {});
    Far::SetWarningCallback([](const char *) {});
    auto result = std::make_unique<Subdivision>();
    result->cage = &curved->cage;
    result->refiner.reset(make_refiner(*curved, vertex_count, face_count));
    if (!result->refiner)
        return nullptr;
    result->factory =
        std::make_unique<Factory>(*result->refiner, Factory::Options().SetDefaultFVarID(0).SetApproxLevelSmooth(4));
    return result.release();
} catch (const std::exception &) {
    return nullptr;
}

SubdivisionReader *open_subdivision_reader(const Subdivision *subdivision)
{
    return new (std::nothrow) SubdivisionReader{subdivision, {}};
}

void close_subdivision(Subdivision *subdivision) { delete subdivision; }
void close_subdivision_reader(SubdivisionReader *reader) { delete reader; }

bool read_subdivision(SubdivisionReader *reader, const LimitQuery *query, LimitPoint *point, bool *is_bicubic)
try {
    const Subdivision &whole = *reader->subdivision;
    const bool is_uv = query->channel == LIMIT_UVS;
    const float *values = is_uv ? whole.cage->uvs : query->positions;
    const int size = is_uv ? 2 : 3, number = static_cast<int>(query->face);
    Face &kept = reader->faces[query->channel][kept_place(query)];
    if (kept.values != values || kept.number != query->face) {
        kept.values = nullptr;
        if (!(is_uv ? whole.factory->InitFaceVaryingSurface(number, &kept.surface)
                    : whole.factory->InitVertexSurface(number, &kept.surface)))
            return false;
        kept.points.resize(static_cast<size_t>(size) * kept.surface.GetNumPatchPoints());
        kept.surface.PreparePatchPoints(values, size, kept.points.data(), size);
        kept.values = values;
        kept.number = query->face;
    }
    const Bfr::Parameterization form = kept.surface.GetParameterization();
    *is_bicubic = kept.surface.IsRegular() && form.GetType() == Bfr::Parameterization::QUAD;
    float uv[2] = {query->at[0], query->at[1]};
    if (form.HasSubFaces())
        form.ConvertNormalizedSubFaceToCoord(static_cast<int>(query->corner), query->at, uv);
    *point = {};
    auto &p = point->values;
    if (query->order == 0)
        kept.surface.Evaluate(uv, kept.points.data(), size, p[0]);
    else if (query->order == 1)
        kept.surface.Evaluate(uv, kept.points.data(), size, p[0], p[1], p[2]);
    else
        kept.surface.Evaluate(uv, kept.points.data(), size, p[0], p[1], p[2], p[3], p[4], p[5]);
    return true;
} catch (const std::exception &) {
    return false;
}

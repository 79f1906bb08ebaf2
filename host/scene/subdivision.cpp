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
    const float *positions = nullptr;
    uint32_t number = 0;
    bool has_uv = false;
    Bfr::Surface<float> surface, uv_surface;
    std::vector<float> points, uv_points;
};

void prepare(const Bfr::Surface<float> &surface, const float *values, int size, std::vector<float> &points)
{
    points.resize(static_cast<size_t>(size) * surface.GetNumPatchPoints());
    surface.PreparePatchPoints(values, size, points.data(), size);
}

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
    std::array<Face, 61> faces;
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

bool read_limit(SubdivisionReader *reader, const float *positions, uint32_t face, uint32_t corner, const float at[2],
                PatchDetail detail, LimitPoint *point)
try {
    const Subdivision &whole = *reader->subdivision;
    Face &kept = reader->faces[face % reader->faces.size()];
    if (kept.positions != positions || kept.number != face) {
        kept.positions = nullptr;
        kept.has_uv = false;
        if (!whole.factory->InitVertexSurface(static_cast<int>(face), &kept.surface))
            return false;
        prepare(kept.surface, positions, 3, kept.points);
        kept.positions = positions;
        kept.number = face;
    }
    float uv[2] = {at[0], at[1]};
    if (kept.surface.GetParameterization().HasSubFaces())
        kept.surface.GetParameterization().ConvertNormalizedSubFaceToCoord(static_cast<int>(corner), at, uv);
    auto &p = point->position;
    if (detail == WANT_POSITION)
        kept.surface.Evaluate(uv, kept.points.data(), 3, p[0]);
    else if (detail == WANT_ALL)
        kept.surface.Evaluate(uv, kept.points.data(), 3, p[0], p[1], p[2], p[3], p[4], p[5]);
    else
        kept.surface.Evaluate(uv, kept.points.data(), 3, p[0], p[1], p[2]);
    if (detail < WANT_UV || !whole.cage->uvs)
        return true;
    if (!kept.has_uv) {
        if (!whole.factory->InitFaceVaryingSurface(static_cast<int>(face), &kept.uv_surface))
            return false;
        prepare(kept.uv_surface, whole.cage->uvs, 2, kept.uv_points);
        kept.has_uv = true;
    }
    kept.uv_surface.Evaluate(uv, kept.uv_points.data(), 2, point->uv[0], point->uv[1], point->uv[2]);
    return true;
} catch (const std::exception &) {
    return false;
}

// Reads .vdb files. libopenvdb is large, so this is a module that only scenes with such files load.
extern "C" {
#include "formats/vdb_sink.h"

__attribute__((visibility("default"))) VdbReader tessera_read_openvdb;
}

#include <openvdb/openvdb.h>

#include <array>
#include <fstream>

namespace
{

// io::File takes the end of a file for more data, so its table of contents is first walked on a stream that objects.
struct Inspector : openvdb::io::Archive {
    void check_length(const char *path)
    {
        std::ifstream stream(path, std::ios::binary | std::ios::ate);
        stream.exceptions(std::ios::failbit | std::ios::badbit);
        const int64_t size = stream.tellg();
        stream.seekg(0);
        readHeader(stream);
        setFormatVersion(stream);
        setLibraryVersion(stream);
        setDataCompression(stream);
        openvdb::MetaMap().readMeta(stream);
        for (int32_t left = inputHasGridOffsets() ? readGridCount(stream) : 0; left > 0; --left) {
            openvdb::io::GridDescriptor grid;
            grid.read(stream);
            if (grid.getEndPos() > size || grid.getEndPos() < stream.tellg())
                throw std::ios::failure("");
            grid.seekToEnd(stream);
        }
    }
};

using Readable = openvdb::TypeList<openvdb::FloatGrid, openvdb::DoubleGrid, openvdb::Vec3SGrid, openvdb::Vec3DGrid>;

template <typename Value> float *put(const Value &value, float *to)
{
    if constexpr (openvdb::VecTraits<Value>::IsVec)
        return put(value[2], put(value[1], put(value[0], to)));
    else
        *to = static_cast<float>(value);
    return to + 1;
}

template <typename Grid> void read_grid(const Grid &grid, VdbSink *sink)
{
    if (!grid.transform().isLinear()) {
        sink->fail(sink, "its transform is a frustum, which is not supported");
        return;
    }
    VdbFacts facts = {};
    const openvdb::Mat4d matrix = grid.transform().baseMap()->getAffineMap()->getMat4();
    for (int k = 0; k < 12; ++k)
        facts.to_own[k / 4][k % 4] = matrix(k % 4, k / 4);
    put(grid.background(), facts.background);
    facts.is_staggered = grid.getGridClass() == openvdb::GRID_STAGGERED;
    sink->begin(sink, &facts);

    constexpr size_t VOXELS = Grid::TreeType::LeafNodeType::SIZE;
    std::array<float, 3 * VOXELS> values{};
    auto tile = grid.cbeginValueAll();
    for (tile.setMaxDepth(tile.getLeafDepth() - 1); tile; ++tile) {
        const openvdb::CoordBBox box = tile.getBoundingBox();
        put(*tile, values.data());
        if (!sink->tile(sink, box.min().data(), box.dim().x(), values.data()))
            return;
    }
    for (auto leaf = grid.tree().cbeginLeaf(); leaf; ++leaf) {
        float *to = values.data();
        for (openvdb::Index i = 0; i < VOXELS; ++i)
            to = put(leaf->getValue(i), to);
        if (!sink->leaf(sink, leaf->origin().data(), values.data()))
            return;
    }
}

void name_grids(openvdb::io::File &file, VdbSink *sink)
{
    const openvdb::GridPtrVecPtr grids = file.readAllGridMetadata();
    for (const openvdb::GridBase::Ptr &grid : *grids) {
        uint32_t components = 0;
        grid->apply<Readable>([&](auto &typed) {
            components = openvdb::VecTraits<typename std::decay_t<decltype(typed)>::ValueType>::Size;
        });
        const auto voxels = grid->getMetadata<openvdb::Int64Metadata>(openvdb::GridBase::META_FILE_VOXEL_COUNT);
        if (!sink->name_grid(sink, grid->getName().c_str(), components, voxels ? voxels->value() : 0))
            return;
    }
}

} // namespace

void tessera_read_openvdb(const char *path, const char *grid, VdbSink *sink)
{
    try {
        openvdb::initialize();
        Inspector().check_length(path);
        openvdb::io::File file(path);
        file.open(false);
        if (grid)
            file.readGrid(grid)->apply<Readable>([&](const auto &typed) { read_grid(typed, sink); });
        else
            name_grids(file, sink);
    } catch (const std::ios::failure &) {
        sink->fail(sink, "the file is damaged: it ends too soon");
    } catch (const std::exception &cause) {
        sink->fail(sink, (std::string("the file is damaged, or too large: OpenVDB says ") + cause.what()).c_str());
    }
}

#include "image/exr.h"

#include "image/exr_support.h"

#include <IexBaseExc.h>
#include <ImfFrameBuffer.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <set>
#include <stdexcept>
#include <utility>
#include <vector>

using namespace exr_support;

namespace
{

class MemorySource : public Imf::IStream
{
    const char *bytes;
    const size_t size;
    size_t position = 0;

  public:
    MemorySource(const char *file, size_t file_size) : Imf::IStream("it"), bytes(file), size(file_size) {}
    uint64_t tellg() override { return position; }
    void seekg(uint64_t to) override { position = to; }
    bool read(char to[], int count) override
    {
        if (count < 0 || position > size || static_cast<size_t>(count) > size - position)
            throw Iex::InputExc("It is cut off.");
        std::copy_n(bytes + position, count, to);
        position += count;
        return position < size;
    }
};

bool has_colour(const Imf::ChannelList &list, const std::string &prefix)
{
    return list.findChannel(prefix + "R") && list.findChannel(prefix + "G") && list.findChannel(prefix + "B");
}

// The one layer that has colour, or among several the one that Blender calls Combined.
std::string find_colour_prefix(const Imf::ChannelList &list)
{
    std::set<std::string> layers;
    list.layers(layers);
    std::vector<std::string> coloured, combined;
    for (const std::string &layer : layers) {
        if (has_colour(list, layer + "."))
            (layer.substr(layer.rfind('.') + 1) == "Combined" ? combined : coloured).push_back(layer);
    }
    const std::vector<std::string> &best = combined.empty() ? coloured : combined;
    if (best.size() > 1)
        throw std::runtime_error("it is ambiguous: its colours are in several layers, such as " + best[0] + " and " +
                                 best[1]);
    if (best.empty())
        throw std::runtime_error("it has neither R, G and B channels nor a single grey one");
    return best[0] + ".";
}

bool has_chroma(const Imf::ChannelList &list)
{
    return !has_colour(list, "") && list.findChannel("Y") && list.findChannel("RY");
}

std::vector<std::string> wanted_channels(const Imf::ChannelList &list)
{
    std::vector<std::string> names;
    std::string prefix;
    if (has_chroma(list)) {
        names = {"Y", "RY", "BY"};
    } else if (list.findChannel("Y") && !has_colour(list, "")) {
        names = {"Y"};
    } else if (list.begin() != list.end() && ++list.begin() == list.end()) {
        return {list.begin().name()};
    } else {
        prefix = has_colour(list, "") ? "" : find_colour_prefix(list);
        names = {prefix + "R", prefix + "G", prefix + "B"};
    }
    if (list.findChannel(prefix + "A"))
        names.push_back(prefix + "A");
    return names;
}

// OpenEXR makes room for whole blocks of all channels before it reads any.
void check_claims(const Imf::Header &header, const ExrFacts &facts, size_t file_size)
{
    if (header.hasType() && Imf::isDeepData(header.type()))
        throw std::runtime_error("it is a deep EXR, which has samples and no picture");
    const bool is_dwa = header.compression() == Imf::DWAA_COMPRESSION || header.compression() == Imf::DWAB_COMPRESSION;
    const double most_bytes = static_cast<double>(file_size) * (is_dwa ? 1 << 17 : 1 << 12); // beyond any compression
    const double most_tile_bytes = std::max(most_bytes, 0x1p26); // a tile may be larger than the picture
    double texel_bytes = 0;
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel)
        texel_bytes += channel.channel().type == Imf::HALF ? 2 : 4;
    const Imf::TileDescription tile = header.hasTileDescription() ? header.tileDescription() : Imf::TileDescription();
    if (texel_bytes * static_cast<double>(facts.width) * static_cast<double>(facts.height) > most_bytes ||
        texel_bytes * tile.xSize * tile.ySize > most_tile_bytes)
        throw std::runtime_error("it is cut off or damaged: it is too short for " + std::to_string(facts.width) +
                                 " x " + std::to_string(facts.height) + " pixels");
}

void decode_chroma(Imf::IStream &stream, const ExrFacts &facts, half *texels)
{
    Imf::RgbaInputFile file(stream);
    const Imath::Box2i window = file.dataWindow();
    std::vector<Imf::Rgba> row(facts.width);
    file.setFrameBuffer(Imf::ComputeBasePointer(row.data(), Imath::V2i(window.min.x, 0), facts.width), 1, 0);
    for (int y = window.min.y; y <= window.max.y; ++y) {
        file.readPixels(y);
        for (const Imf::Rgba &pixel : row)
            texels = std::copy_n(std::array{pixel.r, pixel.g, pixel.b, pixel.a}.data(), facts.channels, texels);
    }
}

void decode(const char *bytes, size_t size, ExrFacts *facts, void *texels)
{
    MemorySource stream(bytes, size);
    const Imf::Header header = read_vetted_header(stream, size);
    const Imath::Box2i window = header.dataWindow();
    const std::vector<std::string> names = wanted_channels(header.channels());
    facts->width = int64_t{window.max.x} - window.min.x + 1;
    facts->height = int64_t{window.max.y} - window.min.y + 1;
    facts->channels = static_cast<uint32_t>(names.size());
    facts->is_half = has_chroma(header.channels()) ||
                     std::all_of(names.begin(), names.end(),
                                 [&](const std::string &name) { return header.channels()[name].type == Imf::HALF; });
    facts->has_chromaticities = read_chromaticities(header, facts->chromaticities);
    check_claims(header, *facts, size);
    if (!texels)
        return;
    stream.seekg(0);
    if (has_chroma(header.channels()))
        return decode_chroma(stream, *facts, static_cast<half *>(texels));
    Imf::InputFile file(stream);
    Imf::FrameBuffer buffer;
    const size_t bytes_each = facts->is_half ? 2 : 4;
    for (size_t c = 0; c < names.size(); ++c)
        buffer.insert(names[c], Imf::Slice::Make(facts->is_half ? Imf::HALF : Imf::FLOAT,
                                                 static_cast<char *>(texels) + c * bytes_each, window,
                                                 bytes_each * names.size()));
    file.setFrameBuffer(buffer);
    file.readPixels(window.min.y, window.max.y);
}

void decode_layers(const char *bytes, size_t size, const ExrLayers &layers, float *values)
{
    MemorySource stream(bytes, size);
    const Imf::Header header = read_vetted_header(stream, size);
    const Imath::Box2i &window = header.dataWindow();
    ExrFacts facts{};
    facts.width = int64_t{window.max.x} - window.min.x + 1;
    facts.height = int64_t{window.max.y} - window.min.y + 1;
    if (facts.width != layers.width || facts.height != layers.height)
        throw std::runtime_error("its size has changed");
    check_claims(header, facts, size);
    Imf::FrameBuffer buffer;
    for (size_t c = 0; c < layers.count; ++c) {
        if (!header.channels().findChannel(layers.names[c]))
            throw std::runtime_error(std::string("it lacks the channel ") + layers.names[c]);
        buffer.insert(layers.names[c], Imf::Slice::Make(Imf::FLOAT, values + c, window, layers.count * sizeof(float)));
    }
    stream.seekg(0);
    const Workers workers(layers.threads);
    Imf::InputFile file(stream, layers.threads);
    file.setFrameBuffer(buffer);
    file.readPixels(window.min.y, window.max.y);
}

// Gathers a file in a block from malloc, which the caller can take without a copy.
class MemoryStream : public Imf::OStream
{
    char *bytes = nullptr;
    size_t size = 0, capacity = 0, position = 0;

  public:
    MemoryStream() : Imf::OStream("memory") {}
    ~MemoryStream() override { std::free(bytes); }
    uint64_t tellp() override { return position; }
    void seekp(uint64_t to) override { position = to; }
    void write(const char from[], int count) override
    {
        const size_t end = position + count;
        if (end > capacity) {
            void *grown = std::realloc(bytes, 2 * end);
            if (!grown)
                throw std::bad_alloc();
            bytes = static_cast<char *>(grown);
            capacity = 2 * end;
        }
        std::copy_n(from, count, bytes + position);
        position = end;
        size = std::max(size, end);
    }
    char *take(size_t *taken)
    {
        *taken = size;
        return std::exchange(bytes, nullptr);
    }
};

// `halves` keeps the values that have to be converted.
Imf::FrameBuffer describe_rows(const ExrPicture &picture, int first, int count, std::vector<half> &halves)
{
    const Imath::Box2i window({picture.x, picture.y + first},
                              {picture.x + picture.width - 1, picture.y + first + count - 1});
    const size_t width = picture.width, start = first * width, pixels = count * width;
    const ExrChannel *end = picture.channels + picture.channel_count;
    halves.resize(pixels * std::count_if(picture.channels, end, [](const ExrChannel &c) { return c.is_half; }));
    Imf::FrameBuffer buffer;
    half *to = halves.data();
    for (const ExrChannel *channel = picture.channels; channel < end; ++channel) {
        const float *from = channel->values + start * channel->stride;
        if (!channel->is_half) {
            buffer.insert(channel->name, Imf::Slice::Make(Imf::FLOAT, from, window, channel->stride * sizeof(float)));
            continue;
        }
        buffer.insert(channel->name, Imf::Slice::Make(Imf::HALF, to, window));
        for (size_t i = 0; i < pixels; ++i, from += channel->stride)
            *to++ = std::isnan(*from) ? 0 : std::clamp(*from, -65504.0F, 65504.0F);
    }
    return buffer;
}

void encode(const ExrPicture &picture, MemoryStream &stream)
{
    const Workers workers(picture.threads);
    Imf::OutputFile file(stream, make_header(picture), picture.threads);
    std::vector<half> halves;
    const int step = 16 * 4 * std::max(picture.threads, 1); // a few of ZIP's blocks for each thread
    for (int y = 0; y < picture.height; y += step) {
        const int count = std::min(step, picture.height - y);
        file.setFrameBuffer(describe_rows(picture, y, count, halves));
        file.writePixels(count);
    }
}

} // namespace

bool exr_decode(const char *bytes, size_t size, ExrFacts *facts, void *texels, char problem[EXR_PROBLEM_SIZE])
{
    return attempt(problem, [&] { decode(bytes, size, facts, texels); });
}

bool exr_decode_layers(const char *bytes, size_t size, const ExrLayers *layers, float *values,
                       char problem[EXR_PROBLEM_SIZE])
{
    return attempt(problem, [&] { decode_layers(bytes, size, *layers, values); });
}

bool exr_encode(const ExrPicture *picture, char **bytes, size_t *size, char problem[EXR_PROBLEM_SIZE])
{
    return attempt(problem, [&] {
        MemoryStream stream;
        encode(*picture, stream);
        *bytes = stream.take(size);
    });
}

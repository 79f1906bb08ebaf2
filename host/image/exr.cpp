#include "image/exr.h"

#include "image/exr_support.h"

#include <ImfFrameBuffer.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <stdexcept>
#include <utility>
#include <vector>

using namespace exr_support;

namespace
{

std::vector<std::string> wanted_channels(const Imf::ChannelList &list)
{
    std::vector<std::string> all, names;
    for (auto channel = list.begin(); channel != list.end(); ++channel)
        all.emplace_back(channel.name());
    if (list.findChannel("R") && list.findChannel("G") && list.findChannel("B"))
        names = {"R", "G", "B"};
    else if (list.findChannel("Y") && !list.findChannel("RY"))
        names = {"Y"};
    else if (all.size() == 1)
        return all;
    else
        throw std::runtime_error("it has neither R, G and B channels nor a single grey one");
    if (list.findChannel("A"))
        names.emplace_back("A");
    return names;
}

void decode(const char *bytes, size_t size, ExrFacts *facts, char *texels)
{
    Imf::StdISStream stream;
    stream.str(std::string(bytes, size));
    Imf::InputFile file(stream);
    const Imf::Header &header = file.header();
    const Imath::Box2i window = header.dataWindow();
    const std::vector<std::string> names = wanted_channels(header.channels());
    facts->width = int64_t{window.max.x} - window.min.x + 1;
    facts->height = int64_t{window.max.y} - window.min.y + 1;
    facts->channels = static_cast<uint32_t>(names.size());
    facts->is_half = true;
    for (const std::string &name : names)
        facts->is_half &= header.channels()[name].type == Imf::HALF;
    facts->has_chromaticities = read_chromaticities(header, facts->chromaticities);
    if (!texels)
        return;
    Imf::FrameBuffer buffer;
    const size_t bytes_each = facts->is_half ? 2 : 4;
    for (size_t c = 0; c < names.size(); ++c)
        buffer.insert(names[c], Imf::Slice::Make(facts->is_half ? Imf::HALF : Imf::FLOAT, texels + c * bytes_each,
                                                 window, bytes_each * names.size()));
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
    return attempt(problem, [&] { decode(bytes, size, facts, static_cast<char *>(texels)); });
}

bool exr_encode(const ExrPicture *picture, char **bytes, size_t *size, char problem[EXR_PROBLEM_SIZE])
{
    return attempt(problem, [&] {
        MemoryStream stream;
        encode(*picture, stream);
        *bytes = stream.take(size);
    });
}

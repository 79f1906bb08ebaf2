#include "image/exr.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <vector>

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
    facts->has_chromaticities = Imf::hasChromaticities(header);
    for (int k = 0; facts->has_chromaticities && k < 4; ++k) {
        const Imf::Chromaticities &all = Imf::chromaticities(header);
        const Imath::V2f points[] = {all.red, all.green, all.blue, all.white};
        facts->chromaticities[k][0] = points[k].x;
        facts->chromaticities[k][1] = points[k].y;
    }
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

std::string encode(const ExrPicture &picture)
{
    const Imath::Box2i window({picture.x, picture.y}, {picture.x + picture.width - 1, picture.y + picture.height - 1});
    Imf::Header header(Imath::Box2i({0, 0}, {picture.full_width - 1, picture.full_height - 1}), window);
    const auto xy = [&](int k) { return Imath::V2f(picture.chromaticities[k][0], picture.chromaticities[k][1]); };
    Imf::addChromaticities(header, Imf::Chromaticities(xy(0), xy(1), xy(2), xy(3)));
    Imf::FrameBuffer buffer;
    std::vector<std::vector<half>> halves(picture.channel_count);
    for (size_t c = 0; c < picture.channel_count; ++c) {
        const ExrChannel &channel = picture.channels[c];
        for (size_t i = 0; channel.is_half && i < static_cast<size_t>(picture.width) * picture.height; ++i)
            halves[c].emplace_back(std::max(-65504.0F, std::min(channel.values[i * channel.stride], 65504.0F)));
        header.channels().insert(channel.name, Imf::Channel(channel.is_half ? Imf::HALF : Imf::FLOAT));
        buffer.insert(channel.name, channel.is_half ? Imf::Slice::Make(Imf::HALF, halves[c].data(), window)
                                                    : Imf::Slice::Make(Imf::FLOAT, channel.values, window,
                                                                       channel.stride * sizeof(float)));
    }
    Imf::StdOSStream stream;
    {
        Imf::OutputFile file(stream, header);
        file.setFrameBuffer(buffer);
        file.writePixels(picture.height);
    }
    return stream.str();
}

template <typename Work> bool attempt(char *problem, Work work)
{
    try {
        work();
        return true;
    } catch (const std::exception &exception) {
        std::snprintf(problem, EXR_PROBLEM_SIZE, "%s", exception.what());
        return false;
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
        const std::string encoded = encode(*picture);
        *size = encoded.size();
        *bytes = static_cast<char *>(std::malloc(*size));
        if (!*bytes)
            throw std::bad_alloc();
        std::memcpy(*bytes, encoded.data(), *size);
    });
}

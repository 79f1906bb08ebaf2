// C++ that the wrappers of flat and of deep EXR files share.
#ifndef TESSERA_IMAGE_EXR_SUPPORT_H
#define TESSERA_IMAGE_EXR_SUPPORT_H

#include "image/exr.h"

#include <ImfChannelList.h>
#include <ImfIntAttribute.h>
#include <ImfStandardAttributes.h>
#include <ImfThreading.h>
#include <ImfVersion.h>
#include <ImfXdr.h>

#include <cstdio>
#include <memory>
#include <mutex>
#include <stdexcept>

namespace exr_support
{

// OpenEXR has one pool of threads for the process. It is filled for a while, unless the program has filled it.
class Workers
{
    static inline std::mutex turn;
    const std::lock_guard<std::mutex> lock{turn};
    const bool are_ours;

  public:
    explicit Workers(int count) : are_ours(count > 1 && Imf::globalThreadCount() == 0)
    {
        if (are_ours)
            Imf::setGlobalThreadCount(count);
    }
    ~Workers()
    {
        if (are_ours)
            Imf::setGlobalThreadCount(0);
    }
};

inline void add_attribute(Imf::Header &header, const ExrAttribute &attribute)
{
    switch (attribute.kind) {
    case EXR_TEXT: return header.insert(attribute.name, Imf::StringAttribute(attribute.text));
    case EXR_INTEGER: return header.insert(attribute.name, Imf::IntAttribute(attribute.integer));
    case EXR_NUMBER: return header.insert(attribute.name, Imf::FloatAttribute(attribute.number));
    case EXR_MATRIX: return header.insert(attribute.name, Imf::M44fAttribute(Imath::M44f(attribute.matrix)));
    }
}

inline Imf::Header make_header(const ExrPicture &picture)
{
    const Imath::Box2i window({picture.x, picture.y}, {picture.x + picture.width - 1, picture.y + picture.height - 1});
    Imf::Header header(Imath::Box2i({0, 0}, {picture.full_width - 1, picture.full_height - 1}), window);
    header.compression() = Imf::ZIP_COMPRESSION;
    const auto xy = [&](int k) { return Imath::V2f(picture.chromaticities[k][0], picture.chromaticities[k][1]); };
    Imf::addChromaticities(header, Imf::Chromaticities(xy(0), xy(1), xy(2), xy(3)));
    for (size_t c = 0; c < picture.channel_count; ++c)
        header.channels().insert(picture.channels[c].name,
                                 Imf::Channel(picture.channels[c].is_half ? Imf::HALF : Imf::FLOAT));
    for (size_t k = 0; k < picture.attribute_count; ++k)
        add_attribute(header, picture.attributes[k]);
    return header;
}

template <typename Work> bool attempt(char *problem, Work work)
{
    try {
        work();
        return true;
    } catch (const std::bad_alloc &) {
        std::snprintf(problem, EXR_PROBLEM_SIZE, "out of memory");
        return false;
    } catch (const std::exception &exception) {
        std::snprintf(problem, EXR_PROBLEM_SIZE, "%s", exception.what());
        return false;
    }
}

// Returns whether there was one before the header's end.
inline bool vet_attribute(Imf::IStream &stream, uint64_t file_size, int version)
{
    char name[EXR_NAME_SIZE + 1] = "", type[EXR_NAME_SIZE + 1] = "";
    int size = 0;
    Imf::Xdr::read<Imf::StreamIO>(stream, EXR_NAME_SIZE - 1, name);
    if (!*name)
        return false;
    Imf::Xdr::read<Imf::StreamIO>(stream, EXR_NAME_SIZE - 1, type);
    Imf::Xdr::read<Imf::StreamIO>(stream, size);
    const uint64_t end = stream.tellg() + static_cast<unsigned>(size);
    if (size < 0 || end > file_size)
        throw std::runtime_error("its header is damaged or cut off");
    if (Imf::Attribute::knownType(type))
        std::unique_ptr<Imf::Attribute>(Imf::Attribute::newAttribute(type))->readValueFrom(stream, size, version);
    else
        stream.seekg(end);
    if (stream.tellg() != end)
        throw std::runtime_error("its header is damaged");
    return true;
}

// The first part's. OpenEXR allocates whatever size an attribute claims, before it finds that the file is shorter.
inline Imf::Header read_vetted_header(Imf::IStream &stream, uint64_t file_size)
{
    Imf::Header header; // this makes the types of attributes known
    int magic = 0, version = 0;
    if (file_size >= sizeof magic)
        Imf::Xdr::read<Imf::StreamIO>(stream, magic);
    if (magic != Imf::MAGIC)
        throw std::runtime_error("it is not an EXR file");
    Imf::Xdr::read<Imf::StreamIO>(stream, version);
    const uint64_t start = stream.tellg();
    for (bool goes_on = true; goes_on;) {
        size_t attributes = 0;
        while (vet_attribute(stream, file_size, version))
            ++attributes;
        goes_on = Imf::isMultiPart(version) && attributes;
    }
    stream.seekg(start);
    header.readFrom(stream, version);
    return header;
}

// Returns whether the header has them.
inline bool read_chromaticities(const Imf::Header &header, float xy[4][2])
{
    if (!Imf::hasChromaticities(header))
        return false;
    const Imf::Chromaticities &all = Imf::chromaticities(header);
    const Imath::V2f points[] = {all.red, all.green, all.blue, all.white};
    for (int k = 0; k < 4; ++k) {
        xy[k][0] = points[k].x;
        xy[k][1] = points[k].y;
    }
    return true;
}

} // namespace exr_support

#endif

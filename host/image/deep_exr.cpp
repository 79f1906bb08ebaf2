#include "image/deep_exr.h"

#include "image/exr_support.h"

#include <ImfDeepFrameBuffer.h>
#include <ImfDeepScanLineInputPart.h>
#include <ImfDeepScanLineOutputFile.h>
#include <ImfDeepTiledInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>
#include <ImfStdIO.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <vector>

using namespace exr_support;

namespace
{

// It remembers a failure, since OpenEXR hides those of its last writes.
class FileStream : public Imf::OStream
{
    FILE *file;
    int failure = 0;

  public:
    explicit FileStream(FILE *stream) : Imf::OStream("samples"), file(stream) {}
    uint64_t tellp() override { return ftello(file); }
    void seekp(uint64_t to) override { failure = fseeko(file, static_cast<off_t>(to), SEEK_SET) ? errno : failure; }
    void write(const char from[], int count) override
    {
        failure = count && std::fwrite(from, count, 1, file) != 1 ? errno : failure;
    }
    void check() const
    {
        if (failure)
            throw std::runtime_error(std::strerror(failure));
    }
};

Imath::Box2i window_of(const Imf::Header &header, const DeepRows &rows)
{
    return {{header.dataWindow().min.x, rows.y}, {header.dataWindow().max.x, rows.y + rows.height - 1}};
}

size_t pixel_count(const Imath::Box2i &window) { return size_t(window.size().x + 1) * (window.size().y + 1); }

Imf::DeepFrameBuffer describe_counts(const Imath::Box2i &window, uint32_t *counts)
{
    Imf::DeepFrameBuffer buffer;
    buffer.insertSampleCountSlice(Imf::Slice::Make(Imf::UINT, counts, window));
    return buffer;
}

// OpenEXR wants a pointer for each channel of each pixel, which `starts` keeps.
void describe_samples(const Imf::Header &header, const DeepRows &rows, std::vector<std::vector<float *>> &starts,
                      Imf::DeepFrameBuffer &buffer)
{
    const Imath::Box2i window = window_of(header, rows);
    for (const DeepChannel *channel = rows.channels; channel < rows.channels + rows.channel_count; ++channel) {
        if (!header.channels().findChannel(channel->name))
            continue;
        std::vector<float *> &pointers = starts.emplace_back(pixel_count(window));
        for (size_t i = 0, at = channel->offset; i < pointers.size(); at += rows.counts[i++] * rows.sample_floats)
            pointers[i] = rows.samples + at;
        const Imf::Slice slice = Imf::Slice::Make(Imf::FLOAT, pointers.data(), window, sizeof(float *));
        buffer.insert(channel->name, Imf::DeepSlice(Imf::FLOAT, slice.base, slice.xStride, slice.yStride,
                                                    rows.sample_floats * sizeof(float)));
    }
}

std::vector<ExrAttribute> list_attributes(Imf::Header &header)
{
    std::vector<ExrAttribute> list;
    for (auto entry = header.begin(); entry != header.end(); ++entry) {
        ExrAttribute to{};
        std::snprintf(to.name, sizeof to.name, "%s", entry.name());
        if (auto *text = dynamic_cast<Imf::StringAttribute *>(&entry.attribute())) {
            to.kind = EXR_TEXT;
            to.text = text->value().data();
        } else if (auto *integer = dynamic_cast<Imf::IntAttribute *>(&entry.attribute())) {
            to.kind = EXR_INTEGER;
            to.integer = integer->value();
        } else if (auto *number = dynamic_cast<Imf::FloatAttribute *>(&entry.attribute())) {
            to.kind = EXR_NUMBER;
            to.number = number->value();
        } else if (auto *matrix = dynamic_cast<Imf::M44fAttribute *>(&entry.attribute())) {
            to.kind = EXR_MATRIX;
            std::memcpy(to.matrix, matrix->value().x, sizeof to.matrix);
        } else {
            continue;
        }
        list.push_back(to);
    }
    return list;
}

} // namespace

struct DeepOutput {
    FileStream stream;
    std::unique_ptr<Imf::DeepScanLineOutputFile> file;
};

struct DeepInput {
    Imf::StdIFStream stream;
    Imf::Header header{};
    std::vector<ExrAttribute> attributes{};
    std::unique_ptr<Imf::MultiPartInputFile> file{};
};

DeepOutput *deep_create(FILE *stream, const ExrPicture *picture, const DeepRows *rows, char problem[EXR_PROBLEM_SIZE])
{
    std::unique_ptr<DeepOutput> output;
    const bool done = attempt(problem, [&] {
        Imf::Header header = make_header(*picture);
        header.setType(Imf::DEEPSCANLINE);
        header.compression() = Imf::RLE_COMPRESSION; // ZIPS saves a quarter of the size, for over twice the time
        for (size_t c = 0; c < rows->channel_count; ++c)
            header.channels().insert(rows->channels[c].name, Imf::Channel(Imf::FLOAT));
        output.reset(new DeepOutput{FileStream(stream), nullptr});
        output->file = std::make_unique<Imf::DeepScanLineOutputFile>(output->stream, header, rows->threads);
    });
    return done ? output.release() : nullptr;
}

bool deep_write(DeepOutput *output, const DeepRows *rows, char problem[EXR_PROBLEM_SIZE])
{
    return attempt(problem, [&] {
        const Workers workers(rows->threads);
        const Imf::Header &header = output->file->header();
        std::vector<std::vector<float *>> starts;
        Imf::DeepFrameBuffer buffer = describe_counts(window_of(header, *rows), rows->counts);
        describe_samples(header, *rows, starts, buffer);
        output->file->setFrameBuffer(buffer);
        output->file->writePixels(rows->height);
        if (rows->y + rows->height > header.dataWindow().max.y)
            output->file.reset();
        output->stream.check();
    });
}

void deep_free_output(DeepOutput *output) { delete output; }

DeepInput *deep_open(const char *path, DeepFacts *facts, char problem[EXR_PROBLEM_SIZE])
{
    std::unique_ptr<DeepInput> input;
    const bool done = attempt(problem, [&] {
        input.reset(new DeepInput{Imf::StdIFStream(path)});
        Imf::Header &header = input->header = read_vetted_header(input->stream, std::filesystem::file_size(path));
        input->attributes = list_attributes(header);
        const Imath::Box2i window = header.dataWindow();
        facts->is_deep = header.hasType() && Imf::isDeepData(header.type());
        facts->x = window.min.x;
        facts->y = window.min.y;
        facts->width = int64_t{window.max.x} - window.min.x + 1;
        facts->height = int64_t{window.max.y} - window.min.y + 1;
        facts->tile_height = facts->is_deep && header.type() == Imf::DEEPTILE ? header.tileDescription().ySize : 1;
        facts->has_chromaticities = read_chromaticities(header, facts->chromaticities);
        facts->attributes = input->attributes.data();
        facts->attribute_count = input->attributes.size();
    });
    return done ? input.release() : nullptr;
}

bool deep_has_channel(const DeepInput *input, const char *name) { return input->header.channels().findChannel(name); }

// A new frame buffer makes OpenEXR forget the counts, so it reads them each time. `then` says whether to go on.
template <typename Then>
static void read_rows(DeepInput &input, const DeepRows &rows, const Imf::DeepFrameBuffer &buffer, Then then)
{
    if (!input.file) {
        input.stream.seekg(0);
        input.file = std::make_unique<Imf::MultiPartInputFile>(input.stream, rows.threads, false);
    }
    const int last = rows.y + rows.height - 1;
    if (input.header.type() == Imf::DEEPSCANLINE) {
        Imf::DeepScanLineInputPart part(*input.file, 0);
        part.setFrameBuffer(buffer);
        part.readPixelSampleCounts(rows.y, last);
        if (then())
            part.readPixels(rows.y, last);
        return;
    }
    Imf::DeepTiledInputPart part(*input.file, 0);
    const int top = input.header.dataWindow().min.y, step = static_cast<int>(part.tileYSize());
    part.setFrameBuffer(buffer);
    part.readPixelSampleCounts(0, part.numXTiles() - 1, (rows.y - top) / step, (last - top) / step);
    if (then())
        part.readTiles(0, part.numXTiles() - 1, (rows.y - top) / step, (last - top) / step);
}

bool deep_read_counts(DeepInput *input, const DeepRows *rows, char problem[EXR_PROBLEM_SIZE])
{
    return attempt(problem, [&] {
        read_rows(*input, *rows, describe_counts(window_of(input->header, *rows), rows->counts), [] { return false; });
    });
}

bool deep_read_samples(DeepInput *input, const DeepRows *rows, char problem[EXR_PROBLEM_SIZE])
{
    return attempt(problem, [&] {
        const Workers workers(rows->threads);
        const Imath::Box2i window = window_of(input->header, *rows);
        std::vector<uint32_t> counts(pixel_count(window));
        std::vector<std::vector<float *>> starts;
        Imf::DeepFrameBuffer buffer = describe_counts(window, counts.data());
        describe_samples(input->header, *rows, starts, buffer);
        read_rows(*input, *rows, buffer, [&] {
            if (!std::equal(counts.begin(), counts.end(), rows->counts))
                throw std::runtime_error("it changed while it was read");
            return true;
        });
    });
}

void deep_free_input(DeepInput *input) { delete input; }

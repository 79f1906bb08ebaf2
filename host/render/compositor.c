#include "render/compositor.h"

#include <string.h>

enum { WHOLE_PIXEL = 0, MOST_LAYERS = 1024 };

#define POSITION_SLACK 1e-3F // of a pixel: what a half may lose
#define BEYOND_FILTERS 1e9F
#define LEAST_CLEAR 1e-6F

// A link in a cell's list, from front to back. Layers count from 1.
typedef struct {
    const float *sample;
    const SampleReader *reader;
    uint32_t next;
} Layer;

typedef struct {
    const Compositor *compositor;
    int x, y;
    ARRAY(Layer) layers;
    uint32_t *fronts; // of the whole pixel, then of each cell
    Error error;
} Pixel;

// What a cell has so far.
typedef struct {
    float values[PICTURE_MAX_CHANNELS];
    float backdrop[PICTURE_MAX_CHANNELS]; // the background, behind all that has been added
    float clear[CLEAR_FLOATS];
    bool has_backdrop;
} Stack;

static float mean(const float *rgb) { return (rgb[0] + rgb[1] + rgb[2]) * (1.0F / 3); }

static bool is_in_cell(const float *sample, uint32_t side)
{
    float number = sample[SAMPLE_CELL], reach = 0.5F + POSITION_SLACK * (float)side;
    if (!(number >= 1 && number <= (float)(side * side)) || (float)(uint32_t)number != number)
        return false;
    uint32_t row = ((uint32_t)number - 1) / side, column = (uint32_t)number - 1 - row * side;
    return fabsf(sample[SAMPLE_X] * (float)side - ((float)column + 0.5F)) <= reach &&
           fabsf(sample[SAMPLE_Y] * (float)side - ((float)row + 0.5F)) <= reach;
}

static bool refuse_pixel(Pixel *pixel, const SampleReader *reader, const char *problem)
{
    return FAIL(&pixel->error, STATUS_BAD_INPUT, "%s is damaged: in pixel %d,%d, %s", reader->path, pixel->x, pixel->y,
                problem);
}

// The headers may agree though another release placed the samples.
static bool check_position(Pixel *pixel, Layer other, Layer layer)
{
    return other.reader == layer.reader ||
           (fabsf(other.sample[SAMPLE_X] - layer.sample[SAMPLE_X]) <= POSITION_SLACK &&
            fabsf(other.sample[SAMPLE_Y] - layer.sample[SAMPLE_Y]) <= POSITION_SLACK) ||
           FAIL(&pixel->error, STATUS_BAD_INPUT,
                "cannot merge %s and %s, whose sample patterns differ: the samples of pixel %d,%d lie in other places",
                other.reader->path, layer.reader->path, pixel->x, pixel->y);
}

// Where crops overlap, two files have the same surface, which must not be seen through itself.
static bool is_repeat(Layer other, Layer layer)
{
    bool is_same = other.reader != layer.reader && other.sample[SAMPLE_DEPTH] == layer.sample[SAMPLE_DEPTH];
    for (int k = SAMPLE_VALUES; is_same && k <= SAMPLE_ALPHA; ++k)
        is_same = fabsf(other.sample[k] - layer.sample[k]) <= 1e-5F * fabsf(layer.sample[k]);
    return is_same;
}

// It goes behind those of its own depth.
static bool insert_layer(Pixel *pixel, Layer layer)
{
    bool has_cell = layer.sample[SAMPLE_CELL] != WHOLE_PIXEL;
    if (has_cell && !is_in_cell(layer.sample, pixel->compositor->side))
        return refuse_pixel(pixel, layer.reader, "a sample's tessera.cell does not fit its tessera.x and tessera.y");
    Layer *layers = pixel->layers.items;
    uint32_t *link = pixel->fronts + (uint32_t)layer.sample[SAMPLE_CELL];
    if (has_cell && *link && !check_position(pixel, layers[*link], layer))
        return false;
    for (int passed = 0; *link && layers[*link].sample[SAMPLE_DEPTH] <= layer.sample[SAMPLE_DEPTH];
         link = &layers[*link].next) {
        if (is_repeat(layers[*link], layer))
            return true;
        if (++passed == MOST_LAYERS)
            return refuse_pixel(pixel, layer.reader, "too many samples lie in one cell");
    }
    layer.next = *link;
    layers[ *link = (uint32_t)++pixel->layers.count] = layer;
    return true;
}

static bool insert_file(Pixel *pixel, const SampleReader *reader)
{
    const DeepRows *rows = &reader->rows;
    size_t index = (size_t)(pixel->y - rows->y) * reader->window.width + (size_t)(pixel->x - reader->window.x);
    if (!RESERVE(pixel->layers, pixel->layers.count + rows->counts[index] + 1, &pixel->error))
        return false;
    for (size_t i = reader->starts[index]; i < reader->starts[index + 1]; ++i)
        if (!insert_layer(pixel, (Layer){rows->samples + i * rows->sample_floats, reader, 0}))
            return false;
    return true;
}

// Puts a sample behind the others, as the renderer's collapse does. Its background is set aside, since another
// file's surface may come between.
static void add_layer(const Compositor *compositor, Layer layer, Stack *stack)
{
    static const float none[PICTURE_MAX_CHANNELS];
    size_t count = compositor->value_count;
    const float *values = layer.sample + SAMPLE_VALUES;
    const float *backdrop = layer.reader->is_layered ? layer.sample + backdrop_offset(count) : none;
    const float *extra = layer.reader->is_layered ? layer.sample + clearness_offset(count) : none;
    float seen = mean(stack->clear), data = stack->clear[CLEAR_DATA], clear[CLEAR_FLOATS];
    const float shares[MIX_COUNT] = {stack->clear[0],       stack->clear[1], stack->clear[2], seen, data, data,
                                     data > 1 - LEAST_CLEAR};
    for (size_t k = 0; k < count; ++k)
        stack->values[k] += (values[k] - backdrop[k]) * shares[compositor->mixes[k]];
    for (int c = 0; c < CLEAR_FLOATS; ++c) {
        clear[c] = (float)clamp(1 - (values[3] - backdrop[3]) + extra[c], 0, 1);
        stack->clear[c] *= clear[c];
    }
    stack->values[3] += seen * mean(clear) - mean(stack->clear); // 0 unless both are coloured
    if (!stack->has_backdrop && !(backdrop[3] > 0))
        return;
    for (size_t k = 0; k < count; ++k) {
        Mix mix = compositor->mixes[k];
        stack->backdrop[k] = mix > MIX_BLUE        ? 0
                             : stack->has_backdrop ? stack->backdrop[k] * clear[mix]
                                                   : backdrop[k] * shares[mix];
    }
    stack->backdrop[3] = mean(stack->clear);
    stack->has_backdrop = true;
}

// A cell that a tool has emptied is clear and black, at its centre.
static void composite_cell(const Pixel *pixel, uint32_t row, uint32_t column, float *record)
{
    const Compositor *compositor = pixel->compositor;
    const Layer *layers = pixel->layers.items;
    uint32_t own = pixel->fronts[1 + row * compositor->side + column], shared = pixel->fronts[WHOLE_PIXEL];
    float *position = record + compositor->pixel_floats + TAIL_POSITION;
    position[0] = own ? layers[own].sample[SAMPLE_X] : ((float)column + 0.5F) / (float)compositor->side;
    position[1] = own ? layers[own].sample[SAMPLE_Y] : ((float)row + 0.5F) / (float)compositor->side;
    Stack stack; // too large to clear whole
    memset(stack.values, 0, compositor->value_count * sizeof(float));
    stack.clear[0] = stack.clear[1] = stack.clear[2] = stack.clear[CLEAR_DATA] = 1;
    stack.has_backdrop = false;
    while ((own || shared) && mean(stack.clear) > LEAST_CLEAR) {
        bool is_own = own && (!shared || layers[own].sample[SAMPLE_DEPTH] <= layers[shared].sample[SAMPLE_DEPTH]);
        uint32_t *front = is_own ? &own : &shared;
        add_layer(compositor, layers[*front], &stack);
        *front = layers[*front].next;
    }
    for (size_t k = 0; k < compositor->value_count; ++k)
        record[k < 4 ? FILM_RGBA + k : FILM_PASSES + k - 4] =
            stack.values[k] + (stack.has_backdrop ? stack.backdrop[k] : 0);
}

// Of a pixel in no file's window nothing is known, so it gets no weight.
static bool composite_pixel(Pixel *pixel, float *record)
{
    const Compositor *compositor = pixel->compositor;
    memset(pixel->fronts, 0, ((size_t)compositor->side * compositor->side + 1) * sizeof *pixel->fronts);
    pixel->layers.count = 0;
    bool is_known = false;
    for (const SampleReader *reader = compositor->readers; reader < compositor->readers + compositor->reader_count;
         ++reader) {
        if (!holds_pixel(reader->window, pixel->x, pixel->y))
            continue;
        is_known = true;
        if (!insert_file(pixel, reader))
            return false;
    }
    for (uint32_t row = 0; row < compositor->side; ++row) {
        for (uint32_t column = 0; column < compositor->side; ++column, record += compositor->record_floats) {
            composite_cell(pixel, row, column, record);
            if (!is_known)
                record[compositor->pixel_floats + TAIL_POSITION] = BEYOND_FILTERS;
        }
    }
    return true;
}

bool composite_bucket(const Compositor *compositor, Bucket bucket, float *records, Error *error)
{
    size_t cells = (size_t)compositor->side * compositor->side;
#pragma omp parallel
    {
        Pixel pixel = {.compositor = compositor};
        pixel.fronts = ALLOCATE(uint32_t, cells + 1, &pixel.error);
        bool is_sound = pixel.fronts != NULL;
#pragma omp for schedule(dynamic, 64)
        for (size_t i = 0; i < (size_t)bucket.width * bucket.height; ++i) {
            pixel.x = bucket.x + (int)(i % bucket.width);
            pixel.y = bucket.y + (int)(i / bucket.width);
            is_sound = is_sound && composite_pixel(&pixel, records + i * cells * compositor->record_floats);
        }
        if (!is_sound)
            forward_error(error, &pixel.error, (Place){0});
        free(pixel.fronts);
        free(pixel.layers.items);
    }
    return error->status == STATUS_OK;
}

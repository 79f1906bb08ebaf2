// Turns parameters that give a colour or a spectrum into RGB in the film's space.
#include "formats/pbrt/parser.h"

// In pbrt-v3 the first and the last value go on past their wavelengths.
static bool from_pairs(Parser *parser, const double *numbers, size_t count, Place place, Spectrum *spectrum)
{
    if (count < 4 || count % 2)
        return FAIL_AT(parser->error, place, "a spectrum needs two or more pairs of a wavelength and a value");
    if (!sampled_spectrum(numbers, count / 2, spectrum))
        return FAIL_AT(parser->error, place, "a spectrum's wavelengths must increase");
    for (int i = 0; parser->is_v3 && i < SPECTRUM_SAMPLES; ++i)
        if (SHORTEST_WAVE + i < numbers[0] || SHORTEST_WAVE + i > numbers[count - 2])
            spectrum->values[i] = (float)numbers[SHORTEST_WAVE + i < numbers[0] ? 1 : count - 1];
    return true;
}

static bool read_spectrum_file(Parser *parser, const Parameter *parameter, Spectrum *spectrum)
{
    const char *path = resolve_path(parser, parameter->strings[0]);
    Error cause = {0};
    Bytes text;
    if (!read_file(path, &text, &cause))
        return FAIL_AT(parser->error, parameter->place, "\"%s\" is not a named spectrum, nor a file: %s",
                       parameter->strings[0], cause.message);
    ARRAY(double) numbers = {0};
    Lexer lexer;
    start_lexer(&lexer, path, text, parser->error);
    while (lexer.next.kind != TOKEN_END && !parser_failed(parser))
        (void)APPEND(numbers, token_number(take_token(&lexer), "the spectrum", parser->error), parser->error);
    bool done = !parser_failed(parser) && from_pairs(parser, numbers.items, numbers.count, (Place){path, 1}, spectrum);
    free(numbers.items);
    free(text.bytes);
    return done;
}

bool parameter_spectrum(Parser *parser, const Parameter *parameter, Spectrum *spectrum)
{
    if (parameter->type == TYPE_BLACKBODY) {
        if (!parameter->numbers || parameter->count > 2 || parameter->numbers[0] < 100 || parameter->numbers[0] > 1e9)
            return FAIL_AT(parser->error, parameter->place, "%s needs a temperature, from 100 to 1e9 kelvin",
                           parameter->name);
        *spectrum = blackbody_spectrum(parameter->numbers[0]);
        return true;
    }
    if (parameter->type != TYPE_SPECTRUM)
        return false;
    if (!parameter->strings)
        return from_pairs(parser, parameter->numbers, parameter->count, parameter->place, spectrum);
    return named_spectrum(parameter->strings[0], spectrum) || read_spectrum_file(parser, parameter, spectrum);
}

Transform parameter_conversion(const Parser *parser, const Parameter *parameter, bool is_light)
{
    const ColourSpace *film = &parser->scene->space;
    return parameter->type == TYPE_XYZ ? xyz_to_rgb(film) : colour_conversion(parameter->space, film, !is_light);
}

Vec3 parameter_colour(Parser *parser, const Parameter *parameter, bool is_light)
{
    const ColourSpace *film = &parser->scene->space;
    const double *numbers = parameter->numbers;
    Spectrum spectrum;
    if (parameter_spectrum(parser, parameter, &spectrum)) {
        // pbrt-v3 gives a black body a scale, and brings no light to a luminance of 1.
        bool is_legacy = parameter->type == TYPE_BLACKBODY ? parameter->count == 2 : parser->is_v3;
        double scale = parameter->type == TYPE_BLACKBODY && is_legacy ? numbers[1] : 1;
        if (is_light && is_legacy)
            return vec_scale(radiance_colour(&spectrum, film), scale / flat_spectrum_luminance());
        return vec_scale((is_light ? light_colour : surface_colour)(&spectrum, film), scale);
    }
    bool is_grey = ANY_NUMBER >> parameter->type & 1;
    if (parameter->count != (is_grey ? 1 : 3))
        set_error_at(parser->error, parameter->place, "%s needs one colour, but has %zu numbers", parameter->name,
                     parameter->count);
    if (parser_failed(parser) || !numbers)
        return vec_splat(0);
    if (is_grey)
        return vec_splat(numbers[0]);
    Transform convert = parameter_conversion(parser, parameter, is_light);
    return transform_vector(&convert, (Vec3){numbers[0], numbers[1], numbers[2]});
}

Vec3 get_light_colour(Parser *parser, const char *name)
{
    const Parameter *parameter = find_parameter(&parser->parameters, name, ANY_COLOUR);
    // A measured spectrum may dip below 0.
    for (size_t i = 0; parameter && parameter->type != TYPE_SPECTRUM && i < parameter->count; ++i)
        if (parameter->numbers[i] < 0)
            set_error_at(parser->error, parameter->place, "%s cannot be negative", name);
    Transform convert = colour_conversion(parser->state.space, &parser->scene->space, false);
    // A colour outside the film's gamut has a negative part, which no light can have.
    return vec_max(parameter ? parameter_colour(parser, parameter, true) : transform_vector(&convert, vec_splat(1)),
                   vec_splat(0));
}

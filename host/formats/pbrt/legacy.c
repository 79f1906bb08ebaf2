// Tells a pbrt-v3 scene from a pbrt-v4 one, and does what its statements do differently.
#include "formats/pbrt/legacy.h"

#include <string.h>

// Goes back line by line, past blanks and comments.
bool ends_with_world_end(Bytes text)
{
    enum { LONGEST_LINE = 4096 };
    static const char word[] = "WorldEnd";
    for (const char *end = text.bytes + text.size; end > text.bytes;) {
        const char *start = end;
        while (start > text.bytes && end - start < LONGEST_LINE && start[-1] != '\n' && start[-1] != '\r')
            --start;
        const char *last = start;
        bool is_quoted = false;
        for (const char *c = start; c < end && (is_quoted || *c != '#'); ++c) {
            is_quoted ^= *c == '"';
            last = (unsigned char)*c > ' ' ? c + 1 : last;
        }
        if (last > start)
            return (size_t)(last - start) >= strlen(word) && strncmp(last - strlen(word), word, strlen(word)) == 0;
        end = start - (start > text.bytes);
    }
    return false;
}

void settle_legacy_settings(Parser *parser)
{
    static const size_t no_depth = 0;
    Scene *scene = parser->scene;
    if (parser->legacy.bounds_place.file)
        set_crop(parser, parser->legacy.pixel_bounds, false, parser->legacy.bounds_place);
    if (!parser->is_v3)
        return;
    if (parser->legacy.has_plain_gaussian)
        scene->settings.filter.radius[0] = scene->settings.filter.radius[1] = 2;
    // Its pictures do not grow brighter while the shutter is open.
    double time = fabs(scene->camera.shutter_close - scene->camera.shutter_open);
    scene->settings.iso /= time > 0 ? time : 1;
    parser->materials.depth = parser->float_textures.depth = parser->spectrum_textures.depth = &parser->stack.count;
    parser->objects.depth = parser->media.depth = &no_depth;
}

void end_legacy_block(Parser *parser, const GraphicsState *saved)
{
    bool is_whole = strcmp(parser->directive, "TransformEnd") != 0;
    if (is_whole)
        parser->state = *saved;
    parser->state.transform = saved->transform;
    parser->state.active_key = saved->active_key;
    leave_block(&parser->materials, is_whole);
    leave_block(&parser->float_textures, is_whole);
    leave_block(&parser->spectrum_textures, is_whole);
}

// Nothing was cut off before this, so a block that is still open does no harm.
void read_world_end(Parser *parser)
{
    if (!parser->is_v3)
        return;
    if (parser->stack.count) {
        const SavedState *open = parser->stack.items + parser->stack.count - 1;
        warn(parser->warnings, parser->error, open->place, "this %s is never ended", open->opener);
    }
    parser->stack.count = 0;
    parser->scene->camera_medium = parser->state.outside_medium;
}

void free_legacy(Legacy *legacy)
{
    free(legacy->recipes.items);
    free(legacy->fits.items);
    table_free(&legacy->recipe_numbers);
    table_free(&legacy->fit_paths);
}

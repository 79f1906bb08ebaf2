// Model files in a scene: whole, or as the geometry of one shape.
#include "formats/pbrt/parser.h"

void read_model_import(Parser *parser)
{
    const GraphicsState *state = &parser->state;
    Scene *scene = parser->scene;
    // An object holds no instances, and what moves is carried in one.
    bool moves = current_keys(parser) != NULL;
    Placing placing = {state->transform.first, state->object, state->outside_medium, state->object || moves,
                       parser->place};
    size_t first_shape = scene->shapes.count, first_light = scene->lights.count;
    const char *path = resolve_path(parser, parser->type);
    if (parser_failed(parser) || !import_model(&parser->importer, path, &placing))
        return;
    for (size_t i = first_shape; moves && i < scene->shapes.count; ++i)
        set_shape_in_motion(parser, scene->shapes.items + i);
    if (state->object && scene->lights.count > first_light)
        PARSE_WARNING(parser, "a model's lights inside an object are not instanced: they shine once, where they stand");
}

void get_model_mesh(Parser *parser, bool is_cage, Shape *shape)
{
    const char *path = get_required_path(parser, "filename");
    is_cage |= parser->importer.wishes->subdivides;
    get_file_velocity(parser, shape);
    if (!is_cage && (has_extension(path, ".ply") || has_extension(path, ".ply.gz")))
        shape->mesh_file = path; // these are read on all cores
    else if (!parser_failed(parser))
        import_mesh(&parser->importer, path, is_cage, shape);
}

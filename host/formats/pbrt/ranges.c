// Numbers that each fit a float, but whose products in the kernels would not, and would leave a wrong picture.
#include "formats/pbrt/parser.h"
#include "scene/motion.h"

static const double MAX_SIZE = 1e12, MAX_BRIGHTNESS = 1e30, MAX_LIGHT_DISTANCE = 1e18;

static double longest_axis(const Transform *t)
{
    double squared = 0;
    for (int axis = 0; axis < 3; ++axis)
        squared = most(squared, vec_dot(transform_column(t, axis), transform_column(t, axis)));
    return sqrt(squared);
}

static void check_size(Parser *parser, double size, const char *what, Place place)
{
    if (!(fabs(size) <= MAX_SIZE))
        set_error_at(parser->error, place, "%s is %g, and the limit is %g", what, size, MAX_SIZE);
}

void check_camera_ranges(Parser *parser)
{
    const SceneCamera *camera = &parser->scene->camera;
    for (uint32_t key = 0; key < (camera->keys ? key_count(parser->scene) : 1) && !parser_failed(parser); ++key) {
        const Transform *to_world = camera->keys ? camera->keys + key : &camera->to_world;
        Transform inverse = identity_transform();
        invert(to_world, &inverse);
        check_size(parser, most(longest_axis(to_world), longest_axis(&inverse)),
                   "the factor by which the camera's transform stretches or shrinks space", parser->place);
        for (int axis = 0; axis < 3; ++axis)
            check_size(parser, to_world->m[axis][3], "a coordinate of the camera", parser->place);
    }
    for (size_t k = 0; k < COUNT_OF(camera->window); ++k)
        check_size(parser, camera->window[k], "a side of the screenwindow", parser->place);
    check_size(parser, camera->lens_radius, "lensradius", parser->place);
    check_size(parser, camera->shutter_open, "shutteropen", parser->place);
    check_size(parser, camera->shutter_close, "shutterclose", parser->place);
}

static void check_brightness(Parser *parser, Vec3 colour, Place place)
{
    double peak = most(colour.x, most(colour.y, colour.z));
    if (!(peak <= MAX_BRIGHTNESS))
        set_error_at(parser->error, place, "this light's colour times its scale is %g, and the limit is %g", peak,
                     MAX_BRIGHTNESS);
}

bool check_scene_ranges(Parser *parser)
{
    const Scene *scene = parser->scene;
    for (size_t i = 0; i < scene->shapes.count; ++i) {
        const Shape *shape = scene->shapes.items + i;
        if (shape->emission.is_on)
            check_brightness(parser, shape->emission.radiance, shape->place);
        if (shape->kind == SHAPE_MESH || shape->kind == SHAPE_STRANDS) // which are traced where they lie
            continue;
        check_size(parser, shape->radius, "the radius", shape->place);
        check_size(parser, longest_axis(&shape->to_world), "this shape's scale", shape->place);
    }
    for (size_t i = 0; i < scene->instances.count; ++i)
        check_size(parser, longest_axis(&scene->instances.items[i].to_world), "this instance's scale",
                   scene->instances.items[i].place);
    for (size_t i = 0; i < scene->lights.count; ++i) {
        const SceneLight *light = scene->lights.items + i;
        check_brightness(parser, light->colour, light->place);
        if (!(vec_length(transform_column(&light->to_world, 3)) <= MAX_LIGHT_DISTANCE))
            set_error_at(parser->error, light->place, "this light is more than %g from the origin, which is the limit",
                         MAX_LIGHT_DISTANCE);
    }
    for (size_t i = 0; i < scene->materials.count; ++i)
        check_brightness(parser, input_value(scene->materials.items[i].emission), scene->materials.items[i].place);
    return !parser_failed(parser);
}

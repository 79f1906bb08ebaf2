// Directives that change the graphics state: transforms, blocks and objects.
#include "formats/pbrt/legacy.h"

#include "scene/motion.h"

#include <string.h>

enum { MAX_BLOCK_DEPTH = 100000 };

// Brackets around the numbers are optional.
static void take_numbers(Parser *parser, double *numbers, size_t count)
{
    bool is_list = parser->lexer->next.kind == TOKEN_OPEN;
    if (is_list)
        take_token(parser->lexer);
    for (size_t i = 0; i < count; ++i)
        numbers[i] = token_number(take_token(parser->lexer), parser->directive, parser->error);
    if (is_list && take_token(parser->lexer).kind != TOKEN_CLOSE)
        PARSE_ERROR(parser, "%s takes %zu numbers and a closing ]", parser->directive, count);
}

static Vec3 vec_at(const double *numbers) { return (Vec3){numbers[0], numbers[1], numbers[2]}; }

static Vec3 take_vector(Parser *parser)
{
    double numbers[3];
    take_numbers(parser, numbers, 3);
    return vec_at(numbers);
}

// Each number is finite, but their products need not be.
static void apply_transform(Parser *parser, Transform transform, bool replaces)
{
    change_transform(parser, transform, replaces);
    const Motion *motion = &parser->state.transform;
    bool fits = true;
    for (uint32_t key = 0; key < (motion->keys ? key_count(parser->scene) : 1); ++key)
        for (int k = 0; k < 12; ++k)
            fits &= fabs((motion->keys ? motion->keys + key : &motion->first)->m[k / 4][k % 4]) <= FLT_MAX;
    if (!fits) {
        PARSE_ERROR(parser, "with this %s the transform grows beyond the largest float", parser->directive);
        parser->state.transform = (Motion){identity_transform(), NULL};
    }
}

void read_identity(Parser *parser) { apply_transform(parser, identity_transform(), true); }

void read_translate(Parser *parser) { apply_transform(parser, translation(take_vector(parser)), false); }

void read_scale(Parser *parser) { apply_transform(parser, scaling(take_vector(parser)), false); }

void read_rotate(Parser *parser)
{
    double numbers[4];
    take_numbers(parser, numbers, 4);
    Vec3 axis = vec_unit(vec_at(numbers + 1));
    if (vec_length(axis) == 0 && numbers[0] != 0)
        PARSE_ERROR(parser, "Rotate needs an axis that is not 0 0 0");
    apply_transform(parser, rotation(numbers[0], axis), false);
}

void read_look_at(Parser *parser)
{
    double numbers[9];
    take_numbers(parser, numbers, 9);
    Vec3 eye = vec_at(numbers), ahead = vec_unit(vec_sub(vec_at(numbers + 3), eye));
    Vec3 right = vec_cross(vec_unit(vec_at(numbers + 6)), ahead);
    if (vec_length(right) < 1e-9)
        PARSE_ERROR(parser, "LookAt needs an eye apart from its target, and an up vector that is not along the view");
    right = vec_unit(right);
    Transform to_world = transform_from_columns(right, vec_cross(ahead, right), ahead, eye),
              to_camera = identity_transform();
    invert(&to_world, &to_camera);
    apply_transform(parser, to_camera, false);
}

static Transform take_matrix(Parser *parser)
{
    double m[16];
    take_numbers(parser, m, 16);
    if (fabs(m[3]) + fabs(m[7]) + fabs(m[11]) > 1e-6 * fabs(m[15]) || m[15] == 0) {
        PARSE_ERROR(
            parser,
            "%s needs an affine matrix, column by column: its 4th, 8th and 12th numbers must be 0, and its last not",
            parser->directive);
        return identity_transform();
    }
    return compose(scaling(vec_splat(1 / m[15])),
                   transform_from_columns(vec_at(m), vec_at(m + 4), vec_at(m + 8), vec_at(m + 12)));
}

void read_transform(Parser *parser) { apply_transform(parser, take_matrix(parser), true); }

void read_concat_transform(Parser *parser) { apply_transform(parser, take_matrix(parser), false); }

void name_coordinate_system(Parser *parser, const char *name, Motion transform)
{
    parser->unshared_keys = NULL;
    if (APPEND(parser->coordinate_systems, transform, parser->error))
        table_put(&parser->coordinate_system_names, name, strlen(name), (uint32_t)parser->coordinate_systems.count,
                  parser->error);
}

static const char *take_name(Parser *parser) { return take_string(parser->lexer, &parser->scratch, parser->directive); }

void read_coordinate_system(Parser *parser)
{
    name_coordinate_system(parser, take_name(parser), parser->state.transform);
}

void read_coord_sys_transform(Parser *parser)
{
    const char *name = take_name(parser);
    uint32_t number = table_find(&parser->coordinate_system_names, name, strlen(name));
    if (number)
        parser->state.transform = parser->coordinate_systems.items[number - 1];
    else
        PARSE_WARNING(parser, "there is no coordinate system named \"%s\", so the transform stays", name);
}

void read_reverse_orientation(Parser *parser) { parser->state.is_reversed = !parser->state.is_reversed; }

void read_colour_space(Parser *parser)
{
    parser->type = take_name(parser);
    const ColourSpace *space = named_colour_space(parser->type);
    if (space)
        parser->state.space = space;
    else
        refuse_unknown_type(parser, "srgb dci-p3 rec2020 aces2065-1");
}

void read_attribute(Parser *parser)
{
    static const char targets[] = "shape light material medium texture";
    parser->type = take_name(parser);
    int target = word_position(targets, parser->type);
    if (target < 0) {
        refuse_unknown_type(parser, targets);
        return;
    }
    Parameter **list = parser->state.attributes + target;
    Parameter *own = take_parameters(parser->lexer, &parser->attributes, parser->state.space);
    *list = own ? override_parameters(own, *list, &parser->attributes, parser->error) : *list;
}

// In pbrt-v4 TransformBegin saves all that AttributeBegin does, and either End closes either.
void read_block_begin(Parser *parser)
{
    if (parser->stack.count == MAX_BLOCK_DEPTH)
        PARSE_ERROR(parser, "blocks are nested more than %d deep", MAX_BLOCK_DEPTH);
    parser->unshared_keys = NULL;
    (void)APPEND(parser->stack, ((SavedState){parser->state, parser->directive, parser->place}), parser->error);
}

void read_block_end(Parser *parser)
{
    if (parser->stack.count == 0) {
        PARSE_ERROR(parser, "this %s ends no block", parser->directive);
        return;
    }
    const SavedState *saved = parser->stack.items + --parser->stack.count;
    if ((strcmp(saved->opener, "ObjectBegin") == 0) != (strcmp(parser->directive, "ObjectEnd") == 0))
        PARSE_ERROR(parser, "%s cannot end the %s at %s:%d", parser->directive, saved->opener, saved->place.file,
                    saved->place.line);
    if (parser->is_v3)
        end_legacy_block(parser, &saved->state);
    else
        parser->state = saved->state;
}

static uint32_t mention_object(Parser *parser, bool defines)
{
    const char *text = take_name(parser);
    if (parser->state.object)
        PARSE_ERROR(parser, "%s is not allowed inside an object's definition", parser->directive);
    const Name *name =
        mention_name(&parser->objects, text, parser->scene->object_count + 1, defines, parser->place, parser->error);
    parser->scene->object_count =
        name && name->number > parser->scene->object_count ? name->number : parser->scene->object_count;
    return name ? name->number : 0;
}

void read_object_begin(Parser *parser)
{
    read_block_begin(parser);
    parser->state.object = mention_object(parser, true);
}

void read_object_instance(Parser *parser)
{
    SceneInstance instance = {.to_world = parser->state.transform.first,
                              .object = mention_object(parser, false),
                              .place = parser->place,
                              .keys = current_keys(parser)};
    read_parameters(parser, TARGET_NONE);
    instance.visible_to = get_visibility(parser);
    get_matte(parser, &instance.name, &instance.is_holdout);
    instance.shading_samples = get_shading_samples(parser, 0);
    Transform inverse;
    if (invert(&instance.to_world, &inverse))
        (void)APPEND(parser->scene->instances, instance, parser->error);
    else
        PARSE_WARNING(parser, "an instance whose transform flattens it is left out");
}

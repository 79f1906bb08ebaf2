// What moves while the shutter is open: the keys of transforms, and of meshes.
#include "scene/motion.h"
#include "formats/pbrt/parser.h"

#include <string.h>

static bool next_is_number(const Parser *parser)
{
    Token token = parser->lexer->next;
    return token.kind == TOKEN_WORD && token.length && strchr("0123456789+-.", token.text[0]);
}

void read_transform_times(Parser *parser)
{
    Scene *scene = parser->scene;
    ARRAY(double) times = {0};
    bool is_list = parser->lexer->next.kind == TOKEN_OPEN;
    if (is_list)
        take_token(parser->lexer);
    while (next_is_number(parser) && !parser_failed(parser)) {
        double time = (float)token_number(take_token(parser->lexer), parser->directive, parser->error);
        if (times.count && time < times.items[times.count - 1])
            PARSE_ERROR(parser, "TransformTimes must not go back in time, as it does at %g", time);
        (void)APPEND(times, time, parser->error);
    }
    if (is_list && take_token(parser->lexer).kind != TOKEN_CLOSE)
        PARSE_ERROR(parser, "TransformTimes takes numbers and a closing ]");
    if (times.count < 2 || times.count > MAX_MOTION_KEYS)
        PARSE_ERROR(parser, "TransformTimes takes from 2 to %d numbers", MAX_MOTION_KEYS);
    if (parser->keys_are_counted && times.count != key_count(scene))
        PARSE_ERROR(parser, "TransformTimes must come before ActiveTransform, since it changes the number of keys");
    if (pool_adopt(&scene->texts, times.items, parser->error) && !parser_failed(parser)) {
        scene->key_times = times.items;
        scene->key_time_count = (uint32_t)times.count;
    }
}

void read_active_transform(Parser *parser)
{
    uint32_t count = key_count(parser->scene);
    bool is_number = next_is_number(parser);
    Token token = take_token(parser->lexer);
    double key = is_number                      ? token_number(token, parser->directive, parser->error)
                 : token_is(token, "StartTime") ? 0
                 : token_is(token, "EndTime")   ? count - 1.0
                                                : -1;
    parser->state.active_key = 0;
    if (key >= 0 && key < count && key == floor(key)) {
        parser->state.active_key = (uint32_t)key + 1;
        parser->keys_are_counted = true;
    } else if (!token_is(token, "All")) {
        PARSE_ERROR(parser, "ActiveTransform takes StartTime, EndTime, All, or a key of TransformTimes from 0 to %u",
                    count - 1);
    }
}

Transform *copy_keys(Parser *parser, Motion motion)
{
    uint32_t count = key_count(parser->scene);
    Transform *keys = pool_adopt(&parser->scene->texts, ALLOCATE(Transform, count, parser->error), parser->error);
    for (uint32_t key = 0; keys && key < count; ++key)
        keys[key] = motion.keys ? motion.keys[key] : motion.first;
    return keys;
}

void change_transform(Parser *parser, Transform transform, bool replaces)
{
    Motion *motion = &parser->state.transform;
    uint32_t active = parser->state.active_key;
    if (!active && (replaces || !motion->keys)) {
        *motion = (Motion){replaces ? transform : compose(motion->first, transform), NULL};
        return;
    }
    if (!motion->keys || motion->keys != parser->unshared_keys)
        parser->unshared_keys = copy_keys(parser, *motion);
    Transform *keys = parser->unshared_keys;
    if (!keys)
        return;
    for (uint32_t key = active ? active - 1 : 0; key < (active ? active : key_count(parser->scene)); ++key)
        keys[key] = replaces ? transform : compose(keys[key], transform);
    *motion = (Motion){keys[0], keys};
}

const Transform *current_keys(Parser *parser)
{
    const Transform *keys = parser->state.transform.keys;
    bool moves = false;
    for (uint32_t key = 1; keys && !moves && key < key_count(parser->scene); ++key)
        for (int k = 0; k < 12; ++k)
            moves |= keys[0].m[k / 4][k % 4] != keys[key].m[k / 4][k % 4];
    parser->unshared_keys = NULL;
    return moves ? keys : NULL;
}

Transform current_transform(Parser *parser)
{
    if (current_keys(parser))
        PARSE_WARNING(parser, "a %s gets no motion blur: it stays at the first key of its transform",
                      parser->directive);
    return parser->state.transform.first;
}

void set_shape_in_motion(Parser *parser, Shape *shape)
{
    Scene *scene = parser->scene;
    const Transform *keys = current_keys(parser);
    Transform inverse;
    if (!keys)
        return;
    if (!invert(keys, &inverse)) {
        PARSE_WARNING(parser, "a shape whose first key flattens it gets no motion blur, and stays at that key");
        return;
    }
    // Shapes in a row that move together share one.
    size_t count = parser->carriers.count;
    Carrier carrier = count ? parser->carriers.items[count - 1] : (Carrier){0};
    if (carrier.keys != keys || carrier.parent != shape->object) {
        carrier = (Carrier){keys, ++scene->object_count, shape->object, parser->place, 0};
        (void)APPEND(parser->carriers, carrier, parser->error);
    }
    shape->object = carrier.object;
}

bool place_carriers(Parser *parser)
{
    Scene *scene = parser->scene;
    size_t *last = ALLOCATE(size_t, (size_t)scene->object_count + 1, parser->error), given = scene->instances.count;
    for (size_t i = 0; last && i < parser->carriers.count; ++i) {
        Carrier *carrier = parser->carriers.items + i;
        carrier->sibling = last[carrier->parent];
        last[carrier->parent] = i + 1;
        SceneInstance instance = {.to_world = identity_transform(),
                                  .object = carrier->object,
                                  .visible_to = RAY_ALL,
                                  .place = carrier->place,
                                  .keys = carrier->keys};
        if (!carrier->parent)
            (void)APPEND(scene->instances, instance, parser->error);
    }
    for (size_t i = 0; last && i < given && !parser_failed(parser); ++i) {
        SceneInstance instance = scene->instances.items[i];
        for (size_t number = last[instance.object]; number; number = parser->carriers.items[number - 1].sibling) {
            instance.object = parser->carriers.items[number - 1].object;
            instance.inner_keys = parser->carriers.items[number - 1].keys;
            (void)APPEND(scene->instances, instance, parser->error);
        }
    }
    free(last);
    return !parser_failed(parser);
}

void get_positions(Parser *parser, Mesh *mesh)
{
    const Parameter *positions = find_parameter(&parser->parameters, "P", ANY_TRIPLE);
    if (!positions || positions->count / 3 > MAX_MESH_ELEMENTS) {
        PARSE_ERROR(parser, "Shape \"%s\" needs \"point3 P\", with at most %d vertices", parser->type,
                    MAX_MESH_ELEMENTS);
        return;
    }
    uint32_t keys = get_integer(&parser->parameters, "motionkeys", 1, 1, MAX_MOTION_KEYS);
    const Parameter *velocity = find_parameter(&parser->parameters, "velocity", ANY_TRIPLE);
    if (positions->count / 3 % keys)
        set_error_at(parser->error, positions->place,
                     "P has %zu points, which is not the same for each of %u motionkeys", positions->count / 3, keys);
    if (velocity && keys > 1)
        PARSE_ERROR(parser, "a shape takes motionkeys or velocity, but not both");
    if (parser_failed(parser))
        return;
    mesh->positions = to_floats(parser, positions);
    mesh->vertex_count = (uint32_t)(positions->count / 3 / keys);
    mesh->later_keys = keys - 1;
    if (velocity && mesh->positions)
        apply_velocity(parser->scene, mesh, velocity->numbers, velocity->count, velocity->place, parser->error);
}

bool get_normal_keys(Parser *parser, Mesh *mesh)
{
    const Parameter *normals = mesh->later_keys ? find_parameter(&parser->parameters, "N", ANY_TRIPLE) : NULL;
    mesh->has_normal_keys = normals && normals->count == 3 * (size_t)mesh->vertex_count * (mesh->later_keys + 1);
    if (mesh->has_normal_keys)
        mesh->normals = to_floats(parser, normals);
    return mesh->has_normal_keys;
}

void get_file_velocity(Parser *parser, Shape *shape)
{
    const Parameter *velocity = find_parameter(&parser->parameters, "velocity", ANY_TRIPLE);
    double *numbers =
        velocity ? pool_adopt(&parser->scene->texts, ALLOCATE(double, velocity->count, parser->error), parser->error)
                 : NULL;
    for (size_t i = 0; numbers && i < velocity->count; ++i)
        numbers[i] = velocity->numbers[i];
    shape->velocity = numbers;
    shape->velocity_count = numbers ? velocity->count : 0;
}

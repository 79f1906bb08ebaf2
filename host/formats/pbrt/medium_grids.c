// Makes the grids that a medium asks for by name.
#include "formats/pbrt/media.h"

#include <string.h>

enum { TRIPLES = ANY_TRIPLE | 1 << TYPE_RGB | 1 << TYPE_XYZ };

static uint32_t components_of(const Parameter *parameter) { return TRIPLES >> parameter->type & 1 ? 3 : 1; }

void open_box_source(Parser *parser, Bounds box, GridSource *source)
{
    static const char *const names[] = {"nx", "ny", "nz"};
    source->kind = SOURCE_BOX;
    for (int axis = 0; axis < 3; ++axis)
        source->counts[axis] = get_integer(&parser->parameters, names[axis], 1, 1, MAX_GRID_SIDE);
    source->points = box_size(source->counts);
    Vec3 size = vec_sub(box.upper, box.lower),
         voxel = {size.x / source->counts[0], size.y / source->counts[1], size.z / source->counts[2]};
    source->to_own = compose(translation(vec_add(box.lower, vec_scale(voxel, 0.5))), scaling(voxel));
}

void set_lists_aside(Parser *parser, GridSource *source)
{
    source->lists = (Parameters){.place = parser->place, .error = parser->error};
    Parameter **end = &source->lists.first;
    for (Parameter **link = &parser->parameters.first; source->points && *link;) {
        Parameter *given = *link;
        if ((TRIPLES | 1 << TYPE_FLOAT) >> given->type & 1 && given->count == source->points * components_of(given) &&
            (source->points > 1 || !given->is_used)) {
            *link = given->next;
            given->next = NULL;
            *end = given;
            end = &given->next;
        } else {
            link = &given->next;
        }
    }
}

// A number or three for each point, with colours in the film's space. One value stands for all.
static const double *list_values(Parser *parser, const GridSource *source, const Parameter *list)
{
    size_t components = components_of(list), count = source->points * components;
    bool is_colour = list->type == TYPE_RGB || list->type == TYPE_XYZ;
    if (list->count == count && !is_colour)
        return list->numbers;
    double *values = pool_adopt(&parser->scratch, ALLOCATE(double, count, parser->error), parser->error);
    for (size_t i = 0; values && i < count; ++i)
        values[i] = list->numbers[i % list->count];
    Transform convert = parameter_conversion(parser, list, strcmp(list->name, "Le") == 0);
    for (double *v = values; values && is_colour && v < values + count; v += 3) {
        // A colour outside the film's gamut has a negative part. One that was given so is left to be refused.
        Vec3 floor = vec_splat(least(least(v[0], v[1]), least(v[2], 0)));
        memcpy(v, (Vec3[]){vec_max(transform_vector(&convert, (Vec3){v[0], v[1], v[2]}), floor)}, sizeof(Vec3));
    }
    return values;
}

// Moves the grids to the scene. Frees them, and gives a field without any, if `cause` holds an error.
static SceneField keep_grids(Parser *parser, Voxels *grids, uint32_t count, Error *cause)
{
    SceneField field = {0};
    for (uint32_t k = 0; k < count; ++k) {
        if (cause->status == STATUS_OK && measure_voxels(grids + k, cause) &&
            APPEND(parser->scene->grids, grids[k], cause))
            field.grids[k] = (uint32_t)parser->scene->grids.count;
        else
            free_voxels(grids + k);
    }
    return cause->status == STATUS_OK ? field : (SceneField){0};
}

static SceneField make_list_field(Parser *parser, GridSource *source, const Parameter *list)
{
    const double *values = list_values(parser, source, list);
    if (!values)
        return (SceneField){0};
    uint32_t components = components_of(list);
    Voxels grids[3] = {0};
    Error cause = {0};
    for (uint32_t k = 0; k < components; ++k) {
        grids[k].to_own = source->to_own;
        fill_dense(grids + k, source->counts, values + k, components, &cause);
    }
    SceneField field = keep_grids(parser, grids, components, &cause);
    if (cause.status != STATUS_OK)
        set_error_at(parser->error, list->place, "%s: %s", list->name, cause.message);
    return field;
}

static SceneField make_field(Parser *parser, GridSource *source, const char *name, const Parameter *list)
{
    for (size_t i = 0; i < source->made.count; ++i)
        if (strcmp(source->made.items[i].name, name) == 0)
            return source->made.items[i];
    if (parser_failed(parser) || !list)
        return (SceneField){0};
    SceneField field = make_list_field(parser, source, list);
    field.name = pool_text(&parser->scratch, name, strlen(name), parser->error);
    if (field.name)
        (void)APPEND(source->made, field, parser->error);
    return field;
}

static SceneField find_whole_field(Parser *parser, GridSource *source, const char *name)
{
    return make_field(parser, source, name, find_parameter(&source->lists, name, ~0U));
}

SceneField find_field(Parser *parser, GridSource *source, const char *name)
{
    SceneField field = find_whole_field(parser, source, name);
    if (field.grids[0])
        return field;
    for (int axis = 0; axis < 3; ++axis) {
        const char *part =
            pool_adopt(&parser->scratch, format_text(parser->error, "%s.%c", name, 'x' + axis), parser->error);
        field.grids[axis] = part ? find_whole_field(parser, source, part).grids[0] : 0;
    }
    if (!field.grids[0] != !field.grids[1] || !field.grids[0] != !field.grids[2])
        PARSE_ERROR(parser, "a vector needs all of the grids %s.x, %s.y and %s.z", name, name, name);
    return field;
}

SceneField find_own_field(Parser *parser, GridSource *source, const char *name, uint32_t components, bool is_required)
{
    SceneField field = find_field(parser, source, name);
    const Parameter *other =
        field.grids[0] || !source->points ? NULL : find_parameter(&parser->parameters, name, TRIPLES | ANY_NUMBER);
    size_t wanted = other ? source->points * components_of(other) : 0;
    if (other && other->count != wanted)
        set_error_at(parser->error, other->place, "%s needs %zu numbers, %u for each of the %zu points, but has %zu",
                     name, wanted, components_of(other), source->points, other->count);
    if (other)
        field = make_field(parser, source, name, other);
    if (!field.grids[0] && is_required)
        PARSE_ERROR(parser, "a medium of type \"%s\" needs \"float %s\"", parser->type, name);
    if (field.grids[1] && components == 1)
        PARSE_ERROR(parser, "the grid \"%s\" holds vectors, but single numbers are needed", name);
    return field;
}

// The lists go back, to be warned of if nothing took them.
void close_source(Parser *parser, GridSource *source)
{
    Parameter **end = &parser->parameters.first;
    while (*end)
        end = &(*end)->next;
    *end = source->lists.first;
    free(source->made.items);
}

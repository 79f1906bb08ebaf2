// Makes the grids that a medium asks for by name.
#include "formats/pbrt/media.h"

#include "base/file.h"
#include "scene/motion.h"

#include <float.h>
#include <string.h>

enum { COLOURS = 1 << TYPE_RGB | 1 << TYPE_XYZ, TRIPLES = ANY_TRIPLE | COLOURS };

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
    for (Parameter **link = &parser->parameters.first; source->points > 1 && *link;) {
        Parameter *given = *link;
        if ((TRIPLES | 1 << TYPE_FLOAT) >> given->type & 1 && given->count == source->points * components_of(given)) {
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
static const double *copy_values(Parser *parser, const GridSource *source, const Parameter *list)
{
    size_t components = components_of(list), count = source->points * components;
    bool is_colour = COLOURS >> list->type & 1;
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

static bool check_list_length(Parser *parser, const GridSource *source, const Parameter *list)
{
    uint32_t components = components_of(list);
    return list->count == source->points * components || (source->kind == SOURCE_BALLS && list->count == components) ||
           FAIL_AT(parser->error, list->place, "%s needs %zu numbers, %u for each of the %zu %s, but has %zu",
                   list->name, source->points * components, components, source->points,
                   source->kind == SOURCE_BALLS ? "balls" : "voxels", list->count);
}

// Each is 1 unless it is given.
static const double *get_ball_values(Parser *parser, const GridSource *source, const char *name)
{
    Parameter fallback = {.type = TYPE_FLOAT, .name = name, .count = 1, .numbers = (double[]){1}, .space = &SRGB};
    const Parameter *given = find_parameter(&parser->parameters, name, ANY_NUMBER);
    return given && !check_list_length(parser, source, given) ? NULL
                                                              : copy_values(parser, source, given ? given : &fallback);
}

void open_ball_source(Parser *parser, GridSource *source)
{
    const Parameter *centres = find_parameter(&parser->parameters, "P", ANY_TRIPLE);
    if (!centres || !centres->count) {
        PARSE_ERROR(parser, "metaballs need \"point3 P\"");
        return;
    }
    Metaballs *balls = &source->balls;
    source->kind = SOURCE_BALLS;
    source->points = centres->count / 3;
    *balls = (Metaballs){source->points, centres->numbers, get_ball_values(parser, source, "radius"),
                         get_ball_values(parser, source, "weight"),
                         get_float(&parser->parameters, "voxelsize", 0, FLT_MIN, FLT_MAX)};
    for (size_t i = 0; balls->radii && i < balls->count; ++i)
        if (balls->radii[i] < 0)
            PARSE_ERROR(parser, "a metaball's radius cannot be negative");
    if (!parser_failed(parser) && balls->voxel_size == 0)
        balls->voxel_size = default_voxel_size(balls);
}

VolumeFile *find_volume_file(Parser *parser, const char *path)
{
    uint32_t number = table_find(&parser->volume_paths, path, strlen(path));
    Error cause = {0};
    uint64_t size = 0;
    if (!number && !parser_failed(parser) && !measure_file(path, &size, &cause))
        forward_error(parser->error, &cause, parser->place);
    if (!number && !parser_failed(parser) && APPEND(parser->volume_files, (VolumeFile){0}, parser->error)) {
        number = (uint32_t)parser->volume_files.count;
        table_put(&parser->volume_paths, path, strlen(path), number, parser->error);
        if (!open_volume_file(path, parser->volume_files.items + number - 1, &cause))
            forward_error_about(parser->error, &cause, parser->place, "%s", path);
    }
    return number ? parser->volume_files.items + number - 1 : NULL;
}

void open_file_source(Parser *parser, GridSource *source)
{
    source->kind = SOURCE_FILE;
    source->density_name = get_string(&parser->parameters, "gridname", source->density_name);
    source->temperature_name = get_string(&parser->parameters, "temperaturename", source->temperature_name);
    source->file = find_volume_file(parser, get_required_path(parser, "filename"));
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
    uint32_t components = components_of(list);
    bool is_ready = list->count == source->points * components && !(COLOURS >> list->type & 1);
    const double *values = is_ready ? list->numbers : copy_values(parser, source, list);
    if (!values)
        return (SceneField){0};
    Voxels grids[3] = {0};
    Error cause = {0};
    bool is_velocity = word_position("vel v velocity vel.x vel.y vel.z", list->name) >= 0;
    if (source->kind == SOURCE_BALLS)
        rasterise_mean(&source->balls, values, components, is_velocity ? longest_drift(parser->scene) : 0, grids,
                       &cause);
    for (uint32_t k = 0; source->kind == SOURCE_BOX && k < components; ++k) {
        grids[k].to_own = source->to_own;
        fill_dense(grids + k, source->counts, values + k, components, &cause);
    }
    SceneField field = keep_grids(parser, grids, components, &cause);
    if (cause.status != STATUS_OK)
        forward_error_about(parser->error, &cause, list->place, "%s", list->name);
    return field;
}

static SceneField make_ball_density(Parser *parser, const Metaballs *balls)
{
    Voxels grid = {0};
    Error cause = {0};
    rasterise_density(balls, &grid, &cause);
    SceneField field = keep_grids(parser, &grid, 1, &cause);
    if (cause.status != STATUS_OK)
        forward_error(parser->error, &cause, parser->place);
    return field;
}

// An earlier scene's grids serve if the file has not changed.
static void fetch_grids(const Scene *earlier, const VolumeFile *file, const FileGrid *grid, Voxels grids[3],
                        Error *error)
{
    Digest source = {0};
    FileStamp stamp = stamp_file(file->path);
    add_to_digest(&source, file->path, strlen(file->path));
    add_to_digest(&source, &stamp, sizeof stamp);
    add_to_digest(&source, grid->name, strlen(grid->name));
    uint32_t copied = 0;
    for (size_t i = 0; earlier && i < earlier->grids.count && copied < grid->components; ++i)
        if (memcmp(&earlier->grids.items[i].source, &source, sizeof source) == 0)
            copy_voxels(earlier->grids.items + i, grids + copied++, error);
    if (!copied)
        read_file_grid(file, grid, grids, error);
    for (uint32_t k = 0; k < grid->components; ++k)
        grids[k].source = source;
}

// All media that name the file share its grids.
static SceneField find_file_field(Parser *parser, const VolumeFile *file, const char *name)
{
    FileGrid *grid = find_file_grid(file, name);
    if (grid && !grid->field.grids[0]) {
        Voxels grids[3] = {0};
        Error cause = {0};
        fetch_grids(parser->importer.wishes->earlier, file, grid, grids, &cause);
        grid->field = keep_grids(parser, grids, grid->components, &cause);
        if (cause.status != STATUS_OK)
            forward_error_about(parser->error, &cause, parser->place, "%s, grid \"%s\"", file->path, name);
    }
    return grid ? grid->field : (SceneField){0};
}

// `list` may be NULL.
static SceneField make_field(Parser *parser, GridSource *source, const char *name, const Parameter *list)
{
    for (size_t i = 0; i < source->made.count; ++i)
        if (strcmp(source->made.items[i].name, name) == 0)
            return source->made.items[i];
    bool is_sum = source->kind == SOURCE_BALLS && strcmp(name, "density") == 0;
    if (parser_failed(parser) || !(list || is_sum || source->file))
        return (SceneField){0};
    if (source->file)
        return find_file_field(parser, source->file, name);
    SceneField field = is_sum ? make_ball_density(parser, &source->balls) : make_list_field(parser, source, list);
    field.name = pool_text(&parser->scratch, name, strlen(name), parser->error);
    if (field.name)
        (void)APPEND(source->made, field, parser->error);
    return field;
}

bool offers_scalar(const Parser *parser, const GridSource *source, const char *name)
{
    const FileGrid *grid = source->file ? find_file_grid(source->file, name) : NULL;
    const Parameter *lists[] = {source->lists.first, parser->parameters.first, parser->parameters.inherited};
    for (size_t i = 0; !source->file && i < 3; ++i)
        for (const Parameter *given = lists[i]; given; given = given->next)
            if (strcmp(given->name, name) == 0)
                return components_of(given) != 3;
    return grid && grid->components != 3;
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

void refuse_missing_grid(Parser *parser, const GridSource *source, const char *name)
{
    char names[MESSAGE_SIZE / 2];
    if (source->file) {
        list_file_grids(source->file, names, sizeof names);
        PARSE_ERROR(parser, "%s has no grid \"%s\"; its grids are: %s", source->file->path, name, names);
    } else {
        PARSE_ERROR(parser, "a medium of type \"%s\" needs \"float %s\"", parser->type, name);
    }
}

SceneField find_own_field(Parser *parser, GridSource *source, const char *name, uint32_t components, bool is_required)
{
    SceneField field = find_field(parser, source, name);
    const Parameter *other =
        field.grids[0] || !source->points ? NULL : find_parameter(&parser->parameters, name, TRIPLES | ANY_NUMBER);
    if (other && check_list_length(parser, source, other))
        field = make_field(parser, source, name, other);
    if (!field.grids[0] && is_required)
        refuse_missing_grid(parser, source, name);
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

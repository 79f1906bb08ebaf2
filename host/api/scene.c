#include "api/internal.h"

#include "base/system.h"
#include "formats/model/models.h"
#include "formats/pbrt/pbrt.h"
#include "scene/footprint.h"

#include <stdio.h>
#include <string.h>

_Static_assert((int)TESSERA_NO_MEMORY == (int)STATUS_NO_MEMORY && (int)TESSERA_DEVICE_FAILED == (int)STATUS_DEVICE,
               "the same values");

TesseraStatus publish(const Error *outcome, TesseraError *error)
{
    if (error)
        snprintf(error->message, sizeof error->message, "%s", outcome->message);
    return (TesseraStatus)outcome->status;
}

const char *tessera_version(void) { return TESSERA_VERSION; }

bool warn_of_black_shaders(const Scene *scene, Engine engine, Warnings *warnings, Error *error)
{
    for (uint32_t binding = 1; binding <= scene->bindings.count; ++binding) {
        const Shader *shader = bound_shader(scene, binding);
        bool has_pbr = shader->sets_bsdf || shader->sets_emission;
        Place place = scene->bindings.items[binding - 1].place;
        if (shader->context == CONTEXT_SURFACE && !engine_is_classic(engine) && !has_pbr)
            warn(warnings, error, place, "%s never sets F, so it is black in the PBR engines%s", shader->path,
                 shader->sets_colour ? "; --engine raytrace shows its Cf" : "");
        if (engine_is_classic(engine) && has_pbr && !shader->sets_colour)
            warn(warnings, error, place, "%s never sets Cf, so it is black in the classic engines", shader->path);
    }
    return error->status == STATUS_OK;
}

// They shape the scene as its files do.
static void note_wishes(const ModelWishes *wishes)
{
    const double numbers[] = {wishes->seconds, wishes->duration, wishes->subdivides, wishes->is_in_sequence,
                              wishes->up_axis};
    const char *const names[] = {wishes->animation, wishes->camera};
    note_text(numbers, sizeof numbers);
    for (size_t k = 0; k < COUNT_OF(names); ++k)
        note_text(names[k] ? names[k] : "", names[k] ? strlen(names[k]) : 0);
}

static bool read_scene(SceneSource source, const TesseraOptions *options, TesseraScene *result, Warnings *warnings,
                       Error *error)
{
    ModelWishes wishes = {.seconds = (double)options->frame / options->fps,
                          .duration = options->shutter / options->fps,
                          .animation = options->animation,
                          .camera = options->camera,
                          .environment = options->environment,
                          .subdivides = options->subdivide,
                          .is_in_sequence = options->in_sequence,
                          .up_axis = (int)options->up,
                          .width = options->width > 0 ? (uint32_t)options->width : 0,
                          .height = options->height > 0 ? (uint32_t)options->height : 0,
                          .earlier = source.earlier ? &source.earlier->scene : NULL};
    note_wishes(&wishes);
    if (source.text.bytes ? !read_pbrt_text(source.path, source.text, &wishes, &result->scene, warnings, error)
                          : !(is_model_name(source.path) ? read_model_scene : read_pbrt_with)(
                                source.path, &wishes, &result->scene, warnings, error))
        return false;
    result->checked_engine = chosen_engine(options, &result->scene);
    return warn_of_black_shaders(&result->scene, result->checked_engine, warnings, error);
}

bool load_scene(SceneSource source, const TesseraOptions *options, TesseraScene **scene, Error *error)
{
    *scene = check_options(options, error) ? ALLOCATE(TesseraScene, 1, error) : NULL;
    if (!*scene)
        return false;
    Warnings warnings = {.handler = options->on_warning, .user = options->user, .is_strict = options->strict};
    int threads = limit_threads(options->threads);
    double start = clock_seconds();
    FileLog *outer = log_files_to(&(*scene)->files);
    bool done = read_scene(source, options, *scene, &warnings, error);
    log_files_to(outer);
    note_log(&(*scene)->files);
    if (done) {
        (*scene)->load_seconds = clock_seconds() - start;
    } else {
        blame_memory(&(*scene)->scene, NULL, 0, error);
        tessera_free_scene(*scene);
        *scene = NULL;
    }
    limit_threads(threads);
    table_free(&warnings.seen);
    return *scene;
}

TesseraStatus tessera_load_scene(const char *path, const TesseraOptions *options, TesseraScene **scene,
                                 TesseraError *error)
{
    Error outcome = {0};
    load_scene((SceneSource){.path = path}, options, scene, &outcome);
    return publish(&outcome, error);
}

TesseraStatus tessera_load_next_scene(const char *path, const TesseraOptions *options, TesseraScene **scene,
                                      TesseraError *error)
{
    Error outcome = {0};
    TesseraScene *earlier = *scene;
    for (; earlier && earlier->scene.shapes.count; --earlier->scene.shapes.count) // they make room for the new ones
        free_shape(earlier->scene.shapes.items + earlier->scene.shapes.count - 1);
    load_scene((SceneSource){.path = path, .earlier = earlier}, options, scene, &outcome);
    tessera_free_scene(earlier);
    return publish(&outcome, error);
}

static uint64_t *face_counter(TesseraContents *contents, const Shape *shape)
{
    if (shape->kind == SHAPE_STRANDS)
        return are_points(&shape->strands) ? &contents->points : &contents->curves;
    if (shape->kind != SHAPE_MESH)
        return &contents->quadrics;
    if (shape->curved.form != FORM_PLAIN)
        return shape->curved.form == FORM_NURBS ? &contents->nurbs_surfaces : &contents->cage_faces;
    return shape_has_triangles(shape) ? &contents->triangles : &contents->patches;
}

TesseraContents tessera_scene_contents(const TesseraScene *loaded)
{
    static const char *const cameras[] = {"perspective", "orthographic", "spherical (equal-area)",
                                          "spherical (equirectangular)"};
    const Scene *scene = &loaded->scene;
    TesseraContents contents = {.width = scene->settings.width,
                                .height = scene->settings.height,
                                .samples = scene->settings.samples,
                                .max_depth = scene->settings.max_depth,
                                .camera = cameras[scene->camera.kind],
                                .output = scene->output,
                                .shapes = scene->shapes.count,
                                .objects = scene->object_count,
                                .instances = scene->instances.count,
                                .materials = scene->materials.count - 1, // not the default one
                                .textures = scene->textures.count,
                                .images = scene->images.count,
                                .lights = scene->lights.count,
                                .shaders = scene->shaders.count,
                                .media = scene->media.count,
                                .grids = scene->grids.count,
                                .model_cameras = scene->model_cameras,
                                .model_animations = scene->model_animations,
                                .light_dimming = scene->light_dimming};
    for (size_t i = 0; i < scene->grids.count; ++i)
        contents.voxels += scene->grids.items[i].leaves.count * LEAF_VOXELS;
    for (size_t i = 0; i < scene->shapes.count; ++i) {
        const Shape *shape = scene->shapes.items + i;
        *face_counter(&contents, shape) += shape_faces(shape);
        contents.diced_shapes += shape->is_diced;
        contents.emitting_shapes += shape->emission.is_on;
    }
    for (size_t i = 0; i < scene->images.count; ++i)
        for (const Image *level = scene->images.items[i].levels;
             level < scene->images.items[i].levels + scene->images.items[i].level_count; ++level)
            contents.image_bytes += (size_t)level->width * level->height * texel_bytes(level);
    return contents;
}

TesseraMedium tessera_scene_medium(const TesseraScene *loaded, uint64_t index)
{
    const Scene *scene = &loaded->scene;
    if (index >= scene->media.count)
        return (TesseraMedium){0};
    const SceneMedium *medium = scene->media.items + index;
    return (TesseraMedium){medium->name, medium->type,
                           medium->shader ? bound_shader(scene, medium->shader)->path : NULL};
}

const char *tessera_scene_image(const TesseraScene *loaded, uint64_t index)
{
    return index < loaded->scene.images.count ? loaded->scene.images.items[index].path : NULL;
}

void tessera_free_scene(TesseraScene *scene)
{
    if (scene) {
        free_scene(&scene->scene);
        free_file_log(&scene->files);
    }
    free(scene);
}

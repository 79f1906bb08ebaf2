#include "preview/staging.h"

#include "render/film.h"
#include "render/passes.h"
#include "render/raster_plan.h"
#include "render/shadow_maps.h"
#include "scene/sameness.h"

#include <stdio.h>
#include <string.h>

// Takes the samples, or the rasterizer's side, by the wished factor.
static void scale_samples(Settings *settings, double factor)
{
    settings->samples = (uint32_t)clamp(round(settings->samples * factor), 1, MAX_SAMPLES);
    settings->raster.samples_collect =
        (uint32_t)clamp(round(settings->raster.samples_collect * sqrt(factor)), 1, MAX_SAMPLES_COLLECT);
}

bool settle_wishes(const TesseraScene *scene, const TesseraOptions *options, const Wishes *wishes, Settings *settings,
                   Error *error)
{
    TesseraOptions wished = *options;
    wished.engine = wishes->engine;
    if (chosen_engine(&wished, &scene->scene) != chosen_engine(options, &scene->scene))
        wished.noise = wished.time_limit = 0;
    wished.clamp_direct = wishes->clamps[CLAMP_DIRECT];
    wished.clamp_indirect = wishes->clamps[CLAMP_INDIRECT];
    wished.denoise = wishes->denoises;
    wished.sample_file = NULL;
    const char *given = options->passes ? options->passes : "";
    char *passes = format_text(error, "%s%s%s", given, *given && *wishes->pass ? "," : "", wishes->pass);
    wished.passes = passes;
    bool done = passes && apply_options(&wished, &scene->scene, settings, error) &&
                prepare_denoising(&scene->scene, &wished, settings, &(uint32_t){0}, error);
    free(passes);
    if (!done)
        return false;
    settings->width = wishes->width;
    settings->height = wishes->height;
    if (wishes->region[1] > 0)
        memcpy(settings->crop, wishes->region, sizeof settings->crop);
    uint32_t pixels[4];
    crop_pixels(settings, pixels);
    for (int k = 0; k < 4 && (pixels[0] >= pixels[1] || pixels[2] >= pixels[3]); ++k) // the window has shrunk
        settings->crop[k] = k % 2;
    scale_samples(settings, wishes->sample_factor);
    settings->passes |= 1U << PASS_INDIRECT | (uint32_t)wishes->shows_grids << PASS_GRIDS;
    settings->is_preview = true;
    prepare_raster(&scene->scene, settings);
    return true;
}

SceneCamera wished_camera(const TesseraScene *scene, const Wishes *wishes)
{
    return wishes->is_steered ? wishes->camera : scene->scene.camera;
}

bool staging_serves(const Staging *staging, const Settings *settings, const SceneCamera *camera)
{
    static const uint32_t PACKED_PASSES =
        1U << PASS_UV | 1U << PASS_CRYPTOMATTE | 1U << PASS_LIGHT_GROUPS | 1U << PASS_AO;
    const Settings *own = &staging->settings;
    bool serves = own->engine == settings->engine && !(settings->passes & ~own->passes & PACKED_PASSES) &&
                  own->export_count == settings->export_count && staging->posed.camera.keys == camera->keys;
    for (uint32_t k = 0; serves && k < own->export_count; ++k)
        serves = strcmp(own->exports[k].name, settings->exports[k].name) == 0;
    return serves;
}

bool staging_is_diced_for(const Staging *staging, const Settings *settings, const SceneCamera *camera)
{
    Scene posed = staging->posed;
    posed.camera = *camera;
    Camera wanted = describe_frame(&posed, settings, staging->packed.origin).camera,
           own = describe_frame(&staging->posed, &staging->settings, staging->packed.origin).camera;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it has no padding, and a doubt only costs time
    return !(staging->packed.features & FEATURE_GRIDS) || memcmp(&wanted, &own, sizeof own) == 0;
}

static bool can_lend_geometry(const Staging *earlier, const TesseraScene *scene, const Settings *settings)
{
    return earlier && !earlier->posed.camera.keys && earlier->settings.shading_samples == settings->shading_samples &&
           !((earlier->settings.passes ^ settings->passes) >> PASS_CRYPTOMATTE & 1) &&
           engine_rasterizes(earlier->settings.engine) == engine_rasterizes(settings->engine) &&
           (earlier->loaded == scene || have_same_geometry(&earlier->loaded->scene, &scene->scene));
}

Staging *stage_preview(const TesseraScene *scene, const Settings *settings, const SceneCamera *camera, Device *device,
                       Profile profile, Progress progress, const Staging *earlier, Error *error)
{
    Staging *staging = ALLOCATE(Staging, 1, error);
    if (!staging)
        return NULL;
    staging->loaded = scene;
    staging->posed = scene->scene;
    staging->settings = *settings;
    bool borrows = !camera->keys && can_lend_geometry(earlier, scene, settings);
    staging->posed.camera = borrows ? earlier->posed.camera : *camera;
    staging->posed.camera.shutter_open = camera->shutter_open;
    staging->posed.camera.shutter_close = camera->shutter_close;
    if (borrows) {
        staging->settings.width = earlier->settings.width;
        staging->settings.height = earlier->settings.height;
    }
    if (stage_scene(&staging->posed, &staging->settings, device, profile, progress, borrows ? &earlier->packed : NULL,
                    &staging->packed, error))
        return staging;
    free_staging(staging);
    return NULL;
}

void free_staging(Staging *staging)
{
    if (staging) {
        close_shadow_maps(&staging->packed);
        free_device_scene(&staging->packed);
    }
    free(staging);
}

bool expose_staging(Staging *staging, const Settings *settings, const SceneCamera *camera, Progress progress,
                    Picture *picture, RenderFigures *figures, Error *error)
{
    Scene posed = staging->posed;
    posed.camera = *camera;
    Frame frame = describe_frame(&staging->posed, &staging->settings, staging->packed.origin);
    if ((staging->packed.map_tiles || open_shadow_maps(&staging->packed, &frame, &staging->maps_error)) &&
        expose_scene(&posed, settings, &staging->packed, progress, picture, figures, error))
        return true;
    // Some tiles may be half made.
    close_shadow_maps(&staging->packed);
    if (staging->maps_error.status != STATUS_OK)
        forward_error(error, &staging->maps_error, (Place){0});
    staging->maps_error.status = STATUS_OK;
    return false;
}

// Keeps the smaller box, if this one holds the point with some room for displacement.
static void consider_box(Bounds box, Vec3 point, Bounds *best)
{
    double size = vec_length(vec_sub(box.upper, box.lower));
    if (vec_length(vec_sub(point, vec_min(vec_max(point, box.lower), box.upper))) < 0.05 * size &&
        size < vec_length(vec_sub(best->upper, best->lower)))
        *best = box;
}

static Bounds thing_at(const Scene *scene, Vec3 point, Error *error)
{
    Bounds best = scene->bounds, *objects = ALLOCATE(Bounds, scene->object_count + 1, error);
    for (size_t k = 0; objects && k <= scene->object_count; ++k)
        objects[k] = empty_bounds();
    for (const Shape *shape = scene->shapes.items; objects && shape < scene->shapes.items + scene->shapes.count;
         ++shape) {
        objects[shape->object] = bounds_union(objects[shape->object], shape->bounds);
        if (!shape->object)
            consider_box(shape->bounds, point, &best);
    }
    for (size_t i = 0; objects && i < scene->instances.count; ++i) {
        const SceneInstance *instance = scene->instances.items + i;
        if (!bounds_are_empty(objects[instance->object]))
            consider_box(transform_bounds(&instance->to_world, objects[instance->object]), point, &best);
    }
    free(objects);
    return best;
}

bool pick_point(Staging *staging, const Settings *settings, const SceneCamera *camera, Pick *pick, Error *error)
{
    Settings plain = *settings;
    plain.engine = engine_is_classic(settings->engine) ? ENGINE_RAYTRACE : ENGINE_PBRRAYTRACE;
    plain.passes = 1U << PASS_DEPTH | 1U << PASS_POSITION;
    plain.samples = 1;
    plain.max_depth = plain.export_count = 0;
    plain.noise = plain.time_limit = 0;
    plain.finds_clamp = plain.reports_clamp = false;
    const double shares[2] = {pick->x, pick->y}, sizes[2] = {settings->width, settings->height};
    for (size_t k = 0; k < 4; ++k)
        plain.crop[k] =
            (clamp(floor(shares[k / 2] * sizes[k / 2]), 0, sizes[k / 2] - 1) + (double)(k % 2) - 0.5) / sizes[k / 2];
    plain.crop[0] = most(plain.crop[0], 0);
    plain.crop[2] = most(plain.crop[2], 0);
    Picture picture = {0};
    RenderFigures figures = {0};
    bool done = expose_staging(staging, &plain, camera, (Progress){0}, &picture, &figures, error);
    float depth = done ? picture.values[find_channel(&picture, "Z")] : 0;
    pick->state = depth > 0 && depth < 1e30F ? PICK_FOUND : PICK_MISSED;
    pick->point = done ? vec_load(picture.values + find_channel(&picture, "position.X")) : vec_splat(0);
    if (pick->purpose == FOR_FRAMING)
        pick->thing = thing_at(&staging->posed, pick->point, error);
    free_picture(&picture);
    free(figures.clamping.map);
    return done;
}

static void add_layer(SceneFacts *facts, const char *name, const char *suffix, const char *pass)
{
    Layer layer;
    snprintf(layer.name, sizeof layer.name, "%s%s", name, suffix);
    snprintf(layer.pass, sizeof layer.pass, "%s", pass);
    for (size_t i = 0; i < facts->layer_count; ++i)
        if (strcmp(facts->layers[i].name, layer.name) == 0)
            return;
    if (facts->layer_count < MAX_LAYERS)
        facts->layers[facts->layer_count++] = layer;
}

void list_layers(const Scene *scene, SceneFacts *facts)
{
    static const char *const plain[] = {"", "albedo", "normal", "position", "uv", "motion", "ao"};
    facts->layer_count = 0;
    for (size_t k = 0; k < COUNT_OF(plain); ++k)
        add_layer(facts, plain[k], "", plain[k]);
    add_layer(facts, "Z", "", "depth");
    for (const Shader *shader = scene->shaders.items; shader < scene->shaders.items + scene->shaders.count; ++shader)
        for (size_t k = 0; k < shader->parameter_count && shader->context == CONTEXT_SURFACE; ++k)
            if (shader->parameters[k].is_export && is_plain_parameter(shader->parameters + k))
                add_layer(facts, shader->parameters[k].name, "", shader->parameters[k].name);
    add_layer(facts, "emission", "", "light");
    add_layer(facts, "background", "", "light");
    for (size_t k = 0; k < (size_t)2 * SCATTER_KINDS; ++k)
        add_layer(facts, SCATTER_NAMES[k / 2], k % 2 ? "_indirect" : "_direct", "light");
    for (uint32_t k = 0; k < scene->light_group_count; ++k)
        add_layer(facts, scene->light_groups[k], "", "lightgroups");
}

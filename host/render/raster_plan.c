#include "render/raster_plan.h"

// Then one run with a ray to each light has no noise.
static bool lights_are_points(const Scene *scene)
{
    for (size_t i = 0; i < scene->lights.count; ++i)
        if (scene->lights.items[i].kind >= LIGHT_SKY)
            return false;
    for (size_t i = 0; i < scene->shapes.count; ++i)
        if (scene->shapes.items[i].emission.is_on)
            return false;
    return true;
}

void prepare_raster(const Scene *scene, Settings *settings)
{
    settings->samples_all_lights |= settings->engine == ENGINE_MICROPOLY && lights_are_points(scene);
}

static bool shades_without_noise(const Scene *scene, const Settings *settings)
{
    return settings->engine == ENGINE_MICROPOLY && lights_are_points(scene) && !settings->raster.traces_blur &&
           settings->ao_factor == 0 && !(settings->passes >> PASS_AO & 1);
}

static bool shaders_call_nrandom(const DeviceShaders *shaders)
{
    for (size_t i = 0; i < shaders->count; ++i)
        if (shaders->items[i].code.calls_nrandom)
            return true;
    return false;
}

// A surface's messages exist only where it is shaded.
static bool fog_reads_messages(const Scene *scene)
{
    const Binding *fog = scene->bindings.items + scene->fog - 1;
    for (size_t k = 0; k < fog->string_count; ++k)
        if (fog->strings[k].is_imported)
            return true;
    return false;
}

// Remapping only makes them rougher.
static bool may_be_smooth(const Input roughness[2])
{
    return roughness[0].texture || roughness[1].texture || least(roughness[0].r, roughness[1].r) < SHARP_ALPHA;
}

bool may_be_sharp(const Material *material, const Settings *settings)
{
    switch (material->kind) {
    case MATERIAL_DIFFUSE:
    case MATERIAL_DIFFUSE_TRANSMISSION:
    case MATERIAL_MIX: return false;
    case MATERIAL_CONDUCTOR: return may_be_smooth(material->inputs + INPUT_ROUGHNESS_U);
    case MATERIAL_COATED_DIFFUSE: return may_be_smooth(material->inputs + INPUT_COAT_ROUGHNESS_U);
    case MATERIAL_SHADER: return !engine_is_classic(settings->engine);
    default: return true;
    }
}

static bool may_have_mirrors(const Scene *scene, const Settings *settings)
{
    for (size_t i = 0; i < scene->materials.count; ++i)
        if (may_be_sharp(&scene->materials.items[i].parameters, settings))
            return true;
    return false;
}

void describe_raster_frame(const Scene *scene, const Settings *settings, const DeviceShaders *shaders, Frame *frame)
{
    const RasterSettings *given = &settings->raster;
    bool has_clamps = frame->film.fields[PASS_REMOVED];
    uint32_t paths = ray_samples(settings);
    bool needs_one_path =
        !given->ray_samples && shades_without_noise(scene, settings) && !shaders_call_nrandom(shaders);
    frame->raster =
        (Raster){.side = given->samples_collect,
                 .has_jitter = settings->has_jitter,
                 .motion_steps = given->samples_motion,
                 .shade_at = given->shade_at,
                 .ray_samples = paths,
                 .plain_ray_samples = needs_one_path ? 1 : paths,
                 .cover_field = frame->film.slot_size++,
                 .record_floats = frame->film.pixel_floats + (has_clamps ? TAIL_CLAMPED_FLOATS : TAIL_INDIRECT),
                 .is_classic = engine_is_classic(settings->engine),
                 .has_clamps = has_clamps,
                 .alpha_is_opacity = given->alpha_is_opacity,
                 .fog_place = !scene->fog                 ? FOG_NOWHERE
                              : fog_reads_messages(scene) ? FOG_AT_POINTS
                                                          : FOG_AT_COLLAPSE,
                 .may_be_sharp = may_have_mirrors(scene, settings),
                 .shading_samples = (float)settings->shading_samples};
    // No further samples smooth what a point finds.
    frame->texture_sharpness = 1;
    frame->image_sharpness = 0.5F;
}

bool needs_only_visible_geometry(const Scene *scene, const Settings *settings)
{
    bool is_enough = shades_without_noise(scene, settings);
    for (const SceneLight *light = scene->lights.items; light < scene->lights.items + scene->lights.count; ++light)
        is_enough &= light->is_shadowless;
    for (const Shape *shape = scene->shapes.items; shape < scene->shapes.items + scene->shapes.count; ++shape)
        is_enough &= scene->materials.items[shape->material - 1].parameters.kind == MATERIAL_SHADER;
    return is_enough;
}

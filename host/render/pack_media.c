// Media, as each part holds them, and the sides of the surfaces between them.
#include "render/pack_media.h"

#include "scene/spectrum.h"

// pbrt's: nothing colder glows.
static const double COLDEST = 100, HOTTEST = 1e9;
// A medium with no voxels is cut into this many steps.
static const double STEPS_ACROSS = 50;

typedef struct {
    uint32_t medium, part;
    Bounds container; // of the shapes that have it inside
} Holding;

typedef struct {
    Packer *packer;
    ARRAY(Holding) holdings;
    Table positions; // of holdings, by medium and part
    Table contents;  // the media inside each object's shapes
} Media;

static void pack_blackbody(Packer *packer, const SceneMedium *medium, const Voxels *grid, Medium *record)
{
    double span = least((grid->most - medium->temperature_offset) * medium->temperature_scale, HOTTEST) - COLDEST;
    Float4 table[BLACKBODY_STEPS + 1] = {{0}};
    if (span > 1) {
        for (int step = 1; step <= BLACKBODY_STEPS; ++step) {
            Spectrum spectrum = blackbody_spectrum(COLDEST + span * step / BLACKBODY_STEPS);
            table[step] = vec_float4(vec_max(radiance_colour(&spectrum, &packer->scene->space), vec_splat(0)), 0);
        }
        record->temperature_start = (float)(medium->temperature_offset + COLDEST / medium->temperature_scale);
        record->temperature_rate = (float)(BLACKBODY_STEPS * medium->temperature_scale / span);
    }
    record->blackbody = heap_store(packer->heap, table, sizeof table, packer->error);
}

// `grids` is by number.
static Medium pack_contents(Packer *packer, const SceneMedium *medium, PackedGrid *grids)
{
    Medium record = {.kind = SHAPE_MEDIUM,
                     .see_through = medium->shader != 0,
                     .absorption = vec_float4(medium->absorption, 0),
                     .scattering = vec_float4(medium->scattering, 0),
                     .emission = vec_float4(medium->emission, 0),
                     .g = (float)medium->g,
                     .is_cloud = medium->is_cloud,
                     .cloud_density = (float)medium->cloud_density,
                     .cloud_wispiness = (float)medium->cloud_wispiness,
                     .cloud_frequency = (float)medium->cloud_frequency,
                     .velocity_start = (float)key_time(packer->scene, 0)};
    double finest = INFINITY;
    for (size_t k = 0; k < MEDIUM_FIELDS + medium->shader_fields.count; ++k) {
        const SceneField *field = seen_field(medium, k);
        for (int part = 0; part < 3 && field->grids[part]; ++part)
            finest = least(finest, finest_side(medium, grids[field->grids[part]].source));
        if (k < MEDIUM_FIELDS)
            record.fields[k] =
                pack_field(packer, grids, &(SceneField){{field->grids[0], field->grids[1], field->grids[2]}, NULL});
    }
    record.step = (float)(medium->step > 0 ? medium->step : isfinite(finest) ? finest : 0);
    record.named_fields = pack_fields(packer, grids, &medium->shader_fields);
    size_t before = packer->heap->size;
    if (medium->fields[FIELD_TEMPERATURE].grids[0])
        pack_blackbody(packer, medium, grids[medium->fields[FIELD_TEMPERATURE].grids[0]].source, &record);
    if (!packer_failed(packer))
        pack_majorants(packer, medium, grids, &record);
    packer->surface_bytes += packer->heap->size - before;
    return record;
}

static Medium pack_displaced_contents(Packer *packer, const SceneMedium *medium)
{
    Warp warp;
    Medium record = {0};
    PackedGrid *grids =
        displace_medium(packer, medium, &warp) ? ALLOCATE(PackedGrid, warp.moved_count + 1, packer->error) : NULL;
    for (size_t k = 0; grids && k < warp.moved_count; ++k)
        grids[k + 1].source = warp.results + k;
    if (grids)
        record = pack_contents(packer, &warp.medium, grids);
    free(grids);
    free_warp(&warp);
    return record;
}

bool fill_media(Packer *packer)
{
    const Scene *scene = packer->scene;
    Medium *contents = ALLOCATE(Medium, scene->media.count + 1, packer->error); // by number
    for (size_t i = 0; i < packer->medium_count && !packer_failed(packer); ++i) {
        Address address = ((const Address *)heap_at(packer->heap, heap_header(packer->heap)->media))[i];
        Medium held = *(const Medium *)heap_at(packer->heap, address), *common = contents + held.face;
        const SceneMedium *medium = scene->media.items + held.face - 1;
        if (common->kind != SHAPE_MEDIUM)
            *common = medium->displacement ? pack_displaced_contents(packer, medium)
                                           : pack_contents(packer, medium, packer->grids);
        Medium *record = heap_at(packer->heap, address);
        *record = *common;
        record->surface = held.surface;
        record->face = held.face;
        record->to_own = held.to_own;
        record->step = common->step > 0 ? common->step : held.step;
    }
    free(contents);
    return !packer_failed(packer);
}

static double step_without_grids(const Scene *scene, const SceneMedium *medium, Bounds container)
{
    Bounds bounds = !bounds_are_empty(medium->box) ? transform_bounds(&medium->to_world, medium->box)
                    : bounds_are_empty(container)  ? scene->bounds
                                                   : container;
    Vec3 size = vec_sub(bounds.upper, bounds.lower);
    double longest = most(size.x, most(size.y, size.z));
    return (longest > 0 ? longest : 1) / STEPS_ACROSS;
}

// It lacks the contents, which all of a medium's records share.
static Address pack_holding(Media *media, const Holding *holding)
{
    Packer *packer = media->packer;
    const SceneMedium *medium = packer->scene->media.items + holding->medium - 1;
    Vec3 origin = packer->layout.parts.items[holding->part].origin;
    ShapeFacts facts = space_facts(compose(translation(vec_scale(origin, -1)), medium->to_world));
    Medium record = {.surface = pack_medium_surface(packer, medium->shader, &facts),
                     .face = holding->medium,
                     .to_own = facts.to_object,
                     .step = (float)step_without_grids(packer->scene, medium, holding->container)};
    pack_binding(packer, medium->displacement);
    heap_header(packer->heap)->can_hit_light |= !medium->shader && vec_mean(medium->emission) > 0;
    Address address = heap_allocate(packer->heap, sizeof record, BVH_ALIGNMENT, packer->error);
    if (address)
        *(Medium *)heap_at(packer->heap, address) = record;
    return address;
}

// The position of its record, from 1. Gives 0 for no medium.
static uint32_t hold(Media *media, uint32_t medium, uint32_t part, Bounds container)
{
    Packer *packer = media->packer;
    const uint32_t key[] = {medium, part};
    uint32_t position = table_find(&media->positions, key, sizeof key);
    if (medium && !position && media->holdings.count == MAX_MEDIA)
        set_error_at(packer->error, packer->scene->media.items[medium - 1].place,
                     "a scene may have at most %d media, counting each once for every object that holds it", MAX_MEDIA);
    if (medium && !position && !packer_failed(packer) &&
        APPEND(media->holdings, ((Holding){medium, part, empty_bounds()}), packer->error))
        table_put(&media->positions, key, sizeof key, position = (uint32_t)media->holdings.count, packer->error);
    if (position && media->holdings.items)
        media->holdings.items[position - 1].container =
            bounds_union(media->holdings.items[position - 1].container, container);
    return position;
}

static bool is_boundary(const Packer *packer, size_t index)
{
    const Shape *shape = packer->scene->shapes.items + index;
    return shape->inside_medium != shape->outside_medium && packer->layout.shapes[index].surface;
}

static void pack_sides(Media *media, size_t index)
{
    Packer *packer = media->packer;
    const Shape *shape = packer->scene->shapes.items + index;
    const ShapeEntry *entry = packer->layout.shapes + index;
    const uint32_t key[] = {shape->object, shape->outside_medium};
    MediumSides sides = {.inside = hold(media, shape->inside_medium, entry->part, shape->bounds),
                         .outside_is_carried = table_find(&media->contents, key, sizeof key)};
    sides.outside = hold(media, shape->outside_medium, sides.outside_is_carried ? entry->part : 0, empty_bounds());
    Address address = heap_store(packer->heap, &sides, sizeof sides, packer->error);
    ((Surface *)heap_at(packer->heap, entry->surface))->sides = address;
}

static void pack_all_media(Media *media)
{
    Packer *packer = media->packer;
    const Scene *scene = packer->scene;
    for (size_t i = 0; i < scene->shapes.count; ++i) {
        const uint32_t key[] = {scene->shapes.items[i].object, scene->shapes.items[i].inside_medium};
        if (key[1] && is_boundary(packer, i))
            table_put(&media->contents, key, sizeof key, 1, packer->error);
    }
    for (size_t i = 0; i < scene->shapes.count && !packer_failed(packer); ++i)
        if (is_boundary(packer, i))
            pack_sides(media, i);
    uint32_t camera_medium = hold(media, scene->camera_medium, 0, empty_bounds());
    if (!media->holdings.count)
        return;
    Address table = heap_allocate(packer->heap, media->holdings.count * sizeof(Address), HEAP_UNIT, packer->error);
    for (size_t i = 0; i < media->holdings.count && !packer_failed(packer); ++i) {
        Address address = pack_holding(media, media->holdings.items + i);
        ((Address *)heap_at(packer->heap, table))[i] = address;
    }
    SceneHeader *header = heap_header(packer->heap);
    header->media = table;
    packer->medium_count = media->holdings.count;
    header->camera_medium = camera_medium;
    header->has_see_through = true;
    packer->features |= FEATURE_VOLUMES | FEATURE_SHADERS;
}

bool pack_media(Packer *packer)
{
    if (!packer->scene->media.count)
        return true;
    Media media = {.packer = packer};
    pack_all_media(&media);
    free(media.holdings.items);
    table_free(&media.positions);
    table_free(&media.contents);
    return !packer_failed(packer);
}

#include "render/device_scene.h"

#include "geometry/bvh.h"
#include "shared/wave.h"

#include <string.h>

enum { ALBEDO_ROWS_A_LAUNCH = 256, MAX_ARGUMENTS = 16 + HEAP_MAX_BANKS + PAGE_ARGUMENTS };

// Joe and Kuo's direction numbers for the first four dimensions, with their bits reversed.
static void sobol_directions(uint32_t directions[32][4])
{
    static const struct {
        int degree;
        uint32_t inner_terms, first[3];
    } polynomials[3] = {{1, 0, {1}}, {2, 1, {1, 3}}, {3, 1, {1, 3, 1}}};
    for (int bit = 0; bit < 32; ++bit) {
        directions[bit][0] = 1U << bit;
        for (int d = 1; d < 4; ++d) {
            int degree = polynomials[d - 1].degree;
            uint32_t value = 0;
            for (int k = 0; bit < degree && k <= bit; ++k)
                value |= (polynomials[d - 1].first[bit] >> k & 1) << (bit - k);
            if (bit >= degree)
                value = directions[bit - degree][d] ^ directions[bit - degree][d] << degree;
            for (int k = 1; bit >= degree && k < degree; ++k)
                value ^= polynomials[d - 1].inner_terms >> (degree - 1 - k) & 1 ? directions[bit - k][d] : 0;
            directions[bit][d] = value;
        }
    }
}

static bool pack_header(Packer *packer)
{
    uint32_t directions[32][4], table[SOBOL_INDEX_BYTES][256][4] = {{{0}}};
    sobol_directions(directions);
    for (int bit = 0; bit < 8 * SOBOL_INDEX_BYTES; ++bit)
        for (int byte = 0; byte < 256; ++byte)
            for (int d = 0; d < 4 && byte & 128 >> bit % 8; ++d)
                table[bit / 8][byte][d] ^= directions[bit][d];
    Address sobol = heap_store(packer->heap, table, sizeof table, packer->error);
    heap_header(packer->heap)->sobol = sobol;
    heap_header(packer->heap)->srgb_to_film_space = to_affine(colour_conversion(&SRGB, &packer->scene->space, true));
    return sobol != 0;
}

bool pack_scene(const Scene *scene, const Settings *settings, Device *device, Profile profile, Progress progress,
                DeviceScene *result, Error *error)
{
    *result = (DeviceScene){.device = device, .profile = profile};
    Packer packer = {.scene = scene,
                     .settings = settings,
                     .result = result,
                     .features = settings->passes & ~(1U << PASS_SAMPLES) || settings->export_count ||
                                         scene->has_holdouts || engine_rasterizes(settings->engine)
                                     ? FEATURE_PASSES
                                     : 0,
                     .progress = progress,
                     .heap = &result->heap,
                     .pages = &result->pages,
                     .grids = ALLOCATE(PackedGrid, scene->grids.count + 1, error),
                     .albedo = &result->albedo,
                     .error = error,
                     .images = ALLOCATE(Address, scene->images.count + 1, error),
                     .textures = ALLOCATE(Address, scene->textures.count + 1, error),
                     .materials = ALLOCATE(Address, scene->materials.count + 1, error),
                     .material_flags = ALLOCATE(uint32_t, scene->materials.count + 1, error),
                     .bindings = ALLOCATE(Address, scene->bindings.count + 1, error),
                     .shader_uses = ALLOCATE(ShaderUse, scene->shaders.count + 1, error),
                     .constant_numbers = ALLOCATE(uint32_t, scene->bindings.count + 1, error),
                     .shaders = &result->shaders};
    for (size_t i = 0; packer.grids && i < scene->grids.count; ++i)
        packer.grids[i + 1].source = scene->grids.items + i;
    bool done = !packer_failed(&packer) && create_heap(&result->heap, error) && plan_paging(&packer) &&
                lay_out_scene(scene, &packer.layout, error) && pack_header(&packer) && begin_shaders(&packer) &&
                pack_surfaces(&packer) && pack_media(&packer) && pack_lights(&packer);
    if (done) {
        end_shaders(&packer);
        result->shading = heap_header(&result->heap)->shading;
        result->has_see_through = heap_header(&result->heap)->has_see_through;
        result->features = packer.features;
    }
    done = done && !packer_failed(&packer) && fill_media(&packer);
    size_t before_bvh = result->heap.size;
    done = done && pack_grids(&packer) && pack_strands(&packer) && pack_deforming_meshes(&packer) &&
           build_bvh(&packer.layout, profile.nodes, &result->heap, error);
    if (done)
        bound_shadow_maps(&packer);
    result->geometry_bytes = packer.surface_bytes + result->heap.size - before_bvh;
    result->origin = packer.layout.origin;
    result->features = packer.features;
    result->mixes_shaders = packer.mixes_shaders;
    result->has_moving_lamps = packer.has_moving_lamps;
    free_layout(&packer.layout);
    table_free(&packer.albedo_tables);
    free(packer.grids);
    free(packer.images);
    free(packer.textures);
    free(packer.materials);
    free(packer.material_flags);
    free(packer.bindings);
    free(packer.constant_numbers);
    free(packer.constants.items);
    free(packer.shader_uses);
    table_free(&packer.names);
    table_free(&packer.imports);
    return done;
}

static bool tabulate_albedo(DeviceScene *scene, size_t first, size_t count, Error *error)
{
    Device *device = scene->device;
    Buffer requests = {0}, results = {0};
    AlbedoRow *rows = ALLOCATE(AlbedoRow, count, error);
    const Argument arguments[] = {BUFFER_ARGUMENT(requests), BUFFER_ARGUMENT(results)};
    bool done = rows &&
                create_buffer(device, count * sizeof(AlbedoRequest), scene->albedo.requests.items + first,
                              "albedo tables", &requests, error) &&
                create_buffer(device, count * sizeof *rows, NULL, "albedo tables", &results, error) &&
                launch(device, scene->programs[PROGRAM_ALBEDO].kernels[0], count, scene->profile.group_size, arguments,
                       COUNT_OF(arguments), error) &&
                read_buffer(device, results, rows, results.size, error);
    for (size_t i = 0; done && i < count; ++i)
        memcpy(heap_at(&scene->heap, scene->albedo.rows.items[first + i]), rows + i, sizeof *rows);
    free_buffer(device, &requests);
    free_buffer(device, &results);
    free(rows);
    return done;
}

bool upload_scene(DeviceScene *scene, Error *error)
{
    for (size_t first = 0; first < scene->albedo.rows.count; first += ALBEDO_ROWS_A_LAUNCH)
        if (!tabulate_albedo(scene, first, smaller(scene->albedo.rows.count - first, ALBEDO_ROWS_A_LAUNCH), error))
            return false;
    return upload_heap(&scene->heap, scene->device, error) && ready_page_cache(&scene->pages, scene->device, error);
}

void free_device_scene(DeviceScene *scene)
{
    free_dicer(scene->device, &scene->dicer);
    free_grid_cache(scene->device, &scene->cache);
    free_page_cache(&scene->pages, scene->device);
    free_heap(&scene->heap, scene->device);
    for (int k = 0; k < PROGRAM_COUNT; ++k)
        free_program(scene->programs + k);
    for (size_t i = 0; i < scene->shaders.count; ++i) {
        free_shader_code(&scene->shaders.items[i].code);
        free_program(&scene->shaders.items[i].program);
    }
    free(scene->shaders.items);
    free(scene->maps.items);
    free(scene->albedo.requests.items);
    free(scene->albedo.rows.items);
    *scene = (DeviceScene){0};
}

bool launch_on_scene(DeviceScene *scene, cl_kernel kernel, size_t groups, const Argument *arguments, size_t count,
                     Error *error)
{
    Argument all[MAX_ARGUMENTS];
    memcpy(all, arguments, count * sizeof *all);
    count += heap_arguments(&scene->heap, all + count);
    count += page_arguments(&scene->pages, all + count);
    return launch(scene->device, kernel, groups, scene->profile.group_size, all, count, error);
}

size_t level_bytes(const DeviceScene *scene) { return (size_t)scene->shading.level_size * LEVEL_ROW * sizeof(Float4); }

bool check_fault(const DeviceScene *scene, uint32_t fault, Error *error)
{
    if (!fault)
        return true;
    const DeviceShader *shader = scene->shaders.items + (fault >> FAULT_SHADER_SHIFT);
    Place place = shader->code.places.items[fault % (1U << FAULT_SHADER_SHIFT) >> FAULT_PLACE_SHIFT];
    const char *path = shader->shader->path;
    switch (fault % (1U << FAULT_PLACE_SHIFT)) {
    case FAULT_LOOP:
        return FAIL_AT(error, place, "this loop does not end, or takes too long: the shader %s was stopped", path);
    case FAULT_RAYS:
        return FAIL_AT(error, place,
                       "the shader %s sends rays without end: the limits are %d for one point and %d for "
                       "one sample. Check its loops, or lower max_contrib or --max-depth",
                       path, SHADER_RAYS, SAMPLE_RAYS);
    case FAULT_ARRAY:
        return FAIL_AT(error, place, "the shader %s makes an array of more than %d elements", path, MAX_ARRAY_LENGTH);
    default: return FAIL_AT(error, place, "the shader %s makes more than %d BSDFs in its loops", path, LOOP_LOBES);
    }
}

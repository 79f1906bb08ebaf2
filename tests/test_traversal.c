// The BVH and both walks: against brute force, watertightness, and going on after a hit.
#include "support/rays.h"
#include "support/testing.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    Profile profile;
    size_t max_buffer_bytes;
} Variant;

enum { VARIANTS = 5, RAYS = 3000, SOUP_TRIANGLES = 4000 };

// Each profile, the CPU's with each form of its vector builtins, and a heap that spans buffers.
static Variant variant(int index)
{
    Variant result = {index == 1 ? GPU_PROFILE : CPU_PROFILE, index == 4 ? 90000 : 0};
    if (index == 2 || index == 3)
        result.profile.options = index == 2 ? "-DPROFILE_CPU -DAVX2_BUILTINS" : "-DPROFILE_CPU -DPORTABLE_BUILTINS";
    return result;
}

// Rays are given in world space.
static TestHit *trace(const char *scene, int index, const TestRay *world_rays, uint32_t count, bool are_shadows,
                      int layers)
{
    Rig rig;
    Variant chosen = variant(index);
    open_ray_rig(&rig, scene, &chosen.profile, chosen.max_buffer_bytes);
    rig.device.facts.max_buffer_bytes = SIZE_MAX; // the limit was for the heap alone
    TestRay *rays = SCRATCH(TestRay, count);
    for (size_t i = 0; i < count; ++i)
        rays[i] =
            (TestRay){vec_float4(vec_sub(vec_load(&world_rays[i].origin.x), rig.packed.origin), world_rays[i].origin.w),
                      world_rays[i].direction};
    TestHit *hits = SCRATCH(TestHit, count);
    trace_rays(&rig, rays, count, are_shadows, layers, hits);
    close_rig(&rig);
    return hits;
}

static void print_mesh(FILE *file, const char *type, const Vec3 *corners, size_t count)
{
    fprintf(file, "Shape \"%s\" \"point3 P\" [", type);
    for (size_t i = 0; i < count; ++i)
        fprintf(file, "%.9g %.9g %.9g ", corners[i].x, corners[i].y, corners[i].z);
    fputs("] \"integer indices\" [", file);
    for (size_t i = 0; i < count; ++i)
        fprintf(file, "%zu ", i);
    fputs("]\n", file);
}

static FILE *begin_scene(const char *path)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs("WorldBegin\n", file);
    return file;
}

static double triangle_distance(const Vec3 *corners, Vec3 origin, Vec3 direction)
{
    Vec3 a = vec_sub(corners[0], origin), b = vec_sub(corners[1], origin), c = vec_sub(corners[2], origin);
    Vec3 sides = {vec_dot(vec_cross(a, b), direction), vec_dot(vec_cross(b, c), direction),
                  vec_dot(vec_cross(c, a), direction)};
    double t = vec_dot(vec_cross(a, b), c) / (sides.x + sides.y + sides.z);
    return sides.x * sides.y > 0 && sides.x * sides.z > 0 && t > 0 ? t : INFINITY;
}

static double sphere_distance(Vec3 centre, double radius, Vec3 origin, Vec3 direction)
{
    Vec3 offset = vec_sub(centre, origin);
    double middle = vec_dot(offset, direction),
           half = sqrt(radius * radius - vec_dot(offset, offset) + middle * middle);
    return middle - half > 0 ? middle - half : middle + half > 0 ? middle + half : INFINITY;
}

enum {
    OBJECT_TRIANGLES = 50,
    INSTANCES = 20,
    SPHERES = 30,
    ALL_TRIANGLES = SOUP_TRIANGLES + INSTANCES * OBJECT_TRIANGLES
};

// Triangles of all sizes, instances of some of them under mirrors and uneven scales, and spheres.
static const char *write_soup(Vec3 corners[ALL_TRIANGLES][3], Vec3 centres[SPHERES])
{
    uint64_t random = 1;
    for (size_t i = 0; i < SOUP_TRIANGLES; ++i) {
        Vec3 centre = vec_scale(next_direction(&random), 5 * next_uniform(&random));
        double size = 0.03 + pow(next_uniform(&random), 30);
        for (int k = 0; k < 3; ++k)
            corners[i][k] = vec_add(centre, vec_scale(next_direction(&random), 3 * size));
    }
    FILE *file = begin_scene("soup.pbrt");
    print_mesh(file, "trianglemesh", corners[0], 3 * (size_t)SOUP_TRIANGLES);
    fputs("ObjectBegin \"o\"\n", file);
    print_mesh(file, "trianglemesh", corners[0], 3 * (size_t)OBJECT_TRIANGLES);
    fputs("ObjectEnd\n", file);
    for (int i = 0; i < INSTANCES; ++i) {
        Vec3 factors = {i % 2 ? -1 : 0.5, 1.25, 0.25 + i / 16.0};
        Transform transform =
            compose(translation((Vec3){i - 10, 1, 0}), compose(rotation(17 * i, (Vec3){0, 0, 1}), scaling(factors)));
        fprintf(file,
                "AttributeBegin Translate %d 1 0 Rotate %d 0 0 1 Scale %g %g %g ObjectInstance \"o\" AttributeEnd\n",
                i - 10, 17 * i, factors.x, factors.y, factors.z);
        for (int k = 0; k < 3 * OBJECT_TRIANGLES; ++k)
            corners[SOUP_TRIANGLES + i * OBJECT_TRIANGLES + k / 3][k % 3] =
                transform_point(&transform, corners[k / 3][k % 3]);
    }
    for (int i = 0; i < SPHERES; ++i) {
        centres[i] = vec_scale(next_direction(&random), 6);
        fprintf(file, "AttributeBegin Translate %.9g %.9g %.9g Shape \"sphere\" \"float radius\" 0.5 AttributeEnd\n",
                centres[i].x, centres[i].y, centres[i].z);
    }
    fclose(file);
    return "soup.pbrt";
}

static void walks_agree_with_brute_force(void **state)
{
    static Vec3 corners[ALL_TRIANGLES][3], centres[SPHERES];
    static TestRay rays[RAYS];
    static double nearest[RAYS];
    const char *scene = write_soup(corners, centres);
    uint64_t random = 2;
    size_t hit_count = 0;
    for (size_t r = 0; r < RAYS; ++r) {
        Vec3 along_axis = {r % 3 == 0 ? -1 : 0, r % 3 == 1, r % 3 == 2};
        Vec3 origin = vec_scale(next_direction(&random), 7 * next_uniform(&random)),
             direction = r < 300 ? along_axis : next_direction(&random);
        rays[r] = (TestRay){vec_float4(origin, r % 2 ? 1e30 : 2), vec_float4(direction, 0)};
        double t = INFINITY;
        for (size_t i = 0; i < ALL_TRIANGLES; ++i)
            t = least(t, triangle_distance(corners[i], origin, direction));
        for (size_t i = 0; i < SPHERES; ++i)
            t = least(t, sphere_distance(centres[i], 0.5, origin, direction));
        nearest[r] = t < rays[r].origin.w ? t : 0;
        hit_count += nearest[r] > 0;
    }
    assert_in_range(hit_count, RAYS / 4, 3 * RAYS / 4);
    for (int v = 0; v < VARIANTS; ++v) {
        const TestHit *hits = trace(scene, v, rays, RAYS, false, 0), *blockers = trace(scene, v, rays, RAYS, true, 0);
        for (size_t r = 0; r < RAYS; ++r) {
            assert_near(hits[r].t, nearest[r], 1e-3, "variant %d, ray %zu", v, r);
            assert_int_equal(blockers[r].surface != 0, nearest[r] > 0);
        }
    }
}

enum { SIDE = 12, QUADS = 6 * SIDE * SIDE };

// A point of a lumpy ball made from a cube. Faces that share it compute it alike.
static Vec3 ball_point(int side, int i, int j, double scale, Vec3 centre)
{
    double c[3];
    c[side % 3] = side < 3 ? 1 : -1;
    c[(side + 1) % 3] = (2.0 * i - SIDE) / SIDE;
    c[(side + 2) % 3] = (2.0 * j - SIDE) / SIDE;
    Float4 rounded = vec_float4(vec_add(centre, vec_scale(vec_unit((Vec3){c[0], c[1], c[2]}),
                                                          scale * (1 + 0.05 * sin(7 * c[0] + 5 * c[1] * c[2])))),
                                0);
    return vec_load(&rounded.x);
}

// Rays from inside go straight at the ball's vertices and edges.
static void check_ball(const char *type, double scale, Vec3 centre, bool is_instanced)
{
    enum { RAYS_A_QUAD = 24 };
    static Vec3 corners[6 * QUADS];
    static TestRay rays[QUADS * RAYS_A_QUAD];
    bool has_patches = strcmp(type, "bilinearmesh") == 0;
    size_t count = 0;
    uint64_t random = 3;
    for (int q = 0; q < QUADS; ++q) {
        Vec3 quad[4];
        for (int k = 0; k < 4; ++k)
            quad[k] = ball_point(q / (SIDE * SIDE), q / SIDE % SIDE + k % 2, q % SIDE + k / 2, scale, centre);
        for (int k = 0; k < (has_patches ? 4 : 6); ++k)
            corners[count++] = quad[has_patches ? k : "013032"[k] - '0'];
        for (int k = 0; k < RAYS_A_QUAD; ++k) {
            Vec3 target = vec_add(quad[0], vec_scale(vec_sub(quad[k % 4], quad[0]), next_uniform(&random)));
            Float4 origin =
                vec_float4(vec_add(centre, vec_scale(next_direction(&random), k < 4 ? 0 : 0.3 * scale)), 1e30);
            rays[q * RAYS_A_QUAD + k] =
                (TestRay){origin, vec_float4(vec_unit(vec_sub(target, vec_load(&origin.x))), 0)};
        }
    }
    FILE *file = begin_scene("ball.pbrt");
    // A shape at the camera keeps render space where world space is.
    fprintf(file, "Shape \"trianglemesh\" \"point3 P\" [0 0 0 0 0 0 0 0 0] %s\n",
            is_instanced ? "ObjectBegin \"o\" Rotate 30 1 2 3" : "");
    print_mesh(file, type, corners, count);
    fputs(is_instanced ? "ObjectEnd Rotate -30 1 2 3 ObjectInstance \"o\"" : "", file);
    fclose(file);
    for (int v = 0; v < VARIANTS - 1; ++v) {
        const TestHit *hits = trace("ball.pbrt", v, rays, COUNT_OF(rays), v % 2, 0);
        for (size_t r = 0; r < COUNT_OF(rays); ++r)
            if (!hits[r].surface)
                fail_msg("variant %d: ray %zu leaves a %s of size %g", v, r, type, scale);
    }
}

static void closed_meshes_are_watertight(void **state)
{
    check_ball("trianglemesh", 1, vec_splat(0), false);
    check_ball("trianglemesh", 1e-4, vec_splat(0), false);
    check_ball("trianglemesh", 1e6, (Vec3){1e5, 0, 0}, false);
    check_ball("trianglemesh", 1, (Vec3){3000, -700, 90}, false);
    check_ball("trianglemesh", 1, (Vec3){30, -7, 9}, true);
    check_ball("bilinearmesh", 1, (Vec3){3, 2, 1}, false);
}

// Twelve faces lie in one plane, in two shapes and two instances, and a sphere lies behind them.
static void queries_go_on_through_ties_in_the_scenes_order(void **state)
{
    static const char stack[] =
        "Shape \"trianglemesh\" \"point3 P\" [-4 -4 1 4 -4 1 0 4 1] \"integer indices\" [0 1 2 0 1 2 0 1 2]\n";
    const char *scene = save_text(
        "ties.pbrt", text("WorldBegin ObjectBegin \"o\" %s ObjectEnd ObjectInstance \"o\" %s ObjectInstance \"o\" %s"
                          "Translate 0 0 4 Shape \"sphere\"",
                          stack, stack, stack));
    const TestRay ray = {{0, 0, 0, 1e30F}, {0, 0, 1, 0}};
    static const float distances[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 3, 5, 0};
    for (int v = 0; v < 2; ++v) {
        uint32_t first_surface = trace(scene, v, &ray, 1, false, 0)->surface;
        for (uint32_t layer = 0; layer < COUNT_OF(distances); ++layer) {
            TestHit hit = *trace(scene, v, &ray, 1, false, (int)layer);
            assert_near(hit.t, distances[layer], 1e-6, "layer %u", layer);
            assert_int_equal(hit.face, layer < 12 ? layer % 3 : 0);
            assert_int_equal(hit.instance, layer >= 6 && layer < 12 ? layer / 3 - 1 : 0);
            assert_true(layer >= 6 || (layer < 3 ? hit.surface == first_surface : hit.surface > first_surface));
        }
    }
}

// Sizes that grow by a factor make the surface area heuristic peel off a leaf a level. Copies defeat it.
static void lopsided_scenes_fit_the_walks_stacks(void **state)
{
    enum { STEPS = 600, COPIES = 3000 };
    static Vec3 corners[STEPS + COPIES][3];
    static TestRay rays[STEPS];
    for (size_t i = 0; i < STEPS + COPIES; ++i) {
        double size = 1e-9 * pow(1.06, (double)smaller(i, STEPS));
        corners[i][0] = (Vec3){size, -size, -size};
        corners[i][1] = (Vec3){size, size, -size};
        corners[i][2] = (Vec3){size, 0, size};
        if (i < STEPS)
            rays[i] = (TestRay){{(float)(size * 1.03), 0, 0, 1e30F}, {-1, 0, 0, 0}};
    }
    FILE *file = begin_scene("deep.pbrt");
    print_mesh(file, "trianglemesh", corners[0], 3 * COUNT_OF(corners));
    fclose(file);
    for (int v = 0; v < 2; ++v) {
        const TestHit *hits = trace("deep.pbrt", v, rays, STEPS, false, 0);
        for (uint32_t i = 0; i < STEPS; ++i)
            assert_int_equal(hits[i].face, i);
    }
}

static void the_bvh_does_not_depend_on_the_threads(void **state)
{
    enum { GRID = 260 };
    Scene scene = empty_scene();
    Error error = {0};
    Mesh mesh = {.positions = ALLOCATE(float, (size_t)9 * GRID * GRID, &error),
                 .indices = ALLOCATE(uint32_t, (size_t)3 * GRID * GRID, &error),
                 .vertex_count = 3 * GRID * GRID,
                 .face_count = GRID * GRID,
                 .face_size = 3};
    uint64_t random = 4;
    for (uint32_t i = 0; i < 3 * mesh.vertex_count; ++i) {
        mesh.positions[i] =
            (float)(i % 9 < 3 ? 50 * next_uniform(&random) : mesh.positions[i - 3] + next_uniform(&random));
        mesh.indices[i / 3] = i / 3;
    }
    Shape shape = {.kind = SHAPE_MESH,
                   .to_world = identity_transform(),
                   .mesh = mesh,
                   .material = 1,
                   .visible_to = RAY_ALL,
                   .alpha = scalar_input(1)};
    assert_true(APPEND(scene.shapes, shape, &error) && APPEND(scene.materials, (SceneMaterial){0}, &error));
    Device unopened = {.facts = {.memory_bytes = 1ULL << 34, .max_buffer_bytes = 1ULL << 32}};
    DeviceScene packed[2];
    int threads = omp_get_max_threads();
    for (int k = 0; k < 2; ++k) {
        omp_set_num_threads(1 + 4 * k);
        assert_true(pack_scene(&scene, &scene.settings, &unopened, CPU_PROFILE, (Progress){0}, packed + k, &error));
    }
    omp_set_num_threads(threads);
    assert_int_equal(packed[0].heap.size, packed[1].heap.size);
    assert_true(memcmp(packed[0].heap.pages.bytes, packed[1].heap.pages.bytes, packed[0].heap.size) == 0);
    assert_in_range(packed[0].geometry_bytes, 60 * mesh.face_count, 100 * mesh.face_count);
    free_device_scene(packed);
    free_device_scene(packed + 1);
    free_scene(&scene);
}

RUN_TESTS(TEST(walks_agree_with_brute_force), TEST(closed_meshes_are_watertight),
          TEST(queries_go_on_through_ties_in_the_scenes_order), TEST(lopsided_scenes_fit_the_walks_stacks),
          TEST(the_bvh_does_not_depend_on_the_threads))

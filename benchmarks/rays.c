// Times the BVH build and incoherent rays beside Embree, on the triangles of a pbrt scene. Embree gets its grids as
// triangles too. Prints JSON.
#include "support/rays.h"
#include "support/grids.h"

#include <embree3/rtcore.h>
#include <stdio.h>
#include <time.h>

enum { RAY_COUNT = 1 << 20, ROUNDS = 9, WALK_LENGTH = 8 };

static void attach(RTCScene scene, RTCGeometry geometry, const uint32_t *indices, size_t triangles)
{
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, indices, 0, sizeof(uint32_t[3]),
                               triangles);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
}

static RTCScene give_to_embree(RTCDevice embree, const Rig *rig, const GridMesh *grids, size_t *triangles)
{
    RTCScene scene = rtcNewScene(embree);
    *triangles = grids->indices.count / 3;
    if (*triangles) {
        RTCGeometry geometry = rtcNewGeometry(embree, RTC_GEOMETRY_TYPE_TRIANGLE);
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, grids->vertices.items, 0,
                                   sizeof(Float4), grids->vertices.count);
        attach(scene, geometry, grids->indices.items, *triangles);
    }
    for (size_t i = 0; i < rig->scene.shapes.count; ++i) {
        const Shape *shape = rig->scene.shapes.items + i;
        const Mesh *mesh = &shape->mesh;
        if (shape->is_diced && !shape->object)
            continue;
        require(shape_has_triangles(shape) && !shape->object,
                &(Error){STATUS_BAD_INPUT, "the scene must be triangles and grids, with no instances"});
        RTCGeometry geometry = rtcNewGeometry(embree, RTC_GEOMETRY_TYPE_TRIANGLE);
        Float4 *vertices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                                   sizeof(Float4), mesh->vertex_count);
        for (uint32_t v = 0; v < mesh->vertex_count; ++v)
            vertices[v] =
                vec_float4(vec_sub(transform_point(&shape->to_world, mesh_position(mesh, v)), rig->packed.origin), 0);
        attach(scene, geometry, mesh->indices, mesh->face_count);
        *triangles += mesh->face_count;
    }
    return scene;
}

static struct RTCRayHit embree_ray(const TestRay *ray)
{
    return (struct RTCRayHit){.ray = {.org_x = ray->origin.x,
                                      .org_y = ray->origin.y,
                                      .org_z = ray->origin.z,
                                      .dir_x = ray->direction.x,
                                      .dir_y = ray->direction.y,
                                      .dir_z = ray->direction.z,
                                      .tfar = ray->origin.w,
                                      .mask = ~0U},
                              .hit.geomID = RTC_INVALID_GEOMETRY_ID};
}

// The bounces of diffuse walks from the camera, shuffled so that no ray is like the one before it.
static void make_rays(RTCScene scene, const Rig *rig, TestRay *rays)
{
    uint64_t state = 1;
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    Vec3 eye = vec_sub(transform_column(&rig->scene.camera.to_world, 3), rig->packed.origin);
    for (size_t count = 0; count < RAY_COUNT;) {
        Vec3 origin = eye, direction = next_direction(&state);
        for (int bounce = 0; bounce <= WALK_LENGTH && count < RAY_COUNT; ++bounce) {
            TestRay ray = {vec_float4(origin, 1e30), vec_float4(direction, 0)};
            if (bounce > 0) {
                size_t place = (size_t)(next_uniform(&state) * (double)(count + 1));
                rays[count++] = rays[place];
                rays[place] = ray;
            }
            struct RTCRayHit query = embree_ray(&ray);
            rtcIntersect1(scene, &context, &query);
            if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID)
                break;
            Vec3 normal = vec_unit((Vec3){query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z});
            normal = vec_scale(normal, vec_dot(normal, direction) > 0 ? -1 : 1);
            origin = vec_add(vec_add(origin, vec_scale(direction, query.ray.tfar)), vec_scale(normal, 1e-4));
            direction = vec_unit(vec_add(normal, next_direction(&state)));
        }
    }
}

static double trace_with_embree(RTCScene scene, const TestRay *rays, float *distances)
{
    double start = clock_seconds();
#pragma omp parallel for schedule(dynamic, 4096)
    for (size_t i = 0; i < RAY_COUNT; ++i) {
        struct RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        struct RTCRayHit query = embree_ray(rays + i);
        rtcIntersect1(scene, &context, &query);
        distances[i] = query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? 0 : query.ray.tfar;
    }
    return clock_seconds() - start;
}

static double build_with_embree(RTCDevice embree, const Rig *rig)
{
    size_t triangles = 0;
    RTCScene scene = give_to_embree(embree, rig, &(GridMesh){0}, &triangles);
    double start = clock_seconds();
    rtcCommitScene(scene);
    double seconds = clock_seconds() - start;
    rtcReleaseScene(scene);
    return seconds;
}

// All of packing a scene counts, with transforms, attributes and lights.
static double build_with_tessera(Rig *rig)
{
    Error error = {0};
    DeviceScene packed;
    double start = clock_seconds();
    require(pack_scene(&rig->scene, &rig->scene.settings, &rig->device, rig->packed.profile, (Progress){0}, &packed,
                       &error),
            &error);
    double seconds = clock_seconds() - start;
    free_device_scene(&packed);
    return seconds;
}

// Idle threads spin for a moment, and would take a core from whoever comes next.
static void let_threads_rest(void) { nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL); }

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
    qsort(values, ROUNDS, sizeof *values, compare_doubles);
    return values[ROUNDS / 2];
}

int main(int count, char **arguments)
{
    require(count == 2, &(Error){STATUS_BAD_OPTION, "Usage: benchmark_rays SCENE.pbrt"});
    static TestRay rays[RAY_COUNT];
    static TestHit hits[RAY_COUNT];
    static float distances[RAY_COUNT];
    Rig rig;
    open_ray_rig(&rig, arguments[1], NULL, 0);
    RTCDevice embree = rtcNewDevice(NULL);
    size_t triangles = 0, disagreements = 0;
    GridMesh grids = read_grids(&rig);
    RTCScene scene = give_to_embree(embree, &rig, &grids, &triangles);
    rtcCommitScene(scene);
    make_rays(scene, &rig, rays);

    double seconds[4][ROUNDS] = {{0}};
    for (int round = 0; round < ROUNDS; ++round) {
        seconds[0][round] = trace_rays(&rig, rays, RAY_COUNT, false, 0, hits);
        seconds[1][round] = trace_with_embree(scene, rays, distances);
        let_threads_rest();
        if (grids.grid_count) // the two would not build the same thing
            continue;
        seconds[2][round] = build_with_tessera(&rig);
        let_threads_rest();
        seconds[3][round] = build_with_embree(embree, &rig);
        let_threads_rest();
    }
    for (size_t i = 0; i < RAY_COUNT; ++i)
        disagreements += fabsf(hits[i].t - distances[i]) > 1e-4F + 1e-3F * distances[i];
    printf("{\"triangles\": %zu, \"rays_per_second\": %.0f, \"embree_rays_per_second\": %.0f, \"build_seconds\": %.5f, "
           "\"embree_build_seconds\": %.5f, \"bytes_per_triangle\": %.1f, \"disagreement\": %.2g}\n",
           triangles, RAY_COUNT / median(seconds[0]), RAY_COUNT / median(seconds[1]), median(seconds[2]),
           median(seconds[3]), (double)rig.packed.geometry_bytes / (double)triangles,
           (double)disagreements / RAY_COUNT);
    rtcReleaseScene(scene);
    rtcReleaseDevice(embree);
    free(grids.vertices.items);
    free(grids.indices.items);
    close_rig(&rig);
    return 0;
}

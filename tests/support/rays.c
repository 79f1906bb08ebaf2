#include "support/rays.h"

#include "shared/wave.h"

void open_ray_rig(Rig *rig, const char *scene_path, const Profile *profile, size_t max_buffer_bytes)
{
    open_rig(rig, scene_path, (RigOptions){profile, "rays.cl", 1 << PROGRAM_TRACING, max_buffer_bytes});
}

double trace_rays(Rig *rig, const TestRay *rays, uint32_t count, bool are_shadows, int layers, TestHit *hits)
{
    Error error = {0};
    Device *device = &rig->device;
    DeviceScene *scene = &rig->packed;
    size_t groups = (count + SEGMENT_PATHS - 1) / SEGMENT_PATHS;
    Buffer paths = {0}, segments = {0}, data = {0};
    require(create_buffer(device, groups * SEGMENT_PATHS * PLAIN_PATH_FIELDS * sizeof(Float4), NULL, "paths", &paths,
                          &error) &&
                create_buffer(device, groups * sizeof(SegmentState), NULL, "queues", &segments, &error) &&
                create_buffer(device, count * sizeof *rays, rays, "rays", &data, &error),
            &error);
    cl_kernel trace =
        are_shadows ? find_kernel(&rig->probe, "trace_any") : find_kernel(scene->programs + PROGRAM_TRACING, "trace");
    double seconds = 0;
    for (uint32_t layer = 0; layer <= (uint32_t)layers; ++layer) {
        const Argument arguments[] = {BUFFER_ARGUMENT(paths), BUFFER_ARGUMENT(segments), BUFFER_ARGUMENT(data),
                                      VALUE_ARGUMENT(count), VALUE_ARGUMENT(layer)};
        require(launch_on_scene(scene, find_kernel(&rig->probe, "queue_rays"), groups, arguments, 5, &error), &error);
        clFinish(device->queue);
        double start = clock_seconds();
        require(launch_on_scene(scene, trace, groups, arguments, 2, &error), &error);
        clFinish(device->queue);
        seconds += clock_seconds() - start;
        if (layer == (uint32_t)layers)
            require(launch_on_scene(scene, find_kernel(&rig->probe, "read_hits"), groups, arguments, 4, &error),
                    &error);
    }
    require(read_buffer(device, data, hits, count * sizeof *hits, &error), &error);
    free_buffer(device, &paths);
    free_buffer(device, &segments);
    free_buffer(device, &data);
    return seconds;
}

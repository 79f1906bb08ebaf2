#include "render/displacer.h"

#include "render/device_scene.h"
#include "shared/wave.h"

bool open_displacer(DeviceScene *scene, const Frame *frame, size_t capacity, size_t fields, Displacer *displacer,
                    Error *error)
{
    static const char purpose[] = "displacement";
    Device *device = scene->device;
    *displacer = (Displacer){.fields = fields,
                             .groups = (size_t)device->facts.compute_units * (scene->profile.group_size == 1 ? 16 : 2)};
    if (mtx_init(&displacer->turn, mtx_plain) != thrd_success)
        return FAIL(error, STATUS_NO_MEMORY, "out of memory while starting displacement");
    displacer->capacity = capacity;
    size_t blocks = (displacer->groups * (scene->profile.group_size == 1 ? CPU_BATCH_SIZE : scene->profile.group_size) +
                     SEGMENT_PATHS - 1) /
                    SEGMENT_PATHS;
    return ready_page_cache(&scene->pages, device, error) &&
           create_buffer(device, capacity * sizeof(DicedPoint), NULL, purpose, &displacer->points, error) &&
           create_buffer(device, capacity * fields * sizeof(Float4), NULL, purpose, &displacer->results, error) &&
           create_buffer(device, blocks * SEGMENT_PATHS * PLAIN_PATH_FIELDS * sizeof(Float4), NULL, purpose,
                         &displacer->paths, error) &&
           create_buffer(device, sizeof(SegmentState), NULL, purpose, &displacer->state, error) &&
           create_buffer(device, sizeof *frame, frame, purpose, &displacer->frame, error) &&
           create_buffer(device, blocks * level_bytes(scene), NULL, purpose, &displacer->stacks, error) &&
           clear_buffer(device, displacer->paths, error) && clear_buffer(device, displacer->state, error);
}

void close_displacer(Device *device, Displacer *displacer)
{
    Buffer buffers[] = {displacer->points, displacer->results, displacer->paths,
                        displacer->state,  displacer->frame,   displacer->stacks};
    for (size_t i = 0; i < COUNT_OF(buffers); ++i)
        free_buffer(device, buffers + i);
    if (displacer->capacity)
        mtx_destroy(&displacer->turn);
    *displacer = (Displacer){0};
}

bool create_batch(const Displacer *displacer, PointBatch *batch, Error *error)
{
    *batch = (PointBatch){.points = ALLOCATE(DicedPoint, displacer->capacity, error),
                          .gives_position_only = ALLOCATE(bool, displacer->capacity, error),
                          .results = ALLOCATE(Float4, displacer->capacity * displacer->fields, error)};
    return batch->points && batch->gives_position_only && batch->results;
}

void free_batch(PointBatch *batch)
{
    free(batch->points);
    free(batch->gives_position_only);
    free(batch->results);
    *batch = (PointBatch){0};
}

typedef struct {
    DeviceScene *scene;
    Displacer *displacer;
    PointBatch *batch;
    uint32_t shader, fields;
} Errand;

static bool attempt_batch(void *user, Error *error)
{
    const Errand *errand = user;
    DeviceScene *scene = errand->scene;
    Displacer *displacer = errand->displacer;
    PointBatch *batch = errand->batch;
    uint32_t shader = errand->shader;
    bool is_texture = shader == DISPLACES_BY_TEXTURE;
    const Program *program = is_texture ? scene->programs + PROGRAM_HEIGHTS : &scene->shaders.items[shader].program;
    uint32_t count = (uint32_t)batch->count, stride = errand->fields,
             state[offsetof(SegmentState, fault) / sizeof(u32) + 1];
    // The texture's kernel takes the first four.
    const Argument arguments[] = {BUFFER_ARGUMENT(displacer->points),
                                  BUFFER_ARGUMENT(displacer->results),
                                  VALUE_ARGUMENT(count),
                                  VALUE_ARGUMENT(stride),
                                  BUFFER_ARGUMENT(displacer->paths),
                                  BUFFER_ARGUMENT(displacer->state),
                                  BUFFER_ARGUMENT(displacer->frame),
                                  BUFFER_ARGUMENT(displacer->stacks)};
    return write_buffer(scene->device, displacer->points, batch->points, count * sizeof(DicedPoint), error) &&
           launch_on_scene(scene, program->kernels[0], displacer->groups, arguments,
                           is_texture ? 4 : COUNT_OF(arguments), error) &&
           read_buffer(scene->device, displacer->results, batch->results, batch->count * stride * sizeof(Float4),
                       error) &&
           read_buffer(scene->device, displacer->state, state, sizeof state, error) &&
           (!state[COUNT_OF(state) - 1] || clear_buffer(scene->device, displacer->state, error)) &&
           check_fault(scene, state[COUNT_OF(state) - 1], error);
}

bool displace_batch(DeviceScene *scene, Displacer *displacer, PointBatch *batch, uint32_t shader, size_t fields,
                    Error *error)
{
    Errand errand = {scene, displacer, batch, shader, (uint32_t)fields};
    mtx_lock(&displacer->turn);
    bool done = attempt_until_whole(&scene->pages, scene->device, attempt_batch, &errand, NULL, error);
    mtx_unlock(&displacer->turn);
    return done;
}

// Several devices on one frame: the plan on a simulated clock, the choice of devices, and two real ones.
#include "base/allotment.h"
#include "device/device.h"
#include "render/bands.h"
#include "support/jobs.h"

#include <sched.h>
#include <string.h>

enum { MOST_SIMULATED = 8 };

typedef struct {
    double pace, end, last_work;
    Task task;
    bool is_busy;
} Simulated;

static Paces paces_of(const Simulated *devices, size_t count, size_t index)
{
    Paces paces = {.own = devices[index].pace, .last_work = devices[index].last_work, .seconds = 2};
    for (size_t i = 0; i < count; ++i) {
        paces.others += i == index ? 0 : devices[i].pace;
        paces.fastest = most(paces.fastest, devices[i].pace);
    }
    return paces;
}

// Returns the share of the devices' speed that was used. Each task also costs 5 ms.
static double simulate(const double *speeds, size_t count, uint32_t rows, uint32_t samples)
{
    FilmBands bands;
    Simulated devices[MOST_SIMULATED] = {0};
    assert_true(start_film_bands(&bands, 2 * rows, rows, 0, &(Error){0}));
    double now = 0, total = work_left(&bands, samples), together = 0;
    while (lowest_band(&bands) < samples) {
        Simulated *next = NULL;
        for (size_t i = 0; i < count; ++i) {
            Simulated *device = devices + i;
            if (!device->is_busy && claim_task(&bands, samples, paces_of(devices, count, i), &device->task)) {
                assert_true(device->task.end_sample == samples || device->task.end_sample % MAX_GROUP_SAMPLES == 0);
                device->is_busy = true;
                device->end = now + 0.005 + task_work(&bands, device->task) / speeds[i];
            }
            next = device->is_busy && (!next || device->end < next->end) ? device : next;
        }
        if (!next) {
            fail_msg("no device takes the work that is left");
            break;
        }
        double work = task_work(&bands, next->task);
        now = next->end;
        *next = (Simulated){work / (0.005 + work / speeds[next - devices]), 0, most(work, next->last_work), next->task,
                            false};
        release_task(&bands, next->task, true);
    }
    assert_near(bands.spent, total, 0, "the work");
    free_film_bands(&bands);
    for (size_t i = 0; i < count; ++i)
        together += speeds[i];
    return total / now / together;
}

static void devices_of_any_speed_finish_together(void **state)
{
    static const double crews[][MOST_SIMULATED] = {
        {1e7, 1e7}, {5e8, 5e6}, {5e6, 5e8}, {3e8, 1e8, 1e7}, {1e8, 1e8, 1e8, 1e8, 1e8, 1e8, 1e8, 1e8}};
    for (size_t k = 0; k < COUNT_OF(crews); ++k) {
        size_t count = 0;
        while (count < MOST_SIMULATED && crews[k][count] > 0)
            ++count;
        assert_near(simulate(crews[k], count, 1080, 1000), 1, 0.1, "crew %zu", k);
        assert_near(simulate(crews[k], count, 270, 30000), 1, 0.1, "crew %zu on a small film", k);
    }
}

// The indices, or the message.
static const char *choose(size_t device_count, const char *wish)
{
    static DeviceFacts facts[] = {{.name = "Xeon", .is_cpu = true},
                                  {.name = "Radeon (navi, LLVM)", .is_gpu = true, .compute_units = 1, .megahertz = 1},
                                  {.name = "H100", .is_gpu = true, .compute_units = 9, .megahertz = 1}};
    DeviceChoice choice;
    Error error = {0};
    if (!choose_devices(&(DeviceList){facts, device_count, 0}, wish, &choice, &error))
        return text("%s", error.message);
    const char *indices = "";
    for (size_t k = 0; k < choice.count; ++k)
        indices = text("%s%zu", indices, choice.indices[k]);
    return indices;
}

static void a_job_keeps_to_its_allotment(void **state)
{
    static const char *const variables[] = {"SLURM_JOB_ID", "SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE",
                                            "SLURM_CPUS_PER_TASK"};
    for (size_t k = 0; k < COUNT_OF(variables); ++k)
        unsetenv(variables[k]);
    static const char *const cases[][2] = {{"", "2"},         {"all", "201"},    {"gpus", "21"},
                                           {"0, h100", "02"}, {"1,1,cpu", "10"}, {"navi, LLVM", "1"}};
    for (size_t k = 0; k < COUNT_OF(cases); ++k)
        assert_string_equal(choose(3, cases[k][0]), cases[k][1]);
    assert_mentions(choose(3, "0,7"), "no device matches \"7\"");
    assert_mentions(choose(1, "gpus,all"), "no device matches \"gpus\"");
    setenv("SLURM_JOB_ID", "5", 1);
    assert_string_equal(choose(3, ""), "0");
    assert_string_equal(choose(3, "all"), "0");
    assert_string_equal(choose(3, "gpu"), "2");
    setenv("SLURM_JOB_GPUS", "0", 1);
    assert_string_equal(choose(3, "all"), "201");
    assert_mentions(choose(1, ""), "Slurm gave this job a GPU");
    assert_mentions(choose(1, "all"), "Slurm gave this job a GPU");
    assert_string_equal(choose(1, "cpu"), "0");

    setenv("SLURM_CPUS_PER_TASK", "1", 1);
    assert_int_equal(allotted_cores(), 1);
    for (size_t k = 0; k < COUNT_OF(variables); ++k)
        unsetenv(variables[k]);
    cpu_set_t all, one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(allotted_cores(), 1);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
}

static void two_devices_give_the_picture_of_one(void **state)
{
    setenv("POCL_DEVICES", "pthread pthread", 1);
    setenv("OCL_ICD_VENDORS", "pocl.icd", 1);
    TesseraSession *session = NULL;
    assert_int_equal(tessera_open_session(&session, NULL), TESSERA_OK);
    for (int k = 0; k < 4; ++k) {
        TesseraOptions job = job_options();
        job.height = 100;
        job.samples = k == 3 ? 9 : 100;
        job.noise = k == 1 ? 0.05 : 0;
        job.clamp_indirect = k == 2 ? TESSERA_AUTOMATIC : 0;
        job.filter = k >= 2 ? TESSERA_MITCHELL : TESSERA_GAUSSIAN;
        job.engine = k == 3 ? TESSERA_PBRMICROPOLY : TESSERA_PBRRAYTRACE;
        job.device = "0";
        TesseraPicture *alone = render_job(job);
        job.device = "all";
        job.session = session;
        TesseraPicture *shared = render_job(job);
        TesseraDeviceStats devices[3];
        for (size_t i = 0; i < COUNT_OF(devices); ++i)
            assert_int_equal(tessera_picture_device(shared, i, devices + i), i < 2);
        assert_true(devices[0].paths > 0 && devices[1].paths > 0);
        assert_true(k == 3 || devices[0].paths + devices[1].paths == tessera_picture_stats(alone).paths);
        assert_same_picture(shared, alone, k == 3 ? 1e-5 : 0, text("job %d", k));
        tessera_free_picture(alone);
    }
    tessera_close_session(session);
}

static void a_part_of_a_device_outlives_its_renders(void **state)
{
    DeviceList list;
    Error error = {0};
    assert_true(list_devices(&list, &error));
    cl_device_id first = NULL;
    for (int turn = 0; turn < 2; ++turn) {
        Device device;
        cl_uint cores = 0;
        assert_true(open_device(list.items, 1, &device, &error));
        first = turn ? first : device.facts.id;
        assert_ptr_equal(device.facts.id, first);
        close_device(&device);
        assert_int_equal(clGetDeviceInfo(first, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof cores, &cores, NULL), CL_SUCCESS);
        assert_int_equal(cores, 1);
    }
    free(list.items);
}

RUN_TESTS(TEST(devices_of_any_speed_finish_together), TEST(a_job_keeps_to_its_allotment),
          TEST(two_devices_give_the_picture_of_one), TEST(a_part_of_a_device_outlives_its_renders))

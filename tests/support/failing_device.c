// Preloaded, it makes devices fail as a lost GPU does. The first FAILING_DEVICES queues to make FAILING_LAUNCH launches
// make no more. With WRONG_FILM set, a device loses the red in a film's first rows.
#include <CL/cl.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static long setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 1;
}

static bool is_lost(cl_command_queue queue)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct {
        cl_command_queue queue;
        long launches;
        bool is_lost;
    } queues[16];
    static long lost;
    pthread_mutex_lock(&lock);
    size_t k = 0;
    while (k < 15 && queues[k].queue && queues[k].queue != queue)
        ++k;
    queues[k].queue = queue;
    if (++queues[k].launches == setting("FAILING_LAUNCH") && lost++ < setting("FAILING_DEVICES"))
        queues[k].is_lost = true;
    bool verdict = queues[k].is_lost;
    pthread_mutex_unlock(&lock);
    return verdict;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    __typeof__(clEnqueueNDRangeKernel) *real = NULL;
    memcpy((void *)&real, &(void *){dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel")}, sizeof real);
    return is_lost(command_queue) ? CL_OUT_OF_RESOURCES
                                  : real(command_queue, kernel, work_dim, global_work_offset, global_work_size,
                                         local_work_size, num_events_in_wait_list, event_wait_list, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read, size_t offset,
                           size_t size, void *ptr, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    __typeof__(clEnqueueReadBuffer) *real = NULL;
    memcpy((void *)&real, &(void *){dlsym(RTLD_NEXT, "clEnqueueReadBuffer")}, sizeof real);
    cl_int code =
        real(command_queue, buffer, blocking_read, offset, size, ptr, num_events_in_wait_list, event_wait_list, event);
    for (size_t i = 0; getenv("WRONG_FILM") && size > 1 << 20 && i < size / 40 / sizeof(float); i += 5)
        ((float *)ptr)[i] = 0;
    return code;
}

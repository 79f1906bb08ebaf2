#include "api/internal.h"

#include "base/allotment.h"

#include <string.h>

TesseraStatus tessera_list_devices(TesseraDevice **devices, size_t *count, TesseraError *error)
{
    Error outcome = {0}, ignored = {0};
    DeviceList list;
    *devices = list_devices(&list, &outcome) ? ALLOCATE(TesseraDevice, list.count, &outcome) : NULL;
    *count = *devices ? list.count : 0;
    size_t chosen = 0;
    bool has_default = choose_device(&list, NULL, &chosen, &ignored);
    for (size_t i = 0; i < *count; ++i) {
        const DeviceFacts *facts = list.items + i;
        TesseraDevice *device = *devices + i;
        *device = (TesseraDevice){.type = facts->is_gpu   ? "gpu"
                                          : facts->is_cpu ? "cpu"
                                                          : "other",
                                  .compute_units = facts->compute_units,
                                  .memory_bytes = facts->memory_bytes,
                                  .is_default = has_default && i == chosen};
        memcpy(device->name, facts->name, sizeof device->name);
        memcpy(device->vendor, facts->vendor, sizeof device->vendor);
        memcpy(device->platform, facts->platform, sizeof device->platform);
        memcpy(device->version, facts->version, sizeof device->version);
        memcpy(device->driver, facts->driver, sizeof device->driver);
    }
    free(list.items);
    return publish(&outcome, error);
}

static uint32_t device_threads(const TesseraOptions *options)
{
    return options->threads > 0 ? (uint32_t)options->threads : allotted_cores();
}

bool open_chosen_device(const TesseraOptions *options, Device *device, Error *error)
{
    DeviceList list;
    size_t index = 0;
    bool done = list_devices(&list, error) && choose_device(&list, options->device, &index, error) &&
                open_device(list.items + index, device_threads(options), device, error);
    free(list.items);
    return done;
}

Profile chosen_profile(const TesseraOptions *options, const Device *device)
{
    const Profile *wishes[] = {NULL, &CPU_PROFILE, &GPU_PROFILE};
    return choose_profile(&device->facts, wishes[options->profile]);
}

void close_devices(TesseraSession *session)
{
    for (size_t i = 0; i < session->count; ++i)
        close_device(session->devices + i);
    free(session->devices);
    free(session->wish);
    *session = (TesseraSession){0};
}

static bool open_choice(TesseraSession *session, const DeviceList *list, const DeviceChoice *choice, Progress progress,
                        Error *error)
{
    session->devices = ALLOCATE(Device, choice->count, error);
    for (size_t i = 0; session->devices && i < choice->count; ++i) {
        Error cause = {0};
        Device *device = session->devices + session->count;
        if (open_device(list->items + choice->indices[i], session->threads, device, &cause)) {
            ++session->count;
            continue;
        }
        close_device(device);
        if (session->count || i + 1 < choice->count)
            tell_of_leaving(progress, &cause);
        else
            forward_error(error, &cause, (Place){0});
    }
    if (choice->has_spared_gpus)
        give_notice(progress,
                    "Slurm gave this job no GPU, so the node's are left alone; --device gpu takes one anyway");
    return session->count > 0;
}

bool open_devices(TesseraSession *session, const TesseraOptions *options, Progress progress, Error *error)
{
    const char *wish = options->device ? options->device : "";
    if (session->count && strcmp(session->wish, wish) == 0 && session->threads == device_threads(options))
        return true;
    close_devices(session);
    session->threads = device_threads(options);
    session->wish = format_text(error, "%s", wish);
    DeviceList list = {0};
    DeviceChoice choice;
    bool done = session->wish && list_devices(&list, error) && choose_devices(&list, options->device, &choice, error) &&
                open_choice(session, &list, &choice, progress, error);
    free(list.items);
    return done;
}

TesseraStatus tessera_open_session(TesseraSession **session, TesseraError *error)
{
    Error outcome = {0};
    *session = ALLOCATE(TesseraSession, 1, &outcome);
    return publish(&outcome, error);
}

void tessera_close_session(TesseraSession *session)
{
    if (session)
        close_devices(session);
    free(session);
}

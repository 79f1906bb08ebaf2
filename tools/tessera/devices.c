#include "devices.h"

#include "commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cJSON *describe_device(const TesseraDevice *device, size_t index)
{
    cJSON *object = cJSON_CreateObject();
    if (cJSON_AddNumberToObject(object, "index", (double)index) &&
        cJSON_AddStringToObject(object, "name", device->name) &&
        cJSON_AddStringToObject(object, "type", device->type) &&
        cJSON_AddStringToObject(object, "vendor", device->vendor) &&
        cJSON_AddStringToObject(object, "platform", device->platform) &&
        cJSON_AddStringToObject(object, "version", device->version) &&
        cJSON_AddStringToObject(object, "driver", device->driver) &&
        cJSON_AddNumberToObject(object, "compute_units", device->compute_units) &&
        cJSON_AddNumberToObject(object, "memory_bytes", (double)device->memory_bytes) &&
        cJSON_AddBoolToObject(object, "default", device->is_default))
        return object;
    cJSON_Delete(object);
    return NULL;
}

static int print_json(const TesseraDevice *devices, size_t count)
{
    cJSON *list = cJSON_CreateArray();
    bool is_whole = list;
    for (size_t i = 0; is_whole && i < count; ++i)
        is_whole = cJSON_AddItemToArray(list, describe_device(devices + i, i));
    char *text = is_whole ? cJSON_Print(list) : NULL;
    int status = text ? TESSERA_OK : report(TESSERA_NO_MEMORY, &(TesseraError){"out of memory"});
    if (text)
        puts(text);
    cJSON_free(text);
    cJSON_Delete(list);
    return status;
}

int devices_command(int count, char **arguments)
{
    bool wants_json = count == 2 && strcmp(arguments[1], "--json") == 0;
    if (count == 2 && (strcmp(arguments[1], "--help") == 0 || strcmp(arguments[1], "-h") == 0)) {
        puts("Usage: tessera devices [--json]\nLists the OpenCL devices. A * marks the one that `render` takes by "
             "default.");
        return TESSERA_OK;
    }
    if (count > 1 && !wants_json)
        return refuse_usage("devices", "devices takes only --json, not %s", arguments[count - 1]);
    TesseraError error;
    TesseraDevice *devices = NULL;
    size_t device_count = 0;
    int status = report(tessera_list_devices(&devices, &device_count, &error), &error);
    if (status == TESSERA_OK && wants_json)
        status = print_json(devices, device_count);
    for (size_t i = 0; i < device_count && !wants_json; ++i)
        printf("%c %zu  %s\n     %s, %u compute units, %.1f GB; %s, driver %s\n", devices[i].is_default ? '*' : ' ', i,
               devices[i].name, devices[i].type, devices[i].compute_units, (double)devices[i].memory_bytes / 1e9,
               devices[i].platform, devices[i].driver);
    free(devices);
    return status;
}

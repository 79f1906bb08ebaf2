#include "device/source.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    FILE *output;
    bool *is_included;
    Error *error;
} Flattener;

static bool copy_lines(Flattener *flattener, const char *name, const char *text);

const KernelFile *find_kernel_file(const char *name, size_t length)
{
    for (const KernelFile *file = KERNEL_FILES; file < KERNEL_FILES + KERNEL_FILE_COUNT; ++file)
        if (strlen(file->name) == length && memcmp(file->name, name, length) == 0)
            return file;
    return NULL;
}

static bool include_file(Flattener *flattener, const char *name, size_t length)
{
    const KernelFile *file = find_kernel_file(name, length);
    if (!file)
        return FAIL(flattener->error, STATUS_DEVICE, "there is no kernel file %.*s", (int)length, name);
    bool is_first = !flattener->is_included[file - KERNEL_FILES];
    flattener->is_included[file - KERNEL_FILES] = true;
    return !is_first || copy_lines(flattener, file->name, file->text);
}

static bool copy_lines(Flattener *flattener, const char *name, const char *text)
{
    static const char directive[] = "#include \"";
    fprintf(flattener->output, "#line 1 \"%s\"\n", name);
    for (int line = 1; *text; ++line) {
        size_t length = strcspn(text, "\n");
        if (strncmp(text, directive, strlen(directive)) == 0) {
            const char *included = text + strlen(directive);
            if (!include_file(flattener, included, strcspn(included, "\"\n")))
                return false;
            fprintf(flattener->output, "#line %d \"%s\"\n", line + 1, name);
        } else {
            fprintf(flattener->output, "%.*s\n", (int)length, text);
        }
        text += length + (text[length] != '\0');
    }
    return true;
}

char *flatten_source(const char *text, Error *error)
{
    char *flat = NULL;
    size_t size = 0;
    Flattener flattener = {open_memstream(&flat, &size), ALLOCATE(bool, KERNEL_FILE_COUNT, error), error};
    bool done = flattener.output && flattener.is_included && copy_lines(&flattener, "main", text);
    done = flattener.output && fclose(flattener.output) == 0 && done;
    free(flattener.is_included);
    if (done)
        return flat;
    free(flat);
    set_error(error, STATUS_NO_MEMORY, "out of memory while gathering the kernels' source");
    return NULL;
}

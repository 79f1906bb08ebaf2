#include "support/fuzzing.h"

#include "base/file.h"
#include "base/memory.h"
#include "support/mutation.h"

#include <fcntl.h>
#include <ftw.h>
#include <omp.h>
#include <string.h>
#include <unistd.h>

static const char INPUT_NAME[] = "fuzzed";

static char folder[] = "/tmp/tessera-fuzz-XXXXXX", input[sizeof folder + sizeof INPUT_NAME];

void insist(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "This does not hold: %s\n", what);
    abort();
}

void insist_on_verdict(bool done, const Error *error)
{
    if (error->status != STATUS_OK && (done || error->status != STATUS_BAD_INPUT))
        fprintf(stderr, "Status %d: %s\n", error->status, error->message);
    insist(done ? error->status == STATUS_OK : error->status == STATUS_BAD_INPUT && *error->message,
           "a reader succeeds, or says what is wrong with its input");
}

size_t mutate_text(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
    uint64_t state = seed;
    size_t changed = next_below(&state, 2) ? mutate_words((char *)bytes, smaller(size, capacity), capacity, &state) : 0;
    return changed ? changed : LLVMFuzzerMutate(bytes, size, capacity);
}

// The linker sends the library's calls of typed_path here, so every name in an input means a file in the folder.
char *confined_path(const char *beside, const char *path, Error *error) __asm__("__wrap_typed_path");
char *confined_path(const char *beside, const char *path, Error *error)
{
    const char *name = file_name(path);
    bool is_taken = *name == '.' || strcmp(name, INPUT_NAME) == 0; // other libraries must not get to read the input
    return format_text(error, "%s/%s", folder, is_taken ? "absent" : name);
}

static int copy_entry(const char *path, const struct stat *facts, int kind, struct FTW *position)
{
    Error error = {0};
    Bytes file = {0};
    char *copy = format_text(&error, "%s/%s", folder, file_name(path));
    bool done =
        kind != FTW_F || (copy && read_file(path, &file, &error) && write_file(copy, file.bytes, file.size, &error));
    free(file.bytes);
    free(copy);
    return !done;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *position)
{
    return remove(path);
}

static void remove_folder(void) { nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

static int make_folder(void)
{
    const char *files = getenv("TESSERA_FUZZ_FILES");
    insist(mkdtemp(folder) && atexit(remove_folder) == 0, "there is a scratch folder");
    insist(!files || nftw(files, copy_entry, 16, FTW_PHYS) == 0, "TESSERA_FUZZ_FILES can be copied");
    omp_set_num_threads(1);
    snprintf(input, sizeof input, "%s/%s", folder, INPUT_NAME);
    return open(input, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
}

const char *save_input(const uint8_t *bytes, size_t size)
{
    static int descriptor = -1;
    if (descriptor < 0)
        descriptor = make_folder();
    insist(pwrite(descriptor, bytes, size, 0) == (ssize_t)size && ftruncate(descriptor, (off_t)size) == 0,
           "the input can be saved");
    return input;
}

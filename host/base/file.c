#include "base/file.h"

#include "base/file_log.h"
#include "base/memory.h"
#include "base/room.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { READ_STEP = 1 << 28, PIECE_BYTES = 1 << 21, LEAST_PIECES = 4 };

// Too many for a file system to keep among its names, so that a disk or a quota that is already full refuses them.
static const char TRIAL_BYTES[4096];

static size_t read_pieces(int descriptor, char *bytes, size_t size)
{
    size_t total = 0;
#pragma omp taskloop num_tasks(64) shared(total)
    for (size_t at = 0; at < size; at += PIECE_BYTES) {
        ssize_t got = pread(descriptor, bytes + at, smaller(PIECE_BYTES, size - at), (off_t)at);
        __atomic_fetch_add(&total, got > 0 ? (size_t)got : 0, __ATOMIC_RELAXED);
    }
    return total;
}

// Most of the time goes to the first touch of each page, which cores can share. Gives up, without an error, if the file
// is gzip or changes meanwhile.
static bool read_in_pieces(int descriptor, size_t size, Bytes *contents)
{
    char start[2] = "", *bytes = NULL;
    if (size < LEAST_PIECES * (size_t)PIECE_BYTES || pread(descriptor, start, 2, 0) != 2 ||
        memcmp(start, "\x1f\x8b", 2) == 0 || !(bytes = allocate(size + 1, 1, &(Error){0})))
        return false;
    size_t total = 0;
    if (omp_in_parallel()) {
        total = read_pieces(descriptor, bytes, size);
    } else {
#pragma omp parallel
#pragma omp single
        total = read_pieces(descriptor, bytes, size);
    }
    if (total == size)
        *contents = (Bytes){bytes, size};
    else
        free(bytes);
    return total == size;
}

static bool read_stream(gzFile stream, size_t expected, Bytes *contents, Error *error)
{
    ARRAY(char) text = {0};
    int got = 1, code = Z_OK;
    while (got > 0 && code == Z_OK && RESERVE(text, larger(expected, text.count) + 2, error)) {
        got = gzread(stream, text.items + text.count, (unsigned)smaller(text.capacity - text.count - 1, READ_STEP));
        text.count += got > 0 ? (size_t)got : 0;
        gzerror(stream, &code); // now, because the next read may clear it
    }
    if (code == Z_MEM_ERROR)
        refuse_block(0, error);
    else if (code != Z_OK)
        set_error(error, STATUS_BAD_INPUT, "%s",
                  code == Z_ERRNO ? strerror(errno) : "its gzip data is damaged or cut off");
    if (!text.items || got > 0 || code != Z_OK) {
        free(text.items);
        return false;
    }
    text.items[text.count] = '\0';
    *contents = (Bytes){text.items, text.count};
    return true;
}

static bool fail_to_open(const char *path, Error *error)
{
    int cause = errno;
    return FAIL(error, STATUS_BAD_INPUT, "cannot open %s: %s%s", path, strerror(cause),
                cause == ENOENT ? explain_characters(path, strlen(path)) : "");
}

bool read_file(const char *path, Bytes *contents, Error *error)
{
    bool is_piped = strcmp(path, "-") == 0;
    if (!is_piped)
        note_file(path);
    int descriptor = is_piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_to_open(path, error);
    struct stat facts = {0};
    fstat(descriptor, &facts);
    Error cause = {0};
    gzFile stream = NULL;
    size_t size = S_ISREG(facts.st_mode) ? (size_t)facts.st_size : 0;
    bool done = !is_piped && read_in_pieces(descriptor, size, contents);
    if (!is_piped && (S_ISCHR(facts.st_mode) || S_ISBLK(facts.st_mode)))
        set_error(&cause, STATUS_BAD_INPUT, "it is a device, not a file");
    else if (!done)
        done = (stream = gzdopen(descriptor, "rb")) ? read_stream(stream, size, contents, &cause)
                                                    : refuse_block(0, &cause);
    if (stream)
        gzclose(stream);
    else
        close(descriptor);
    if (done && (is_piped || !S_ISREG(facts.st_mode)))
        note_text(contents->bytes, contents->size);
    return done || FAIL(error, cause.status, "cannot read %s: %s", path, cause.message);
}

static bool write_all(int descriptor, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t wrote = write(descriptor, bytes + done, size - done);
        if (wrote < 0 && errno != EINTR)
            return false;
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return true;
}

static bool fail_to_write(const char *path, Error *error)
{
    return FAIL(error, STATUS_OUTPUT, "cannot write %s: %s", path, strerror(errno));
}

// A pipe or a terminal cannot be replaced, only written to.
static bool write_in_place(const char *path, const void *bytes, size_t size, Error *error)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    bool done = (descriptor >= 0 && write_all(descriptor, bytes, size)) || fail_to_write(path, error);
    if (descriptor >= 0)
        close(descriptor);
    return done;
}

// Bytes or a draft. With neither, writing only checks that it could.
typedef struct {
    const void *bytes;
    size_t size;
    FILE *draft;
} Contents;

static char *temporary_name(const char *target, const char *path, Error *error)
{
    unsigned long long unique = 0; // a process id would repeat among the nodes that share a disk
    if (getentropy(&unique, sizeof unique) == 0)
        return format_text(error, "%.*s.tessera-%016llx", (int)(file_name(target) - target), target, unique);
    fail_to_write(path, error);
    return NULL;
}

static bool link_draft(FILE *draft, const char *name)
{
    char handle[32];
    snprintf(handle, sizeof handle, "/proc/self/fd/%d", fileno(draft));
    return linkat(AT_FDCWD, handle, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

static bool fill_file(int descriptor, Contents contents)
{
    if (!contents.draft)
        return write_all(descriptor, contents.bytes, contents.size);
    off_t offset = 0;
    for (ssize_t sent = 1; sent != 0;)
        if ((sent = sendfile(descriptor, fileno(contents.draft), &offset, READ_STEP)) < 0 && errno != EINTR)
            return false;
    return true;
}

// Writes a file beside `target`, and renames it to that. A draft is copied only where it cannot be given a name.
static bool write_beside(const char *target, const char *path, Contents contents, Error *error)
{
    char *temporary = temporary_name(target, path, error);
    if (!temporary)
        return false;
    bool is_trial = !contents.bytes && !contents.draft,
         is_linked = contents.draft && link_draft(contents.draft, temporary);
    int descriptor =
        is_linked ? dup(fileno(contents.draft)) : open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool done = descriptor >= 0;
    if (done) {
        struct stat earlier;
        if (stat(target, &earlier) == 0)
            fchmod(descriptor, earlier.st_mode & 0777);
        done = is_trial ? write_all(descriptor, TRIAL_BYTES, sizeof TRIAL_BYTES)
                        : (is_linked || fill_file(descriptor, contents)) && fsync(descriptor) == 0;
        done = close(descriptor) == 0 && done;
        done = done && (is_trial || rename(temporary, target) == 0);
    }
    if (!done)
        fail_to_write(path, error);
    if ((descriptor >= 0 || is_linked) && (!done || is_trial))
        unlink(temporary);
    free(temporary);
    return done;
}

// The file that would be replaced: a link's target, so that the link stays. Release it with free.
static char *find_target(const char *path, Error *error)
{
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (exists && !S_ISREG(facts.st_mode)) {
        set_error(error, STATUS_OUTPUT, "cannot write %s: it is %s", path,
                  S_ISDIR(facts.st_mode) ? "a folder" : "not a plain file");
        return NULL;
    }
    char *target = NULL;
    if (exists ? access(path, W_OK) == 0 : errno == ENOENT && *path)
        target = exists ? realpath(path, NULL) : strdup(path);
    if (!target)
        fail_to_write(path, error);
    return target;
}

static bool replace_file(const char *path, Contents contents, Error *error)
{
    char *target = find_target(path, error);
    bool done = target && write_beside(target, path, contents, error);
    free(target);
    return done;
}

static bool write_or_check(const char *path, const void *bytes, size_t size, Error *error)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || S_ISREG(facts.st_mode) || S_ISDIR(facts.st_mode))
        return replace_file(path, (Contents){bytes, size, NULL}, error);
    return bytes ? write_in_place(path, bytes, size, error) : access(path, W_OK) == 0 || fail_to_write(path, error);
}

bool write_file(const char *path, const void *bytes, size_t size, Error *error)
{
    return write_or_check(path, bytes, size, error);
}

bool check_writable(const char *path, Error *error) { return write_or_check(path, NULL, 0, error); }

// Some file systems, NFS among them, cannot make a file without a name, but can take its name away.
static int open_nameless(const char *target, const char *path, Error *error)
{
    char *folder = path_beside(target, ".", error), *temporary = temporary_name(target, path, error);
    int descriptor = folder ? open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, 0666) : -1;
    if (descriptor < 0 && temporary && (descriptor = open(temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) >= 0)
        unlink(temporary);
    if (descriptor < 0)
        fail_to_write(path, error);
    free(folder);
    free(temporary);
    return descriptor;
}

bool open_draft(const char *path, Draft *draft, Error *error)
{
    *draft = (Draft){.path = format_text(error, "%s", path)};
    char *target = draft->path ? find_target(path, error) : NULL;
    int descriptor = target ? open_nameless(target, path, error) : -1;
    free(target);
    if (descriptor >= 0 && !(draft->stream = fdopen(descriptor, "wb"))) {
        fail_to_write(path, error);
        close(descriptor);
    }
    return draft->stream != NULL;
}

// The wait for the disk comes before it has any name, so that a kill seldom leaves a stray file.
bool keep_draft(const Draft *draft, Error *error)
{
    return fflush(draft->stream) == 0 && fsync(fileno(draft->stream)) == 0
               ? replace_file(draft->path, (Contents){.draft = draft->stream}, error)
               : fail_to_write(draft->path, error);
}

void close_draft(Draft *draft)
{
    if (draft->stream)
        fclose(draft->stream);
    free(draft->path);
    *draft = (Draft){0};
}

bool measure_file(const char *path, uint64_t *size, Error *error)
{
    note_file(path);
    struct stat facts;
    if (stat(path, &facts) != 0 || access(path, R_OK) != 0)
        return fail_to_open(path, error);
    *size = (uint64_t)facts.st_size;
    return S_ISREG(facts.st_mode) || FAIL(error, STATUS_BAD_INPUT, "cannot read %s: it is not a plain file", path);
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

bool make_folders(const char *path)
{
    char *partial = strdup(path);
    for (char *slash = partial; slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(partial, 0777);
        *slash = '/';
    }
    free(partial);
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool has_extension(const char *path, const char *extension)
{
    size_t length = strlen(path), tail = strlen(extension);
    bool is_same = length >= tail;
    for (size_t k = 0; is_same && k < tail; ++k)
        is_same = lower_case(path[length - tail + k]) == lower_case(extension[k]);
    return is_same;
}

char *path_beside(const char *beside, const char *path, Error *error)
{
    int folder = path[0] == '/' ? 0 : (int)(file_name(beside) - beside);
    // Only the command line may name standard input.
    return format_text(error, "%.*s%s%s", folder, beside, folder == 0 && strcmp(path, "-") == 0 ? "./" : "", path);
}

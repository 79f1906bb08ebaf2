// Hands assimp the files that it asks for, found and unpacked as all others are.
#include "formats/assimp/converter.h"
#include "formats/assimp/wavefront.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <string.h>

enum { STL_HEADER = 84, STL_FACET = 50 };

typedef struct {
    Model *model;
    const ModelReading *reading;
    const char *name; // by which assimp knows the model's own file
    Bytes own;
    const char *lost; // the first other file that it asked for in vain, unless it has found one since
    Pool pool;
} Library;

typedef struct {
    struct aiFile file; // first, so that its address is this one's
    Bytes contents;
    size_t position;
} Stream;

static size_t read_stream(struct aiFile *file, char *to, size_t size, size_t count)
{
    Stream *stream = (Stream *)file;
    count = size ? smaller(count, (stream->contents.size - stream->position) / size) : 0;
    memcpy(to, stream->contents.bytes + stream->position, size * count);
    stream->position += size * count;
    return count;
}

static size_t stream_position(struct aiFile *file) { return ((Stream *)file)->position; }

static size_t stream_size(struct aiFile *file) { return ((Stream *)file)->contents.size; }

static enum aiReturn seek_stream(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    Stream *stream = (Stream *)file;
    size_t position = offset + (origin == aiOrigin_SET   ? 0
                                : origin == aiOrigin_CUR ? stream->position
                                                         : stream->contents.size);
    if (position > stream->contents.size)
        return aiReturn_FAILURE;
    stream->position = position;
    return aiReturn_SUCCESS;
}

static const char *find_ending(Model *model, const char *name, Error *error)
{
    static const char *const folders[] = {"textures/", "../textures/"};
    const char *path = find_beside_model(model, name, error), *rest = name;
    for (const char *slash = NULL; !path && (slash = strpbrk(rest, "/\\"));)
        path = *(rest = slash + 1) ? find_beside_model(model, rest, error) : NULL;
    for (size_t i = 0; !path && *rest && i < COUNT_OF(folders); ++i) {
        char *guess = format_text(error, "%s%s", folders[i], rest);
        path = guess ? find_beside_model(model, guess, error) : NULL;
        free(guess);
    }
    return path;
}

const char *find_lost_file(Model *model, const char *name, Error *error)
{
    const char *path = find_ending(model, name, error);
    char *plain = path ? NULL : pool_text(&model->pool, name, strlen(name), error);
    if (plain && undo_percents(plain) < strlen(name))
        path = find_ending(model, plain, error);
    uint64_t size = 0;
    return path && measure_file(path, &size, &(Error){0}) ? path : NULL;
}

// assimp would skip a first line that has a byte order mark, and a last one that has no end.
static Bytes tidy_text(Library *library, Bytes text)
{
    size_t mark = skip_text_mark(library->model, text.bytes, text.size, library->reading->error);
    text.bytes[text.size] = '\n';
    return (Bytes){text.bytes + mark, text.size - mark + 1};
}

static Bytes tidy_wavefront(Library *library, Bytes text)
{
    Bytes respelt = respell_wavefront(tidy_text(library, text), library->reading->error);
    return pool_adopt(&library->pool, respelt.bytes, library->reading->error) ? respelt : (Bytes){0};
}

static Bytes read_other_file(Library *library, const char *name)
{
    Error *error = library->reading->error;
    const char *path = find_lost_file(library->model, name, error);
    library->lost = path ? NULL : library->lost ? library->lost : pool_text(&library->pool, name, strlen(name), error);
    Bytes file = {0};
    if (!path || !read_file(path, &file, error) || !pool_adopt(&library->pool, file.bytes, error))
        return (Bytes){0};
    return has_model_extension(library->name, ".obj") ? tidy_wavefront(library, file) : file;
}

static struct aiFile *open_stream(struct aiFileIO *system, const char *name, const char *mode)
{
    Library *library = (Library *)system->UserData;
    Bytes contents = mode[0] != 'r'                     ? (Bytes){0}
                     : strcmp(name, library->name) == 0 ? library->own
                                                        : read_other_file(library, name);
    Stream *stream = contents.bytes ? ALLOCATE(Stream, 1, library->reading->error) : NULL;
    if (!stream)
        return NULL;
    stream->file = (struct aiFile){
        .ReadProc = read_stream, .TellProc = stream_position, .FileSizeProc = stream_size, .SeekProc = seek_stream};
    stream->contents = contents;
    return &stream->file;
}

static void close_stream(struct aiFileIO *system, struct aiFile *file)
{
    (void)system;
    free(file);
}

// assimp reads what there is of a text STL, and takes a binary one of the wrong size for text if it starts as such.
static void check_stl(Library *library)
{
    Bytes *file = &library->own;
    Error *error = library->reading->error;
    size_t facets = 0;
    for (size_t k = STL_HEADER; file->size >= STL_HEADER && k-- > STL_HEADER - 4;)
        facets = facets << 8 | (unsigned char)file->bytes[k];
    size_t size = STL_HEADER + STL_FACET * facets;
    if (file->size >= size && (facets || file->size == size)) {
        file->size = size;
    } else if (memchr(file->bytes, '\0', file->size) && strncmp(file->bytes, "\xff\xfe", 2) != 0) {
        refuse_model(library->model, error,
                     "it is cut off or damaged: its %zu triangles need %zu bytes, and it has %zu", facets, size,
                     file->size);
    } else {
        *file = tidy_text(library, *file);
        for (size_t i = 0; i < file->size; ++i) // some programs write the keywords in capitals
            file->bytes[i] =
                (char)(file->bytes[i] >= 'A' && file->bytes[i] <= 'Z' ? file->bytes[i] - 'A' + 'a' : file->bytes[i]);
        if (!memmem(file->bytes, file->size, "endsolid", 8))
            refuse_model(library->model, error, "it is cut off before \"endsolid\"");
    }
}

static bool read_own_file(Library *library)
{
    Model *model = library->model;
    Error *error = library->reading->error;
    const char *name = file_name(model->path);
    size_t length = strlen(name) - (has_extension(name, ".gz") ? 3 : 0);
    char *known = format_text(error, "%.*s%s", (int)length, name, memchr(name, '.', length) ? "" : ".obj");
    library->name = pool_adopt(&library->pool, known, error);
    if (!library->name || !read_file(model->path, &library->own, error) ||
        !pool_adopt(&library->pool, library->own.bytes, error))
        return false;
    if (library->own.size == 0)
        return refuse_model(model, error, "it is empty");
    if (has_extension(library->name, ".stl"))
        check_stl(library);
    else if (has_extension(library->name, ".obj"))
        library->own = tidy_wavefront(library, library->own);
    else if (strncmp(library->own.bytes, "\xef\xbb\xbf", 3) == 0)
        library->own = tidy_text(library, library->own);
    return error->status == STATUS_OK;
}

const struct aiScene *import_file(Model *model, const ModelReading *reading)
{
    Library library = {.model = model, .reading = reading};
    struct aiFileIO system = {open_stream, close_stream, (char *)&library};
    const struct aiScene *scene = NULL;
    if (read_own_file(&library)) {
        // assimp keeps its last message in one place.
#pragma omp critical(assimp)
        if (!(scene = aiImportFileEx(library.name, 0, &system)))
            refuse_model(model, reading->error, "%s", aiGetErrorString());
    }
    if (scene && library.lost && reading->wants_materials)
        warn_of_model(model, reading, "there is no file \"%s\", so its materials are left out", library.lost);
    pool_free(&library.pool);
    return scene;
}

// Files within files. A few that each include the next twice would be endless work, so such repeats have limits.
#include "formats/pbrt/parser.h"

enum { MAX_INCLUDE_DEPTH = 100, MAX_REPEATS = 1 << 20, MAX_REPEATED_BYTES = 1 << 30, MOST_KEPT_BYTES = 1 << 16 };

// Its position, from 1, or 0 on failure.
static uint32_t mention_file(Parser *parser, const char *name)
{
    Inclusions *all = &parser->inclusions;
    uint32_t number = table_find(&all->names, name, strlen(name));
    if (!number && APPEND(all->files, (IncludedFile){.path = resolve_path(parser, name)}, parser->error))
        table_put(&all->names, name, strlen(name), number = (uint32_t)all->files.count, parser->error);
    return parser_failed(parser) ? 0 : number;
}

static bool fetch_text(Parser *parser, IncludedFile *file, Bytes *text)
{
    Inclusions *all = &parser->inclusions;
    if (file->is_open)
        return FAIL_AT(parser->error, parser->place, "%s includes itself", file->path);
    if (all->depth == MAX_INCLUDE_DEPTH)
        return FAIL_AT(parser->error, parser->place, "files are nested more than %d deep", MAX_INCLUDE_DEPTH);
    *text = file->text;
    Error cause;
    cause.status = STATUS_OK;
    if (!text->bytes && !read_file(file->path, text, &cause)) {
        forward_error(parser->error, &cause, parser->place);
        return false;
    }
    if (file->was_read && text->size <= MOST_KEPT_BYTES)
        file->text = *text;
    all->repeats += all->is_repeating;
    all->repeated_bytes += all->is_repeating ? text->size : 0;
    return (all->repeats <= MAX_REPEATS && all->repeated_bytes <= MAX_REPEATED_BYTES) ||
           FAIL_AT(parser->error, parser->place,
                   "files that are read again and again have included %s and others more than %d times, or for more "
                   "than %d MB, which are the limits: use ObjectInstance for copies",
                   file->path, MAX_REPEATS, MAX_REPEATED_BYTES >> 20);
}

void include_file(Parser *parser, const char *name)
{
    Inclusions *all = &parser->inclusions;
    uint32_t number = parser_failed(parser) ? 0 : mention_file(parser, name);
    if (!number)
        return;
    IncludedFile *file = all->files.items + number - 1;
    Bytes text = {0};
    if (fetch_text(parser, file, &text)) {
        bool was_repeating = all->is_repeating;
        all->is_repeating |= file->was_read;
        file->is_open = file->was_read = true;
        ++all->depth;
        read_directives(parser, file->path, text);
        --all->depth;
        file = all->files.items + number - 1;
        file->is_open = false;
        all->is_repeating = was_repeating;
    }
    if (text.bytes != file->text.bytes)
        free(text.bytes);
}

void free_inclusions(Inclusions *inclusions)
{
    for (size_t i = 0; i < inclusions->files.count; ++i)
        free(inclusions->files.items[i].text.bytes);
    free(inclusions->files.items);
    table_free(&inclusions->names);
}

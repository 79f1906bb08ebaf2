#include "shading/compiler.h"

#include <stdio.h>
#include <string.h>

enum { BLOCK_BYTES = SHARES_BLOCKS ? 1 << 16 : 0, SHOWN_BEFORE = 100, SHOWN_AFTER = 60 };

static bool attempt(Compiler *compiler, void (*work)(Compiler *, void *), void *context)
{
    if (setjmp(compiler->way_out))
        return false;
    work(compiler, context);
    return true;
}

bool run_compiler(void (*work)(Compiler *, void *), void *context, Pool *memory, Error *error)
{
    Compiler compiler = {.memory = memory, .error = error};
    bool done = attempt(&compiler, work, context);
    table_free(&compiler.name_positions);
    return done;
}

void give_up(Compiler *compiler) { longjmp(compiler->way_out, 1); }

static bool continues_character(char c) { return ((unsigned char)c & 0xc0) == 0x80; }

void refuse(Compiler *compiler, const Lexeme *at, const char *format, ...)
{
    char message[MESSAGE_SIZE - 512], indent[SHOWN_BEFORE + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    const char *first = at->start;
    while (first > at->file->text && !strchr("\r\n", first[-1]) && at->start - first < SHOWN_BEFORE)
        --first;
    size_t width = 0;
    for (const char *c = first; c < at->start; ++c)
        if (!continues_character(*c))
            indent[width++] = *c == '\t' ? '\t' : ' ';
    int shown = (int)(at->start - first) + (int)smaller(strcspn(at->start, "\r\n"), SHOWN_AFTER);
    // The first line goes above the quotation, and any others below it.
    int headline = (int)strcspn(message, "\n");
    set_error_at(compiler->error, place_of(at), "%.*s\n%.*s\n%.*s^%s", headline, message, shown, first, (int)width,
                 indent, message + headline);
    give_up(compiler);
}

void *take_memory(Compiler *compiler, size_t count, size_t size)
{
    size_t bytes = round_up(larger(count * size, 1), SHARES_BLOCKS ? _Alignof(max_align_t) : 1);
    if (bytes > compiler->free_size) {
        compiler->free_size = larger(bytes, BLOCK_BYTES);
        compiler->free_bytes =
            pool_adopt(compiler->memory, ALLOCATE(char, compiler->free_size, compiler->error), compiler->error);
        if (!compiler->free_bytes)
            give_up(compiler);
    }
    compiler->free_size -= bytes;
    compiler->free_bytes += bytes;
    return compiler->free_bytes - bytes;
}

void make_room(Compiler *compiler, void *items, uint32_t count, uint32_t *capacity, size_t size)
{
    if (count < *capacity)
        return;
    *capacity = 2 * count + 2;
    void *old = NULL, *block = take_memory(compiler, *capacity, size);
    memcpy(&old, items, sizeof old);
    if (count)
        memcpy(block, old, count * size);
    memcpy(items, &block, sizeof block);
}

const char *compose_text(Compiler *compiler, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = NEW(compiler, char, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

Name *intern(Compiler *compiler, const char *text, size_t length)
{
    uint32_t position = table_find(&compiler->name_positions, text, length);
    if (position)
        return compiler->names.items[position - 1];
    Name *name = NEW(compiler, Name, 1);
    name->text = memcpy(NEW(compiler, char, length + 1), text, length);
    PUSH(compiler, compiler->names, name);
    if (!table_put(&compiler->name_positions, text, length, compiler->names.count, compiler->error))
        give_up(compiler);
    return name;
}

Name *name_of(Compiler *compiler, const char *text) { return intern(compiler, text, strlen(text)); }

bool lexeme_is(const Lexeme *lexeme, const char *text)
{
    return (lexeme->kind == LEX_WORD || lexeme->kind == LEX_SYMBOL) && lexeme->name->text[0] == text[0] &&
           strcmp(lexeme->name->text, text) == 0;
}

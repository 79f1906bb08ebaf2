// Follows a shader's directives: included files, conditions and macros.
#include "shading/macros.h"

#include "base/file.h"
#include "base/spelling.h"
#include "base/text.h"
#include "device/source.h"

#include <string.h>

enum { MAX_INCLUDE_DEPTH = 64, MAX_FILE_BYTES = 1 << 22 };

typedef struct {
    const Lexeme *directive;
    bool is_active, is_settled; // the second once a branch was taken, or none can be
    bool had_else;
} Branch;

typedef struct {
    Expander expander;
    Compiler *compiler;
    const SourceFile *main;
    Lexemes output;
    LIST(Branch) branches;
    uint32_t outer_branches; // those that were open when this file began
    LIST(const SourceFile *) only_once;
    int depth;
} Preprocessor;

static Lexeme run_file(Preprocessor *state, const SourceFile *file);

const SourceFile *read_source(Compiler *compiler, const char *path, Error *cause)
{
    Bytes text;
    if (!read_file(path, &text, cause))
        return NULL;
    if (!pool_adopt(compiler->memory, text.bytes, compiler->error))
        give_up(compiler);
    SourceFile *file = NEW(compiler, SourceFile, 1);
    *file = (SourceFile){compose_text(compiler, "%s", path), start_of_text(text, path, compiler->error), false};
    if (strlen(text.bytes) != text.size)
        set_error_at(compiler->error, (Place){path, 1}, "this is not a shader: it holds binary data");
    else if (text.size > MAX_FILE_BYTES)
        set_error_at(compiler->error, (Place){path, 1}, "a shader's file may have at most %d bytes", MAX_FILE_BYTES);
    if (compiler->error->status != STATUS_OK)
        give_up(compiler);
    return file;
}

const SourceFile *library_source(Compiler *compiler, const char *name)
{
    const KernelFile *found = find_kernel_file(name, strlen(name));
    if (!found) {
        set_error(compiler->error, STATUS_DEVICE, "there is no kernel file %s", name);
        give_up(compiler);
    }
    SourceFile *file = NEW(compiler, SourceFile, 1);
    *file = (SourceFile){found->name, found->text, true};
    return file;
}

static const char *included_name(Preprocessor *state, const Lexeme *directive, Span line)
{
    if (line.first < line.end && line.first->kind == LEX_STRING)
        return line.first->name->text;
    int length = line.first < line.end && lexeme_is(line.first, "<") ? (int)strcspn(line.first->start, ">\r\n") : 0;
    if (!length || line.first->start[length] != '>')
        refuse(state->compiler, directive, "#include needs a file's name, in quotes");
    return compose_text(state->compiler, "%.*s", length - 1, line.first->start + 1);
}

static _Noreturn void pass_on(Compiler *compiler, const Lexeme *at, const Error *cause)
{
    if (cause->status == STATUS_BAD_INPUT)
        refuse(compiler, at, "%s", cause->message);
    forward_error(compiler->error, cause, place_of(at));
    give_up(compiler);
}

// Beside the file that includes it, else beside the shader. NULL for a header of Houdini's that is built in here.
static const SourceFile *find_included(Preprocessor *state, const Lexeme *at, const char *name)
{
    Compiler *compiler = state->compiler;
    const char *paths[] = {at->file->path, state->main->path};
    Error cause = {0};
    for (size_t k = 0; k < COUNT_OF(paths); ++k)
        if (!(paths[k] = pool_adopt(compiler->memory, typed_path(paths[k], name, &cause), &cause)))
            pass_on(compiler, at, &cause);
    const char *path = paths[!file_exists(paths[0]) && file_exists(paths[1])];
    if (!file_exists(path) && (!strcmp(name, "math.h") || !strcmp(name, "shading.h") || !strcmp(name, "pbr.h")))
        return NULL;
    const SourceFile *file = read_source(compiler, path, &cause);
    if (!file)
        pass_on(compiler, at, &cause);
    count_work(&state->expander, at, strlen(file->text) / 16);
    return file;
}

static void include(Preprocessor *state, const Lexeme *directive, Span line)
{
    const char *name = included_name(state, directive, line);
    const SourceFile *file =
        directive->file->is_library ? library_source(state->compiler, name) : find_included(state, line.first, name);
    FOR_EACH (const SourceFile *, seen, state->only_once)
        if (file && strcmp((*seen)->text, file->text) == 0)
            return;
    if (state->depth > MAX_INCLUDE_DEPTH)
        refuse(state->compiler, line.first, "%s includes itself, or files are nested more than %d deep", name,
               MAX_INCLUDE_DEPTH);
    if (file)
        run_file(state, file);
}

static Name *macro_name(Preprocessor *state, const Lexeme *before, Span line)
{
    if (line.first >= line.end || line.first->kind != LEX_WORD)
        refuse(state->compiler, before, "%s needs the name of a macro", before->name->text);
    return line.first->name;
}

static bool test(Preprocessor *state, const Lexeme *directive, Span line)
{
    if (lexeme_is(directive, "ifdef") || lexeme_is(directive, "ifndef"))
        return (macro_name(state, directive, line)->macro != NULL) == lexeme_is(directive, "ifdef");
    Lexemes answered = {0}, expanded = {0};
    for (const Lexeme *next = line.first; next < line.end; ++next) {
        Lexeme lexeme = *next;
        if (lexeme_is(next, "defined")) {
            size_t brackets = next + 3 < line.end && lexeme_is(next + 1, "(") && lexeme_is(next + 3, ")");
            lexeme.kind = LEX_INT;
            lexeme.number = macro_name(state, next, (Span){next + 1 + brackets, line.end})->macro != NULL;
            next += 1 + 2 * brackets;
        }
        PUSH(state->compiler, answered, lexeme);
    }
    expand_macros(&state->expander, (Span){answered.items, list_end(answered)}, &expanded);
    Lexeme end = line.end[-1];
    end.kind = LEX_END;
    PUSH(state->compiler, expanded, end);
    return condition_holds(state->compiler, expanded.items);
}

static bool is_active(const Preprocessor *state)
{
    return state->branches.count == 0 || state->branches.items[state->branches.count - 1].is_active;
}

// Returns whether it is one of the directives that make branches.
static bool branch(Preprocessor *state, const Lexeme *directive, Span line)
{
    if (lexeme_is(directive, "if") || lexeme_is(directive, "ifdef") || lexeme_is(directive, "ifndef")) {
        bool is_taken = is_active(state) && test(state, directive, line);
        PUSH(state->compiler, state->branches, (Branch){directive, is_taken, is_taken || !is_active(state), false});
        return true;
    }
    if (!lexeme_is(directive, "elif") && !lexeme_is(directive, "else") && !lexeme_is(directive, "endif"))
        return false;
    if (state->branches.count == state->outer_branches)
        refuse(state->compiler, directive, "this #%s has no #if", directive->name->text);
    Branch *open = state->branches.items + state->branches.count - 1;
    if (lexeme_is(directive, "endif")) {
        --state->branches.count;
        return true;
    }
    if (open->had_else)
        refuse(state->compiler, directive, "this #%s follows an #else", directive->name->text);
    open->had_else = lexeme_is(directive, "else");
    open->is_active = !open->is_settled && (open->had_else || test(state, directive, line));
    open->is_settled |= open->is_active;
    return true;
}

static void follow(Preprocessor *state, const Lexeme *directive, Span line)
{
    static const char *const known[] = {"include", "define", "undef", "if",    "ifdef", "ifndef",
                                        "elif",    "else",   "endif", "error", "pragma"};
    if (branch(state, directive, line) || !is_active(state))
        return;
    if (lexeme_is(directive, "include")) {
        include(state, directive, line);
    } else if (lexeme_is(directive, "define") || lexeme_is(directive, "undef")) {
        macro_name(state, directive, line)->macro = NULL;
        if (lexeme_is(directive, "define"))
            define_macro(state->compiler, line);
    } else if (lexeme_is(directive, "error")) {
        refuse(state->compiler, directive, "#%.*s", (int)strcspn(directive->start, "\r\n"), directive->start);
    } else if (!lexeme_is(directive, "pragma")) {
        Guess guess = start_guess(directive->name->text);
        for (size_t i = 0; i < COUNT_OF(known); ++i)
            consider_name(&guess, known[i]);
        refuse(state->compiler, directive, "there is no directive #%.60s%s%s%s", directive->name->text, HINT(guess));
    } else if (line.first < line.end && lexeme_is(line.first, "once")) {
        PUSH(state->compiler, state->only_once, directive->file);
    }
}

static bool starts_directive(const Lexeme *lexeme) { return lexeme->starts_line && lexeme_is(lexeme, "#"); }

// Returns the file's end.
static Lexeme run_file(Preprocessor *state, const SourceFile *file)
{
    Lexemes lexemes = scan_file(state->compiler, file);
    count_work(&state->expander, lexemes.items, lexemes.count);
    uint32_t outer = state->outer_branches;
    state->outer_branches = state->branches.count;
    ++state->depth;
    const Lexeme *next = lexemes.items;
    while (next->kind != LEX_END) {
        const Lexeme *first = next++;
        while (starts_directive(first) ? !next->starts_line : next->kind != LEX_END && !starts_directive(next))
            ++next;
        if (starts_directive(first) && first + 1 < next)
            follow(state, first + 1, (Span){first + 2, next});
        else if (!starts_directive(first) && is_active(state))
            expand_macros(&state->expander, (Span){first, next}, &state->output);
    }
    if (state->branches.count > state->outer_branches)
        refuse(state->compiler, state->branches.items[state->branches.count - 1].directive, "this has no #endif");
    --state->depth;
    state->outer_branches = outer;
    return *next;
}

Lexemes preprocess(Compiler *compiler, const char *preface, const SourceFile *file)
{
    Preprocessor state = {.expander.compiler = compiler, .compiler = compiler, .main = file};
    SourceFile *before = NEW(compiler, SourceFile, 1);
    *before = (SourceFile){file->path, preface, file->is_library};
    run_file(&state, before);
    Lexeme end = run_file(&state, file);
    if (state.output.count) { // a message about the end shows the last line that holds anything
        end = state.output.items[state.output.count - 1];
        end.kind = LEX_END;
    }
    PUSH(compiler, state.output, end);
    FOR_EACH (Name *, name, compiler->names)
        (*name)->macro = NULL;
    return state.output;
}

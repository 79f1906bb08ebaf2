#include "shading/macros.h"

#include <string.h>

enum { MAX_WORK = 1 << 21, MAX_NESTING = 200, MAX_MACRO_PARAMETERS = 127 };

typedef struct Macro {
    LIST(Name *) parameters;
    Span body;
    bool takes_arguments, is_variadic, is_expanding;
} Macro;

typedef LIST(Span) Spans;

void count_work(Expander *expander, const Lexeme *at, size_t lexemes)
{
    expander->work += lexemes;
    if (expander->work > MAX_WORK)
        refuse(expander->compiler, at, "with its macros and included files the shader has more than %d words and signs",
               MAX_WORK);
}

void define_macro(Compiler *compiler, Span line)
{
    Macro *macro = NEW(compiler, Macro, 1);
    const Lexeme *next = line.first + 1;
    macro->takes_arguments = next < line.end && lexeme_is(next, "(") && !next->follows_space;
    bool is_closed = !macro->takes_arguments || (next + 1 < line.end && lexeme_is(next + 1, ")"));
    next += macro->takes_arguments ? 1 + is_closed : 0;
    for (; !is_closed; next += 2) {
        macro->is_variadic = next < line.end && lexeme_is(next, "...");
        is_closed = next + 1 < line.end && lexeme_is(next + 1, ")");
        bool goes_on = next + 1 < line.end && lexeme_is(next + 1, ",") && !macro->is_variadic;
        if (!(is_closed || goes_on) || (next->kind != LEX_WORD && !macro->is_variadic) ||
            macro->parameters.count == MAX_MACRO_PARAMETERS)
            refuse(compiler, next - 1, "expected the macro's parameters, as in (a, b)");
        PUSH(compiler, macro->parameters, macro->is_variadic ? name_of(compiler, "__VA_ARGS__") : next->name);
    }
    macro->body = (Span){next, line.end};
    line.first->name->macro = macro;
}

// `open` is the bracket. Returns what follows the closing one.
static const Lexeme *gather_arguments(Expander *expander, const Lexeme *call, const Lexeme *open, const Lexeme *end,
                                      Spans *arguments)
{
    const Macro *macro = call->name->macro;
    const Lexeme *start = open + 1;
    int depth = 0, braces = 0;
    for (const Lexeme *next = open; next < end; ++next) {
        depth += lexeme_is(next, "(") - lexeme_is(next, ")");
        braces += lexeme_is(next, "{") - lexeme_is(next, "}"); // so that {1, 0, 0} is one argument
        bool is_last = macro->is_variadic && arguments->count + 1 == macro->parameters.count;
        if (depth > 1 || (depth == 1 && (braces > 0 || is_last || !lexeme_is(next, ","))))
            continue;
        if (start < next || macro->parameters.count)
            PUSH(expander->compiler, *arguments, (Span){start, next});
        start = next + 1;
        if (depth == 1)
            continue;
        if (macro->is_variadic && arguments->count + 1 == macro->parameters.count)
            PUSH(expander->compiler, *arguments, (Span){next, next});
        if (arguments->count != macro->parameters.count)
            refuse(expander->compiler, call, "the macro %s takes %u arguments, not %u", call->name->text,
                   macro->parameters.count, arguments->count);
        count_work(expander, call, (size_t)(next - open));
        return next + 1;
    }
    refuse(expander->compiler, call, "the arguments of the macro %s have no closing )", call->name->text);
}

static const Span *argument_for(const Macro *macro, const Spans *arguments, const Lexeme *lexeme)
{
    for (uint32_t k = 0; k < arguments->count && lexeme < macro->body.end && lexeme->kind == LEX_WORD; ++k)
        if (macro->parameters.items[k] == lexeme->name)
            return arguments->items + k;
    return NULL;
}

// Mistakes in an expansion are shown where the macro is used.
static Lexeme moved_to(const Lexeme *call, Lexeme lexeme)
{
    lexeme.file = call->file;
    lexeme.start = call->start;
    lexeme.line = call->line;
    return lexeme;
}

static Lexeme quoted(Expander *expander, const Lexeme *call, Span span)
{
    const char *text = "";
    for (const Lexeme *part = span.first; part < span.end; ++part) {
        text =
            compose_text(expander->compiler, "%s%s%s", text, *text && part->follows_space ? " " : "", part->name->text);
        count_work(expander, call, strlen(text) / 16);
    }
    return moved_to(call, (Lexeme){.kind = LEX_STRING, .name = name_of(expander->compiler, text)});
}

// Joins the lexeme at `position` to the one before it.
static void paste(Expander *expander, const Lexeme *call, Lexemes *list, uint32_t position)
{
    Lexeme *left = list->items + position - 1;
    SourceFile joined = {call->file->path,
                         compose_text(expander->compiler, "%s%s", left->name->text, left[1].name->text), false};
    count_work(expander, call, strlen(joined.text));
    Lexemes scanned = strpbrk(joined.text, "/\"'") ? (Lexemes){0} : scan_file(expander->compiler, &joined);
    if (scanned.count != 2)
        refuse(expander->compiler, call, "## cannot make one word or sign of %.60s", joined.text);
    *left = moved_to(call, scanned.items[0]);
    memmove(left + 1, left + 2, (--list->count - position) * sizeof *left);
}

static Lexemes substitute(Expander *expander, const Lexeme *call, const Spans *arguments)
{
    const Macro *macro = call->name->macro;
    Lexemes result = {0};
    uint32_t chain_start = 0; // of what ## has joined so far
    bool joins = false;
    for (const Lexeme *part = macro->body.first; part < macro->body.end; ++part) {
        if (lexeme_is(part, "##")) {
            joins = true;
            continue;
        }
        uint32_t start = result.count;
        const Span *argument = argument_for(macro, arguments, part);
        if (lexeme_is(part, "#") && argument_for(macro, arguments, part + 1))
            PUSH(expander->compiler, result, quoted(expander, call, *argument_for(macro, arguments, ++part)));
        else if (!argument)
            PUSH(expander->compiler, result, moved_to(call, *part));
        else if (!joins && !(part + 1 < macro->body.end && lexeme_is(part + 1, "##")))
            expand_macros(expander, *argument, &result);
        else
            for (const Lexeme *raw = argument->first; raw < argument->end; ++raw)
                PUSH(expander->compiler, result, *raw);
        count_work(expander, call, result.count - start + 1);
        if (joins && chain_start < start && start < result.count)
            paste(expander, call, &result, start);
        chain_start = joins ? chain_start : start;
        joins = false;
    }
    return result;
}

static bool can_expand(const Lexeme *lexeme)
{
    return lexeme->kind == LEX_WORD && lexeme->name->macro && !lexeme->is_spent;
}

void expand_macros(Expander *expander, Span input, Lexemes *output)
{
    if (input.first == input.end)
        return;
    if (++expander->depth > MAX_NESTING)
        refuse(expander->compiler, input.first, "macros are nested more than %d deep", MAX_NESTING);
    for (const Lexeme *next = input.first; next < input.end;) {
        uint32_t start = output->count;
        PUSH(expander->compiler, *output, *next++);
        // An expansion may end in the name of a macro whose arguments follow it.
        while (output->count > start && can_expand(output->items + output->count - 1)) {
            Lexeme *last = output->items + output->count - 1, call = *last;
            Macro *macro = call.name->macro;
            last->is_spent = macro->is_expanding;
            if (macro->is_expanding || (macro->takes_arguments && !(next < input.end && lexeme_is(next, "("))))
                break;
            Spans arguments = {0};
            next = macro->takes_arguments ? gather_arguments(expander, &call, next, input.end, &arguments) : next;
            Lexemes body = substitute(expander, &call, &arguments);
            --output->count;
            macro->is_expanding = true;
            expand_macros(expander, (Span){body.items, list_end(body)}, output);
            macro->is_expanding = false;
        }
    }
    --expander->depth;
}

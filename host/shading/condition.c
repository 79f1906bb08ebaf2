// Works out the condition of an #if. As in C, a word that is no macro counts as 0.
#include "shading/compiler.h"

enum { MAX_NESTING = 200 };

typedef struct {
    Compiler *compiler;
    const Lexeme *next;
    int depth;
} Reader;

static int64_t choice(Reader *reader);

static bool take(Reader *reader, const char *symbol)
{
    bool found = lexeme_is(reader->next, symbol);
    reader->next += found;
    return found;
}

static void need(Reader *reader, const char *symbol)
{
    if (!take(reader, symbol))
        refuse(reader->compiler, reader->next, "expected `%s` in the condition", symbol);
}

static void descend(Reader *reader)
{
    if (++reader->depth > MAX_NESTING)
        refuse(reader->compiler, reader->next, "the condition is nested more than %d deep", MAX_NESTING);
}

static int64_t operand(Reader *reader)
{
    const Lexeme *first = reader->next;
    int64_t value = 0;
    descend(reader);
    if (take(reader, "(")) {
        value = choice(reader);
        need(reader, ")");
    } else if (take(reader, "!") || take(reader, "-") || take(reader, "+") || take(reader, "~")) {
        value = operand(reader);
        char sign = first->name->text[0];
        value = sign == '!' ? !value : sign == '-' ? -value : sign == '~' ? ~value : value;
    } else if (first->kind == LEX_INT || first->kind == LEX_WORD) {
        value = first->kind == LEX_INT ? (int64_t)first->number : 0;
        ++reader->next;
    } else {
        refuse(reader->compiler, first, "expected a whole number in the condition");
    }
    --reader->depth;
    return (int32_t)value;
}

// Both are 32-bit values, so nothing overflows.
static int64_t apply(const char *symbol, int64_t a, int64_t b)
{
    bool is_doubled = symbol[1] == symbol[0], has_equals = symbol[1] == '=';
    switch (symbol[0]) {
    case '|': return is_doubled ? a || b : a | b;
    case '&': return is_doubled ? a && b : a & b;
    case '^': return a ^ b;
    case '=': return a == b;
    case '!': return a != b;
    case '<': return is_doubled ? a * ((int64_t)1 << (b & 31)) : a < b + has_equals;
    case '>': return is_doubled ? a >> (b & 31) : a + has_equals > b;
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return b ? a / b : 0;
    default: return b ? a % b : 0;
    }
}

static int64_t operation(Reader *reader, int weakest)
{
    int64_t value = operand(reader);
    for (int strength = 0; (strength = binding_strength(reader->next)) >= weakest;) {
        const char *symbol = reader->next++->name->text;
        value = (int32_t)apply(symbol, value, operation(reader, strength + 1));
    }
    return value;
}

static int64_t choice(Reader *reader)
{
    int64_t value = operation(reader, 1);
    if (!take(reader, "?"))
        return value;
    descend(reader);
    int64_t yes = choice(reader);
    need(reader, ":");
    int64_t no = choice(reader);
    --reader->depth;
    return value ? yes : no;
}

bool condition_holds(Compiler *compiler, const Lexeme *lexemes)
{
    Reader reader = {compiler, lexemes, 0};
    int64_t value = choice(&reader);
    if (reader.next->kind != LEX_END)
        refuse(compiler, reader.next, "expected the end of the condition");
    return value != 0;
}

// Steps through a shader's lexemes.
#include "shading/parser.h"

enum { MAX_NESTING = 600 };

bool accept_lexeme(SyntaxReader *reader, const char *text)
{
    bool found = lexeme_is(reader->next, text);
    reader->next += found;
    return found;
}

void refuse_next(SyntaxReader *reader, const char *expected)
{
    const Lexeme *found = reader->next;
    if (found->kind == LEX_BAD)
        MISTAKE(reader, found, "%s", found->name->text);
    if (found->kind == LEX_END)
        MISTAKE(reader, found, "expected %s, but the file ends here", expected);
    const char *mark = found->kind == LEX_STRING ? "\"" : "`";
    MISTAKE(reader, found, "expected %s, but found %s%.60s%s", expected, mark, found->name->text, mark);
}

void expect_lexeme(SyntaxReader *reader, const char *text)
{
    if (accept_lexeme(reader, text))
        return;
    // A semicolon is missed at the end of its own line, not at the start of the next.
    const Lexeme *before = reader->next - 1;
    if (text[0] == ';' && reader->next->kind != LEX_BAD && before->line != reader->next->line)
        MISTAKE(reader, before, "expected `;` after this");
    refuse_next(reader, compose_text(reader->compiler, "`%s`", text));
}

bool is_keyword(const Lexeme *lexeme)
{
    static const char *const keywords[] = {"if",    "else",   "for",      "foreach", "while",
                                           "do",    "break",  "continue", "return",  "illuminance",
                                           "const", "export", "struct",   "function"};
    for (size_t i = 0; i < COUNT_OF(keywords); ++i)
        if (lexeme_is(lexeme, keywords[i]))
            return true;
    return lexeme->kind == LEX_WORD && lexeme->name->type && lexeme->name->type->kind < KIND_ARRAY;
}

const Lexeme *expect_name(SyntaxReader *reader, const char *what)
{
    if (reader->next->kind != LEX_WORD || is_keyword(reader->next))
        refuse_next(reader, what);
    return reader->next++;
}

void enter_rule(SyntaxReader *reader)
{
    if (++reader->nesting > MAX_NESTING)
        MISTAKE(reader, reader->next, "the shader is nested too deeply here");
}

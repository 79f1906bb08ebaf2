#include "shell.h"

#include <string.h>

void print_word(FILE *script, const char *word)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=/.,:%@";
    if (*word && !word[strspn(word, plain)]) {
        fprintf(script, " %s", word);
        return;
    }
    fputs(" '", script);
    for (const char *c = word; *c; ++c) {
        if (*c == '\'')
            fputs("'\\'", script);
        fputc(*c, script);
        if (*c == '\r') // sbatch refuses a script with a line that ends as on Windows
            fputs("''", script);
    }
    fputc('\'', script);
}

void print_input(FILE *script, const char *text)
{
    char end[32] = "END";
    for (unsigned number = 0; strstr(text, end); ++number)
        snprintf(end, sizeof end, "END%u", number);
    fprintf(script, " <<'%s'\n%s%s\n", end, text, end);
}

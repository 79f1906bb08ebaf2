// Words for a POSIX shell.
#ifndef TESSERA_TOOLS_TESSERA_SHELL_H
#define TESSERA_TOOLS_TESSERA_SHELL_H

#include <stdio.h>

// After a space, and in quotes unless the shell would leave it alone.
void print_word(FILE *script, const char *word);

// Gives the command that has just been printed this text as its input, which the shell leaves as it is.
void print_input(FILE *script, const char *text);

#endif

// The program's commands. Each takes the arguments after its name, and returns the exit status.
#ifndef TESSERA_TOOLS_TESSERA_COMMANDS_H
#define TESSERA_TOOLS_TESSERA_COMMANDS_H

#include "tessera.h"

int render_command(int count, char **arguments);
int view_command(int count, char **arguments);
int merge_command(int count, char **arguments);
int submit_command(int count, char **arguments);
int check_command(int count, char **arguments);
int devices_command(int count, char **arguments);
int bench_command(int count, char **arguments);

// Prints the message of a failure. Returns `status`.
int report(TesseraStatus status, const TesseraError *error);

// Says what is wrong with a command line. Returns the status for that.
int refuse_usage(const char *command, const char *format, ...) __attribute__((format(printf, 2, 3)));

void print_warning(void *user, const char *message);

#endif

#include "commands.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char USAGE[] = "Usage: tessera COMMAND [OPTION]...\n"
                            "A physically based renderer for any OpenCL device.\n"
                            "\n"
                            "  render SCENE   render a pbrt scene or a model to image files\n"
                            "  view SCENE     explore it in a window, which follows its files as they are saved\n"
                            "  merge PART...  join a frame's crops, ranges of samples or sample files\n"
                            "  submit SCENE   render frames or parts on a Slurm cluster\n"
                            "  check SCENE    load a scene, and list its contents and problems\n"
                            "  devices        list the OpenCL devices\n"
                            "  bench          measure a device, or compare such results\n"
                            "  --version      print the version\n"
                            "\n"
                            "`tessera COMMAND --help` lists a command's options.\n"
                            "Exit status: 0 done, 1 bad scene or input file, 2 bad command line, 3 device failure,\n"
                            "4 output not written, 5 interrupted, 6 out of memory.\n";

// FILE:LINE: stays at the start of its line, where editors look for it.
static void print_message(const char *message)
{
    bool has_place = false;
    for (const char *colon = strchr(message, ':'); colon && !has_place; colon = strchr(colon + 1, ':')) {
        size_t digits = strspn(colon + 1, "0123456789");
        has_place = digits > 0 && colon[digits + 1] == ':';
    }
    fprintf(stderr, "%s%s\n", has_place ? "" : "tessera: ", message);
}

int report(TesseraStatus status, const TesseraError *error)
{
    if (status != TESSERA_OK)
        print_message(error->message);
    return (int)status;
}

void print_warning(void *user, const char *message)
{
    (void)user;
    print_message(message);
}

int refuse_usage(const char *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("tessera: ", stderr);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nSee `tessera %s%s--help`.\n", command, *command ? " " : "");
    va_end(arguments);
    return TESSERA_BAD_OPTION;
}

static int run(int count, char **arguments)
{
    static const struct {
        const char *name;
        int (*run)(int, char **);
    } commands[] = {{"render", render_command}, {"view", view_command},   {"merge", merge_command},
                    {"submit", submit_command}, {"check", check_command}, {"devices", devices_command},
                    {"bench", bench_command}};
    if (count < 2) {
        fputs(USAGE, stderr);
        return TESSERA_BAD_OPTION;
    }
    const char *name = arguments[1];
    for (size_t i = 0; i < sizeof commands / sizeof *commands; ++i)
        if (strcmp(name, commands[i].name) == 0)
            return commands[i].run(count - 1, arguments + 1);
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        fputs(USAGE, stdout);
    else if (strcmp(name, "--version") == 0)
        printf("tessera %s\n", tessera_version());
    else
        return refuse_usage(
            "", "there is no command \"%s\"; the commands are render, view, merge, submit, check, devices and bench",
            name);
    return TESSERA_OK;
}

int main(int count, char **arguments)
{
    int status = run(count, arguments);
    if (fflush(stdout) == 0 || status != TESSERA_OK)
        return status;
    perror("tessera: cannot write to standard output");
    return TESSERA_NOT_WRITTEN;
}

#include "comparison.h"

#include "commands.h"

#include <cJSON.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FILE_BYTES = 1 << 20 };

typedef struct {
    char *const *paths;
    cJSON **results;
    size_t count;
} Comparison;

static double number_in(const cJSON *object, const char *name)
{
    double number = cJSON_GetNumberValue(cJSON_GetObjectItem(object, name));
    return number > 0 && isfinite(number) ? number : NAN;
}

static const char *text_in(const cJSON *object, const char *name)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, name));
    return text ? text : "";
}

static int read_result(const char *path, cJSON **result)
{
    static char text[MOST_FILE_BYTES];
    FILE *file = fopen(path, "rbe");
    if (!file) {
        fprintf(stderr, "tessera: cannot open %s: %s\n", path, strerror(errno));
        return TESSERA_BAD_INPUT;
    }
    *result = cJSON_ParseWithLength(text, fread(text, 1, sizeof text, file));
    fclose(file);
    if (number_in(*result, "workload_version") > 0 && cJSON_IsObject(cJSON_GetObjectItem(*result, "workloads")))
        return TESSERA_OK;
    fprintf(stderr, "tessera: %s is not a whole result of `tessera bench --json`, in UTF-8\n", path);
    return TESSERA_BAD_INPUT;
}

// A workload's figure, which is not a number if its picture was wrong. With no workload it is the result's own.
static double figure(const Comparison *all, size_t index, const char *workload, const char *name)
{
    const cJSON *own = cJSON_GetObjectItem(cJSON_GetObjectItem(all->results[index], "workloads"), workload);
    return !workload                                         ? number_in(all->results[index], name)
           : cJSON_IsTrue(cJSON_GetObjectItem(own, "right")) ? number_in(own, name)
                                                             : NAN;
}

static const cJSON *device_of(const Comparison *all, size_t index)
{
    return cJSON_GetObjectItem(all->results[index], "device");
}

static void print_ratios(const Comparison *all, const char *title, const char *workload, const char *name)
{
    printf("%-14.14s", title);
    for (size_t i = 0; i < all->count; ++i) {
        double ratio = figure(all, i, workload, name) / figure(all, 0, workload, name);
        if (isnan(ratio))
            printf("%9s", "-");
        else
            printf("%9.2f", ratio);
    }
    putchar('\n');
}

static void print_escaped(FILE *page, const char *text)
{
    for (; *text; ++text)
        if (strchr("<>&\"'", *text))
            fprintf(page, "&#%d;", *text);
        else
            fputc(*text, page);
}

// A line across a bar's end spans its trials.
static void print_chart(FILE *page, const Comparison *all, const char *title, const char *unit, const char *workload,
                        const char *name)
{
    double top = 0;
    for (size_t i = 0; i < all->count; ++i)
        top = fmax(top, fmax(figure(all, i, workload, name), figure(all, i, workload, "most")));
    fputs("<h2>", page);
    print_escaped(page, title);
    fputs(" <small>", page);
    print_escaped(page, unit);
    fputs("</small></h2>\n<table>\n", page);
    for (size_t i = 0; i < all->count; ++i) {
        double value = figure(all, i, workload, name), least = figure(all, i, workload, "least"),
               most = figure(all, i, workload, "most");
        fputs("<tr><th>", page);
        print_escaped(page, all->paths[i]);
        if (isnan(value)) {
            fputs("<td>no result\n", page);
            continue;
        }
        fprintf(page, "<td><svg><rect width=\"%.1f%%\" height=\"20\" fill=\"hsl(%zu,55%%,55%%)\"/>", 100 * value / top,
                (210 + 137 * i) % 360);
        if (least < most)
            fprintf(page, "<line x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"10\" y2=\"10\"/>", 100 * least / top,
                    100 * most / top);
        fprintf(page, "</svg><td>%.*f\n", value < 100 ? 2 : 0, value);
    }
    fputs("</table>\n", page);
}

static void print_all(FILE *page, const Comparison *all)
{
    fputs("<!doctype html>\n<meta charset=\"utf-8\">\n<title>Tessera benchmark</title>\n<style>\n"
          "body { font: 15px sans-serif; max-width: 56em; margin: 2em auto } small { font-weight: normal }\n"
          "th { font-weight: normal; text-align: right; width: 16em; overflow-wrap: anywhere }\n"
          "svg { width: 32em; height: 20px; display: block } line { stroke: black; stroke-width: 2 }\n"
          "</style>\n<h1>Tessera benchmark</h1>\n<ol>\n",
          page);
    for (size_t i = 0; i < all->count; ++i) {
        const cJSON *device = device_of(all, i);
        const char *const words[] = {all->paths[i], text_in(device, "name"), text_in(device, "platform"),
                                     text_in(device, "driver")};
        printf("%2zu  %s: %s; %s %s\n", i + 1, words[0], words[1], words[2], words[3]);
        for (size_t k = 0; k < sizeof words / sizeof *words; ++k) {
            fputs(k ? ", " : "<li>", page);
            print_escaped(page, words[k]);
        }
    }
    fputs("\n</ol>\n", page);
    printf("\n%-14s", "over the first");
    for (size_t i = 0; i < all->count; ++i)
        printf("%9zu", i + 1);
    putchar('\n');
    print_ratios(all, "score", NULL, "score");
    print_chart(page, all, "score", "", NULL, "score");
    for (const cJSON *own = cJSON_GetObjectItem(*all->results, "workloads")->child; own; own = own->next) {
        print_ratios(all, own->string, own->string, "median");
        print_chart(page, all, own->string, text_in(own, "unit"), own->string, "median");
    }
    print_ratios(all, "compile time", NULL, "compile_seconds");
    print_chart(page, all, "compile time", "seconds; less is better", NULL, "compile_seconds");
}

static int write_comparison(const Comparison *all, const char *path)
{
    TesseraError error = {"out of memory"};
    char *text = NULL;
    size_t size = 0;
    FILE *page = open_memstream(&text, &size);
    if (page)
        print_all(page, all);
    int status = report(page && fclose(page) == 0 ? tessera_save_text(text, path, &error) : TESSERA_NO_MEMORY, &error);
    if (status == TESSERA_OK)
        fprintf(stderr, "Saved: '%s'\n", path);
    free(text);
    return status;
}

int compare_results(char *const *paths, size_t count, const char *page)
{
    Comparison all = {paths, calloc(count, sizeof(cJSON *)), count};
    if (!all.results)
        return report(TESSERA_NO_MEMORY, &(TesseraError){"out of memory"});
    int status = TESSERA_OK;
    for (size_t i = 0; i < count && status == TESSERA_OK; ++i) {
        status = read_result(paths[i], all.results + i);
        double own = figure(&all, i, NULL, "workload_version"), first = figure(&all, 0, NULL, "workload_version");
        if (status == TESSERA_OK && own != first) {
            fprintf(stderr, "tessera: %s has workload version %g and %s has %g, so they do not compare\n", paths[i],
                    own, *paths, first);
            status = TESSERA_BAD_INPUT;
        }
    }
    status = status ? status : write_comparison(&all, page);
    for (size_t i = 0; i < count; ++i)
        cJSON_Delete(all.results[i]);
    free(all.results);
    return status;
}

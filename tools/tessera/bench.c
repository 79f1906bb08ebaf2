#include "commands.h"
#include "comparison.h"
#include "devices.h"
#include "interruption.h"
#include "saving.h"
#include "trials.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char HELP[] =
    "Usage: tessera bench [OPTION]...\n"
    "       tessera bench --compare A.json B.json... [-o PAGE.html]\n"
    "Measures one device on built-in scenes, in about two minutes, and checks what it draws.\n"
    "\n"
    "  --device D                  as for render (TESSERA_DEVICE, else the best)\n"
    "  --profile cpu|gpu           the kernels' tuning (the one that suits the device)\n"
    "  --json FILE                 write the results there too\n"
    "  --only NAME                 just rays, paths, displacement, rasterizer, hair or volume, with no score\n"
    "  --trials N                  of each workload (5)\n"
    "  --compare                   print the results' ratios to the first, and write a page of charts\n"
    "  --output FILE               or -o: that page (tessera-bench.html)\n"
    "  --help                      print this";

static const char *const UNITS[] = {[COUNTS_RAYS] = "M rays/s",
                                    [COUNTS_PATHS] = "M paths/s",
                                    [COUNTS_MICROPOLYGONS] = "M micropolygons/s",
                                    [COUNTS_SAMPLES] = "M samples/s"};

typedef struct {
    TrialPlan plan;
    const char *json, *only, *page;
    bool compares, wants_help;
} Wishes;

typedef struct {
    cJSON *root, *workloads;
    bool is_whole; // the JSON
    double log_sum, compile_seconds;
    int right, wrong;
} Results;

static bool set_wish(Wishes *wishes, int code, const char *text)
{
    char *end = NULL;
    bool is_known = false;
    switch (code) {
    case 'd':
        return *(wishes->plan.options.device = text) && strcasecmp(text, "all") != 0 && strcasecmp(text, "gpus") != 0;
    case 'p':
        wishes->plan.options.profile = strcmp(text, "cpu") == 0 ? TESSERA_CPU_PROFILE : TESSERA_GPU_PROFILE;
        return strcmp(text, "cpu") == 0 || strcmp(text, "gpu") == 0;
    case 'j': return *(wishes->json = text);
    case 'o': return *(wishes->page = text);
    case 'w':
        for (size_t k = 0; k < WORKLOAD_COUNT; ++k)
            is_known |= strcmp(wishes->only = text, WORKLOADS[k].name) == 0;
        return is_known;
    case 't':
        wishes->plan.trials = (int)fmin(fmax((double)strtol(text, &end, 10), 0), MAX_TRIALS + 1);
        return !*end && wishes->plan.trials >= 1 && wishes->plan.trials <= MAX_TRIALS;
    case 'c': return wishes->compares = true;
    default: return wishes->wants_help = true;
    }
}

static int parse_wishes(int count, char **arguments, Wishes *wishes)
{
    static const struct option table[] = {{"device", required_argument, NULL, 'd'},
                                          {"profile", required_argument, NULL, 'p'},
                                          {"json", required_argument, NULL, 'j'},
                                          {"only", required_argument, NULL, 'w'},
                                          {"trials", required_argument, NULL, 't'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"compare", no_argument, NULL, 'c'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    *wishes = (Wishes){.plan = {tessera_default_options(), 5, 2}};
    for (int code = 0; (code = getopt_long(count, arguments, ":o:h", table, NULL)) != -1;) {
        if (code == ':' || code == '?')
            return refuse_usage("bench", code == ':' ? "%s needs a value" : "there is no option %s",
                                arguments[optind - 1]);
        if (!set_wish(wishes, code, optarg))
            return refuse_usage("bench", "\"%s\" is not a value that its option takes", optarg);
    }
    if (!wishes->wants_help && (wishes->compares ? count - optind < 2 || wishes->json : count > optind || wishes->page))
        return refuse_usage("bench", "give --compare two or more results and perhaps -o, or else no files but --json");
    return TESSERA_OK;
}

static void put(Results *results, cJSON *object, const char *name, cJSON *value)
{
    if (cJSON_AddItemToObject(object, name, value))
        return;
    cJSON_Delete(value);
    results->is_whole = false;
}

// The first outcome tells which device was taken.
static int start_table(Results *results, const Outcome *outcome)
{
    TesseraError error;
    TesseraDevice *devices = NULL;
    size_t count = 0, index = 0;
    int status = report(tessera_list_devices(&devices, &count, &error), &error);
    while (index < count && strcmp(devices[index].name, outcome->device) != 0)
        ++index;
    if (index < count) {
        const TesseraDevice *device = devices + index;
        printf("%s, %u compute units\n%s, driver %s\nTessera %s, workload version %d\n\n", device->name,
               device->compute_units, device->platform, device->driver, tessera_version(), WORKLOAD_VERSION);
        put(results, results->root, "device", describe_device(device, index));
    }
    printf("%-13s %9s %-18s %7s %8s  %s\n", "workload", "median", "", "spread", "compile", "picture");
    free(devices);
    return status;
}

static void add_outcome(Results *results, const Workload *workload, const Outcome *outcome)
{
    printf("%-13s %9.3f %-18s %6.1f%% %6.1f s  %s, off by %.1f%%\n", workload->name, outcome->median,
           UNITS[workload->counted], 100 * (outcome->most - outcome->least) / outcome->median, outcome->compile_seconds,
           is_right(outcome) ? "right" : "WRONG", 100 * outcome->error);
    fflush(stdout);
    results->right += is_right(outcome);
    results->wrong += !is_right(outcome);
    results->log_sum += log(outcome->median / workload->par);
    results->compile_seconds += outcome->compile_seconds;
    cJSON *own = cJSON_AddObjectToObject(results->workloads, workload->name);
    put(results, own, "unit", cJSON_CreateString(UNITS[workload->counted]));
    put(results, own, "median", cJSON_CreateNumber(outcome->median));
    put(results, own, "least", cJSON_CreateNumber(outcome->least));
    put(results, own, "most", cJSON_CreateNumber(outcome->most));
    put(results, own, "compile_seconds", cJSON_CreateNumber(outcome->compile_seconds));
    put(results, own, "right", cJSON_CreateBool(is_right(outcome)));
    put(results, own, "error", cJSON_CreateNumber(outcome->error));
    put(results, own, "means", cJSON_CreateDoubleArray(outcome->means, BLOCK_MEANS));
}

static int finish(Results *results, const char *path)
{
    double score = results->right == WORKLOAD_COUNT ? round(1000 * exp(results->log_sum / WORKLOAD_COUNT)) : NAN;
    if (!isnan(score))
        printf("\nscore %.0f\n", score);
    if (results->wrong)
        fputs("tessera: there is no score, since this device or its driver drew a wrong picture\n", stderr);
    put(results, results->root, "compile_seconds", cJSON_CreateNumber(results->compile_seconds));
    put(results, results->root, "score", cJSON_CreateNumber(score)); // which prints as null if there is none
    TesseraError error = {"out of memory"};
    char *text = path && results->is_whole ? cJSON_Print(results->root) : NULL;
    int status = path ? report(text ? tessera_save_text(text, path, &error) : TESSERA_NO_MEMORY, &error) : TESSERA_OK;
    cJSON_free(text);
    return results->wrong ? TESSERA_DEVICE_FAILED : status;
}

static int measure(Wishes wishes)
{
    // Tessera's cache and those of PoCL, NVIDIA, Intel and Mesa would hide the time of compiling.
    static const char *const no_caches[][2] = {{"TESSERA_CACHE", "/dev/null"},
                                               {"POCL_KERNEL_CACHE", "0"},
                                               {"CUDA_CACHE_DISABLE", "1"},
                                               {"NEO_CACHE_PERSISTENT", "0"},
                                               {"MESA_SHADER_CACHE_DISABLE", "true"}};
    for (size_t k = 0; k < sizeof no_caches / sizeof *no_caches; ++k)
        setenv(no_caches[k][0], no_caches[k][1], 1);
    TesseraError error;
    Results results = {.root = cJSON_CreateObject(), .is_whole = true};
    put(&results, results.root, "workload_version", cJSON_CreateNumber(WORKLOAD_VERSION));
    put(&results, results.root, "tessera", cJSON_CreateString(tessera_version()));
    results.workloads = cJSON_AddObjectToObject(results.root, "workloads");
    int status = wishes.json ? report(tessera_check_stats_path(wishes.json, &error), &error) : TESSERA_OK;
    status = status ? status : report(tessera_open_session(&wishes.plan.options.session, &error), &error);
    for (size_t k = 0; k < WORKLOAD_COUNT && status == TESSERA_OK; ++k) {
        Outcome outcome;
        if (wishes.only && strcmp(wishes.only, WORKLOADS[k].name) != 0)
            continue;
        status = report(run_trials(WORKLOADS + k, wishes.plan, &outcome, &error), &error);
        status = status || results.right + results.wrong ? status : start_table(&results, &outcome);
        if (status == TESSERA_OK)
            add_outcome(&results, WORKLOADS + k, &outcome);
    }
    status = status ? status : finish(&results, wishes.json);
    tessera_close_session(wishes.plan.options.session);
    cJSON_Delete(results.root);
    return status;
}

int bench_command(int count, char **arguments)
{
    Wishes wishes;
    int status = parse_wishes(count, arguments, &wishes);
    if (status != TESSERA_OK)
        return status;
    if (wishes.wants_help) {
        puts(HELP);
        return TESSERA_OK;
    }
    catch_interruptions();
    const char *page = wishes.page ? wishes.page : "tessera-bench.html";
    for (int i = optind; i < count; ++i)
        if (is_same_file(page, arguments[i]))
            return refuse_usage("bench", "the page would overwrite %s", arguments[i]);
    return wishes.compares ? compare_results(arguments + optind, (size_t)(count - optind), page) : measure(wishes);
}

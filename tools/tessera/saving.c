#include "saving.h"

#include "commands.h"
#include "interruption.h"
#include "progress.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

size_t stem_length(const char *name, size_t length, const char *extension)
{
    const char *dot = memrchr(name, '.', length);
    bool is_cut = dot && dot > name && !memchr(dot, '/', length - (size_t)(dot - name)) &&
                  (!extension || strcasecmp(dot, extension) == 0);
    return is_cut ? (size_t)(dot - name) : length;
}

static bool is_same_node(const char *a, const char *b, mode_t type)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && (first.st_mode & S_IFMT) == type &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// Returns the file's own name.
static const char *split_path(const char *path, char folder[PATH_MAX])
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    snprintf(folder, PATH_MAX, "%.*s.", (int)(name - path), path);
    return name;
}

bool is_same_file(const char *a, const char *b)
{
    char first[PATH_MAX], second[PATH_MAX];
    return strcmp(a, b) == 0 || is_same_node(a, b, S_IFREG) ||
           (strcmp(split_path(a, first), split_path(b, second)) == 0 && is_same_node(first, second, S_IFDIR));
}

bool is_read_by(const TesseraScene *scene, const char *path)
{
    const char *image = NULL;
    for (uint64_t k = 0; scene && path && (image = tessera_scene_image(scene, k)); ++k)
        if (is_same_node(path, image, S_IFREG))
            return true;
    return false;
}

int refuse_overwriting(const Job *job, const TesseraScene *scene)
{
    const struct {
        const char *option, *path;
    } extras[] = {{"--stats", job->stats},
                  {"--clamp-report", job->clamp_report},
                  {"--write-samples", job->options.sample_file},
                  {"--checkpoint", job->options.checkpoint}};
    for (size_t i = 0; i < job->output_count; ++i) {
        if (is_read_by(scene, job->outputs[i]))
            return refuse_usage(job->command, "the picture would overwrite %s, which the scene reads", job->outputs[i]);
        for (size_t k = 0; k < job->input_count; ++k)
            if (is_same_file(job->outputs[i], job->inputs[k]))
                return refuse_usage(job->command, "-o would overwrite %s", job->inputs[k]);
    }
    for (size_t i = 0; i < sizeof extras / sizeof *extras; ++i) {
        if (is_read_by(scene, extras[i].path))
            return refuse_usage(job->command, "%s would overwrite %s, which the scene reads", extras[i].option,
                                extras[i].path);
        size_t files = job->input_count + job->output_count;
        for (size_t k = 0; extras[i].path && k < files + i; ++k) {
            const char *other = k < job->input_count ? job->inputs[k]
                                : k < files          ? job->outputs[k - job->input_count]
                                                     : extras[k - files].path;
            if (other && is_same_file(extras[i].path, other))
                return refuse_usage(job->command, "%s would overwrite %s", extras[i].option, other);
        }
    }
    return TESSERA_OK;
}

int check_job_outputs(const Job *job, const TesseraScene *scene)
{
    int clash = refuse_overwriting(job, scene);
    if (clash != TESSERA_OK)
        return clash;
    bool has_layers = job->options.sample_file != NULL;
    for (size_t i = 0; i < job->output_count; ++i)
        has_layers |= stem_length(job->outputs[i], strlen(job->outputs[i]), ".exr") < strlen(job->outputs[i]);
    if (job->options.passes && job->output_count && !has_layers)
        return refuse_usage(job->command, "--passes needs an .exr output to hold them");
    if ((job->options.parts || job->options.sample_range[1]) && job->output_count && !has_layers)
        return refuse_usage(job->command, "a part needs an .exr output of its own, to be merged: name it with -o");
    TesseraError error;
    TesseraStatus status = job->stats ? tessera_check_stats_path(job->stats, &error) : TESSERA_OK;
    if (job->clamp_report && status == TESSERA_OK)
        status = tessera_check_picture_path(job->clamp_report, TESSERA_FORMAT_DEPTH, &error);
    if (status == TESSERA_OK)
        status = tessera_check_outputs(scene, &job->options, job->outputs, job->output_count, job->depth, &error);
    return report(status, &error);
}

bool has_all_outputs(const Job *job)
{
    struct stat facts;
    bool has_all = job->output_count > 0;
    for (size_t i = 0; i <= job->output_count; ++i) {
        const char *path = i < job->output_count ? job->outputs[i] : job->options.sample_file;
        has_all &= !path || (stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size > 0);
    }
    return has_all;
}

static void name_unfinished(const char *output, char name[PATH_MAX])
{
    size_t stem = stem_length(output, strlen(output), NULL);
    snprintf(name, PATH_MAX, "%.*s.unfinished%s", (int)stem, output, output + stem);
}

void save_unfinished(const Job *job, const TesseraPicture *picture)
{
    for (size_t i = 0; i < job->output_count; ++i) {
        TesseraError error;
        char name[PATH_MAX];
        name_unfinished(job->outputs[i], name);
        if (report(tessera_save_picture(picture, name, job->depth, &error), &error) == TESSERA_OK && !job->is_quiet)
            fprintf(stderr, "The picture so far is in '%s'\n", name);
    }
}

void remove_unfinished(const Job *job)
{
    for (size_t i = 0; i < job->output_count; ++i) {
        char name[PATH_MAX];
        name_unfinished(job->outputs[i], name);
        unlink(name);
    }
}

static int save_samples(const Job *job, const TesseraPicture *picture)
{
    TesseraError error;
    int status = report(tessera_save_samples(picture, &error), &error);
    if (status == TESSERA_OK && !job->is_quiet)
        fprintf(stderr, "Saved %" PRIu64 " samples: '%s'\n", tessera_picture_stats(picture).visibility_samples,
                job->options.sample_file);
    return status;
}

// One file that fails does not cost the others.
int save_job(const Job *job, const TesseraPicture *picture, double start)
{
    TesseraError error;
    int status = TESSERA_OK;
    defer_interruptions();
    for (size_t i = 0; i < job->output_count; ++i) {
        int saved = report(tessera_save_picture(picture, job->outputs[i], job->depth, &error), &error);
        if (saved == TESSERA_OK && !job->is_quiet)
            fprintf(stderr, "Saved: '%s'\n", job->outputs[i]);
        status = status ? status : saved;
    }
    int kept = job->options.sample_file ? save_samples(job, picture) : TESSERA_OK;
    status = status ? status : kept;
    int drawn =
        job->clamp_report ? report(tessera_save_clamp_report(picture, job->clamp_report, &error), &error) : TESSERA_OK;
    status = status ? status : drawn;
    int saved = job->stats ? report(tessera_save_stats(picture, seconds_now() - start, job->stats, &error), &error)
                           : TESSERA_OK;
    return status ? status : saved;
}

#include "frames.h"

#include "commands.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_DIGITS = 9 };

typedef struct {
    int64_t first, last, step;
} Range;

// Moves `text` past it.
static bool take_number(const char **text, int64_t *number)
{
    const char *start = *text + strspn(*text, " "), *digits = start + (*start == '-');
    size_t count = strspn(digits, "0123456789");
    *number = count <= MOST_DIGITS ? strtoll(start, NULL, 10) : 0;
    *text = digits + count + strspn(digits + count, " ");
    return count > 0 && count <= MOST_DIGITS;
}

static bool take_sign(const char **text, char sign)
{
    bool is_there = tolower((unsigned char)**text) == sign;
    *text += is_there;
    return is_there;
}

// Moves `text` to the comma or the end that follows.
static bool take_range(const char **text, Range *range)
{
    bool is_valid = take_number(text, &range->first);
    *range = (Range){range->first, range->first, 1};
    if (take_sign(text, '-'))
        is_valid &= take_number(text, &range->last) && (!take_sign(text, 'x') || take_number(text, &range->step));
    return is_valid && range->first <= range->last && range->step > 0 && (!**text || **text == ',');
}

bool is_frame_list(const char *text)
{
    Range range;
    while (take_range(&text, &range))
        if (!take_sign(&text, ','))
            return true;
    return false;
}

static int64_t length_of(Range range) { return (range.last - range.first) / range.step + 1; }

int64_t count_frames(const Job *job)
{
    int64_t count = !job->frames;
    const char *text = job->frames;
    for (Range range; text && take_range(&text, &range); take_sign(&text, ','))
        count += length_of(range);
    return count;
}

bool has_several_frames(const Job *job) { return count_frames(job) > 1; }

bool find_frame(const Job *job, int64_t index, int64_t *frame)
{
    const char *text = job->frames;
    for (Range range; text && take_range(&text, &range); take_sign(&text, ',')) {
        if (index < length_of(range)) {
            *frame = range.first + index * range.step;
            return true;
        }
        index -= length_of(range);
    }
    return false;
}

// The length of the mark that starts here, or 0.
static size_t read_mark(const char *text, int *digits)
{
    size_t length = strspn(text, "#");
    *digits = (int)length;
    if (length)
        return length;
    bool is_houdini = strncmp(text, "$F", 2) == 0;
    if ((is_houdini || strncmp(text, "%0", 2) == 0) && isdigit((unsigned char)text[2]) &&
        (is_houdini || text[3] == 'd')) {
        *digits = text[2] - '0';
        return is_houdini ? 3 : 4;
    }
    return is_houdini || strncmp(text, "%d", 2) == 0 ? 2 : 0;
}

// A folder such as "take #2" is no pattern.
static const char *past_existing_folders(const char *name)
{
    const char *rest = name;
    for (const char *slash = NULL; (slash = strchr(rest, '/')); rest = slash + 1) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%.*s", (int)(slash + 1 - name), name);
        if (access(folder, F_OK) != 0)
            break;
    }
    return rest;
}

bool is_numbered(const char *name)
{
    int digits = 0;
    for (const char *c = past_existing_folders(name); *c; ++c)
        if (read_mark(c, &digits))
            return true;
    return false;
}

int number_name(const char *name, int64_t frame, char numbered[PATH_MAX])
{
    const char *start = past_existing_folders(name);
    size_t length = 0;
    *numbered = '\0';
    for (const char *c = name; *c && length < PATH_MAX;) {
        int digits = 0;
        size_t mark = c >= start ? read_mark(c, &digits) : 0;
        length += (size_t)(mark ? snprintf(numbered + length, PATH_MAX - length, "%0*" PRId64, digits, frame)
                                : snprintf(numbered + length, PATH_MAX - length, "%c", *c));
        c += mark ? mark : 1;
    }
    return length < PATH_MAX ? TESSERA_OK : refuse_usage("render", "the name %.60s... is too long", name);
}

enum { MAX_NAMES = MAX_OUTPUTS + 6 };

// Where the job keeps the names of the files that it writes. Returns their count.
static size_t list_written(Job *job, const char **names[MAX_NAMES])
{
    size_t count = 0;
    for (; count < job->output_count; ++count)
        names[count] = job->outputs + count;
    names[count++] = &job->stats;
    names[count++] = &job->clamp_report;
    names[count++] = &job->options.sample_file;
    names[count++] = &job->options.checkpoint;
    return count;
}

int refuse_shared_name(const Job *job, const char *name)
{
    return refuse_usage(job->command, "each frame would overwrite %s; put ####, $F4 or %%04d in the name", name);
}

int refuse_shared_names(const Job *job)
{
    Job copy = *job;
    const char **names[MAX_NAMES];
    for (size_t i = 0, count = has_several_frames(job) ? list_written(&copy, names) : 0; i < count; ++i)
        if (*names[i] && !is_numbered(*names[i]))
            return refuse_shared_name(job, *names[i]);
    return TESSERA_OK;
}

static int run_frame(const Job *job, int64_t number, int (*run)(Job *, void *), void *context)
{
    static char texts[MAX_NAMES][PATH_MAX];
    Job frame = *job;
    const char *input = job->inputs[0], **names[MAX_NAMES];
    size_t written = list_written(&frame, names), count = written;
    names[count++] = &input;
    names[count++] = &frame.options.environment;
    frame.inputs = &input;
    frame.options.frame = number;
    frame.options.in_sequence = true;
    for (size_t i = 0; i < count; ++i) {
        if (!*names[i] || (i >= written && access(*names[i], F_OK) == 0))
            continue;
        int status = number_name(*names[i], number, texts[i]);
        if (status != TESSERA_OK)
            return status;
        *names[i] = texts[i];
    }
    return run(&frame, context);
}

int for_each_frame(const Job *job, int (*run)(Job *frame, void *context), void *context)
{
    Job copy = *job;
    if (!job->frames)
        return run(&copy, context);
    if (has_several_frames(job) && strcmp(job->inputs[0], "-") == 0)
        return refuse_usage(job->command, "a piped scene can be read only once, so --frames can name only one frame");
    int status = TESSERA_OK;
    for (int64_t index = 0, number = 0; status == TESSERA_OK && find_frame(job, index, &number); ++index)
        status = run_frame(job, number, run, context);
    return status;
}

#include "arguments.h"

#include "commands.h"
#include "frames.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// The position of the first `length` bytes of `text` among `words`, which end with NULL, or -1.
static int position_of(const char *const *words, const char *text, size_t length)
{
    for (int i = 0; words[i]; ++i)
        if (strlen(words[i]) == length && strncmp(words[i], text, length) == 0)
            return i;
    return -1;
}

#define CHOICE(text, ...) position_of((const char *const[]){__VA_ARGS__, NULL}, text, strlen(text))

// Exactly `count` numbers, none negative, with one of `separators` between each two.
static bool parse_numbers(const char *text, const char *separators, bool are_whole, double *numbers, int count)
{
    for (int i = 0; i < count; ++i) {
        char *end = NULL;
        numbers[i] = are_whole ? (double)strtoll(text, &end, 10) : strtod(text, &end);
        if (end == text || !(numbers[i] >= 0 && numbers[i] < 1e18) ||
            (i + 1 < count ? !*end || !strchr(separators, *end) : *end != '\0'))
            return false;
        text = end + 1;
    }
    return true;
}

static bool parse_whole(const char *text, int64_t *value)
{
    double number = 0;
    bool is_valid = parse_numbers(text, "", true, &number, 1);
    *value = is_valid ? (int64_t)number : 0;
    return is_valid;
}

static bool parse_crop(Job *job, const char *text, TesseraCropUnit unit, bool is_in_pbrt_order)
{
    double *crop = job->options.crop;
    job->options.crop_unit = unit;
    if (!parse_numbers(text, ",", unit == TESSERA_CROP_PIXELS, crop, 4))
        return false;
    if (is_in_pbrt_order)
        memcpy(crop, (double[]){crop[0], crop[2], crop[1], crop[3]}, sizeof job->options.crop);
    return true;
}

static bool is_merge(const Job *job) { return strcmp(job->command, "merge") == 0; }

static bool is_submit(const Job *job) { return strcmp(job->command, "submit") == 0; }

static bool set_output(Job *job, const char *text)
{
    if (strcmp(text, "ip") == 0 && !is_merge(job))
        return job->displays = job->names_display = true;
    if (job->output_count == MAX_OUTPUTS)
        return false;
    job->outputs[job->output_count++] = text;
    return true;
}

static bool set_bit_depth(Job *job, const char *text)
{
    job->depth = (TesseraBitDepth)(CHOICE(text, "8", "16", "half", "float") + 1);
    return job->depth != TESSERA_FORMAT_DEPTH;
}

static bool set_exposure(Job *job, const char *text)
{
    char *end = NULL;
    job->options.exposure = strtod(text, &end);
    return end != text && !*end;
}

static bool set_view(Job *job, const char *text)
{
    int view = CHOICE(text, "srgb", "filmic");
    job->options.view = view < 0 ? TESSERA_SRGB_VIEW : (TesseraView)view;
    return view >= 0;
}

static bool set_filter(Job *job, const char *text)
{
    // In the order of TesseraFilter.
    static const char *const names[] = {"box",     "triangle", "gaussian", "mitchell", "catrom",
                                        "hanning", "blackman", "sinc",     NULL};
    size_t length = strcspn(text, ",");
    bool is_bartlett = position_of((const char *const[]){"bartlett", NULL}, text, length) == 0;
    job->options.filter = is_bartlett ? TESSERA_TRIANGLE : (TesseraFilter)(position_of(names, text, length) + 1);
    job->options.filter_width = 0;
    return job->options.filter != TESSERA_SCENE_FILTER &&
           (!text[length] || (parse_numbers(text + length + 1, "", false, &job->options.filter_width, 1) &&
                              job->options.filter_width > 0));
}

// As 512M or 8G.
static bool set_size(const char *text, int64_t *bytes)
{
    static const char units[] = "KMGT";
    char *end = NULL;
    double size = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    size = ldexp(size, unit ? 10 * (int)(unit - units + 1) : 0);
    end += unit != NULL;
    if (!(size >= 1 && size < 1e18) || (*end && strcasecmp(end, "B") != 0 && strcasecmp(end, "iB") != 0))
        return false;
    *bytes = (int64_t)size;
    return true;
}

static bool set_engine(Job *job, const char *text)
{
    job->options.engine = (TesseraEngine)(CHOICE(text, "pbrraytrace", "raytrace", "pbrmicropoly", "micropoly") + 1);
    return job->options.engine != TESSERA_SCENE_ENGINE;
}

static bool set_shade_at(Job *job, const char *text)
{
    job->options.shade_at = strcmp(text, "center") == 0
                                ? TESSERA_AT_CENTRE
                                : (TesseraShadeAt)(CHOICE(text, "vertices", "corner", "centre") + 1);
    return job->options.shade_at != TESSERA_SCENE_SHADE_AT;
}

static bool set_scanline(Job *job, const char *text)
{
    job->options.engine = TESSERA_MICROPOLY;
    job->options.alpha_is_opacity = true;
    if (job->options.shade_at == TESSERA_SCENE_SHADE_AT)
        job->options.shade_at = TESSERA_AT_CENTRE;
    return CHOICE(text, "rasterizer", "rapid", "r") >= 0;
}

static bool set_up(Job *job, const char *text)
{
    int axis = CHOICE(text, "x", "y", "z", "X", "Y", "Z");
    job->options.up = axis < 0 ? TESSERA_USUAL_UP : (TesseraUp)(TESSERA_X_UP + axis % 3);
    return axis >= 0;
}

static bool set_profile(Job *job, const char *text)
{
    job->options.profile = (TesseraProfile)(CHOICE(text, "cpu", "gpu") + 1);
    return job->options.profile != TESSERA_DEVICE_PROFILE;
}

static bool set_pair(const char *text, const char *separator, int64_t *first, int64_t *second)
{
    double numbers[2];
    if (!parse_numbers(text, separator, true, numbers, 2))
        return false;
    *first = (int64_t)numbers[0];
    *second = (int64_t)numbers[1];
    return *second > 0;
}

static bool set_split(Job *job, const char *text)
{
    job->options.split = (TesseraSplit)(CHOICE(text, "samples", "rows") + 1);
    return job->options.split != TESSERA_USUAL_SPLIT;
}

static bool set_count(const char *text, int64_t *count)
{
    return parse_whole(text, count) && *count > 0 && *count <= 1000000;
}

typedef enum {
    OUTPUT,
    OUTFILE,
    BIT_DEPTH,
    EXPOSURE,
    VIEW,
    DENOISE,
    RESOLUTION, // from here to DEVICE, `merge` takes only the filter
    SAMPLES,
    NOISE,
    TIME_LIMIT,
    SEED,
    FRAMES,
    SKIP_EXISTING,
    CHECKPOINT,
    CHECKPOINT_EVERY,
    SAMPLE_RANGE,
    PART,
    SPLIT,
    FPS,
    SHUTTER,
    ANIMATION,
    CAMERA,
    ENVIRONMENT,
    UP,
    SUBDIVIDE,
    MAX_DEPTH,
    MAX_DIFFUSE,
    MAX_GLOSSY,
    MAX_TRANSMISSION,
    AO,
    AO_DISTANCE,
    CROP,
    PIXEL_BOUNDS,
    CROP_WINDOW,
    FILTER,
    TRANSPARENT,
    ENGINE,
    SCANLINE,
    SAMPLES_COLLECT,
    SAMPLES_MOTION,
    RAY_SAMPLES,
    SHADE_AT,
    NO_JITTER,
    TRACE_BLUR,
    BUCKET,
    WRITE_SAMPLES,
    SHADING_SAMPLES,
    GEOMETRY_CACHE,
    TEXTURE_CACHE,
    DISPLAY,
    ALL_LIGHTS,
    CLAMP_DIRECT,
    CLAMP_INDIRECT,
    CLAMP_REPORT,
    PASSES,
    DEVICE,
    PROFILE,
    THREADS,
    STRICT,
    STATS,
    QUIET,
    HELP,
    PARTS, // from here on they are `submit`'s
    CHUNK,
    AT_ONCE,
    ARRAY_SIZE,
    DRY_RUN,
    OPTION_COUNT,
} Option;

static const struct {
    const char *name, *value, *help;
} OPTIONS[OPTION_COUNT] = {
    [OUTPUT] = {"output", "FILE",
                "or -o: .exr .png .tif .jpg .hdr or .pfm; repeatable (the Film's filename, else SCENE.png)"},
    [OUTFILE] = {"outfile", "FILE", "pbrt's name for -o"},
    [BIT_DEPTH] = {"bit-depth", "8|16|half|float",
                   "of colour, in each output whose format has it (float for EXR, else 8)"},
    [EXPOSURE] = {"exposure", "STOPS", "brighten files of 8 and 16 bits, or darken them if negative (0)"},
    [VIEW] = {"view", "srgb|filmic", "in those files, clip highlights or roll them off (srgb)"},
    [RESOLUTION] = {"res", "WxH", "the image's size in pixels"},
    [SAMPLES] = {"spp", "N", "samples a pixel"},
    [NOISE] = {"noise", "T", "stop short of --spp where the relative noise is below T; 0.01 is clean (0: off)"},
    [TIME_LIMIT] = {"time-limit", "S", "stop short of --spp after about S seconds of rendering (0: off)"},
    [SEED] = {"seed", "N", "another seed gives other noise"},
    [FRAMES] = {"frames", "LIST", "as 1-100x2,105; the number takes the place of ####, $F4 or %04d in files' names"},
    [SKIP_EXISTING] = {"skip-existing", NULL, "pass over a frame whose outputs are all there"},
    [CHECKPOINT] = {"checkpoint", "FILE", "save progress there, and go on from it if it exists"},
    [CHECKPOINT_EVERY] = {"checkpoint-every", "S", "seconds between those saves (60)"},
    [SAMPLE_RANGE] = {"sample-range", "A:B", "render only samples A to B-1 of --spp, as a part to merge"},
    [PART] = {"part", "K/N", "render the Kth of N equal parts of the frame, from 1"},
    [SPLIT] = {"split", "samples|rows", "how those parts are cut (samples if each can have 16, else rows)"},
    [FPS] = {"fps", "N", "frames in a second of a model's animation (24)"},
    [SHUTTER] = {"shutter", "FRAMES", "blur a model's animation over this many frames; 0.5 is usual (0: off)"},
    [ANIMATION] = {"animation", "NAME",
                   "a model's, by name or position (the first, and all that do not clash with it)"},
    [CAMERA] = {"camera", "NAME", "a model's, by name or position, or auto to frame it (its first, else auto)"},
    [ENVIRONMENT] = {"env", "FILE", "light with this map, in place of the studio or the scene's skies"},
    [UP] = {"up", "x|y|z", "the axis that is up, for framing and for --env (y; z for STL; in a scene the camera's)"},
    [SUBDIVIDE] = {"subdivide", NULL, "render models' polygons as a Catmull-Clark limit surface"},
    [MAX_DEPTH] = {"max-depth", "N", "most bounces of a path"},
    [MAX_DIFFUSE] = {"max-diffuse", "N", "a path ends after more diffuse bounces than this; 0 is direct light"},
    [MAX_GLOSSY] = {"max-glossy", "N", "the same for reflections"},
    [MAX_TRANSMISSION] = {"max-transmission", "N", "the same for passing through a surface"},
    [AO] = {"ao", "V", "an even light on diffuse surfaces, which only what is near shuts out (0: off)"},
    [AO_DISTANCE] = {"ao-distance", "D", "how near, for --ao and the ao pass (1)"},
    [CROP] = {"crop", "X0,Y0,X1,Y1", "render only these pixels, from the top left, ends excluded"},
    [PIXEL_BOUNDS] = {"pixelbounds", "X0,X1,Y0,Y1", "the same in pbrt's order"},
    [CROP_WINDOW] = {"cropwindow", "X0,X1,Y0,Y1", "the same in shares of the image"},
    [FILTER] = {"filter", "NAME[,WIDTH]",
                "box, triangle, gaussian, mitchell, catrom, hanning, blackman or sinc, and its full width in pixels "
                "(gaussian,2)"},
    [TRANSPARENT] = {"transparent", NULL, "give the background alpha 0 and no colour"},
    [ENGINE] = {"engine", "E",
                "pbrraytrace (the default) or raytrace shade each sample; pbrmicropoly or micropoly shade grids once"},
    [SCANLINE] = {"scanline", "rasterizer",
                  "mental ray's: micropoly, shaded at centres, with alpha as opacity. Also with one dash"},
    [SAMPLES_COLLECT] = {"samples-collect", "N",
                         "micropolygon engines: N x N samples a pixel (the root of --spp, else 4)"},
    [SAMPLES_MOTION] = {"samples-motion", "N", "micropolygon engines: shade at N times in the shutter (1)"},
    [RAY_SAMPLES] = {"ray-samples", "N",
                     "micropolygon engines: paths from a shading point (the pixel samples; in micropoly 1 or 4)"},
    [SHADE_AT] = {"shade-at", "vertices|corner|centre",
                  "micropolygon engines: blend a micropolygon's vertices, or take one value (vertices)"},
    [NO_JITTER] = {"no-jitter", NULL, "put samples at the centres of pixels, or of sub-pixels"},
    [TRACE_BLUR] = {"trace-blur", NULL, "micropolygon engines: spread shading's rays over the shutter"},
    [BUCKET] = {"bucket", "N", "micropolygon engines: a bucket's side in pixels (what is fastest)"},
    [WRITE_SAMPLES] = {"write-samples", "FILE", "micropolygon engines: save the unfiltered samples as a deep EXR"},
    [SHADING_SAMPLES] = {"shading-samples", "X", "micropolygons, and so shading points, in a pixel's area (1)"},
    [GEOMETRY_CACHE] = {"geometry-cache", "SIZE",
                        "most memory for diced geometry, as 512M or 8G (what fits the device)"},
    [TEXTURE_CACHE] = {"texture-cache", "SIZE", "most device memory for images and volumes (what fits the device)"},
    [DISPLAY] = {"display", NULL, "show the picture in a window as it forms; -o ip does that in place of a file"},
    [ALL_LIGHTS] = {"all-lights", NULL, "send a shadow ray to every light at each hit, not to one"},
    [CLAMP_DIRECT] = {"clamp-direct", "V", "cap the mean of R, G and B in a sample's direct light (0: off)"},
    [CLAMP_INDIRECT] = {"clamp-indirect", "V|auto",
                        "the same for light that bounced more than once; auto finds a value (0: off)"},
    [CLAMP_REPORT] = {"clamp-report", "FILE.png",
                      "chart light lost and noise against the indirect clamp, and map the loss"},
    [PASSES] = {"passes", "LIST",
                "more layers in an EXR: light, lightgroups, albedo, normal, depth, position, uv, motion, ao, "
                "cryptomatte, samples, a shader's export"},
    [DENOISE] = {"denoise", NULL, "remove noise with Open Image Denoise (TESSERA_OIDN says where it is)"},
    [DEVICE] = {"device", "D",
                "an index, part of a name, gpu, cpu, gpus, all, or a list with commas (TESSERA_DEVICE, else the best)"},
    [PROFILE] = {"profile", "cpu|gpu", "the kernels' tuning (the one that suits the device)"},
    [THREADS] = {"threads", "N", "most host threads, and most cores of a CPU device (all that the job was allotted)"},
    [STRICT] = {"strict", NULL, "make a warning an error"},
    [STATS] = {"stats", "FILE", "write times, counts and memory as JSON"},
    [QUIET] = {"quiet", NULL, "print only warnings and errors"},
    [HELP] = {"help", NULL, "print this"},
    [PARTS] = {"parts", "N", "split each frame among N tasks, and merge it (1)"},
    [CHUNK] = {"chunk", "N", "frames that one task renders (1)"},
    [AT_ONCE] = {"at-once", "N", "most tasks of an array that run at one time (all)"},
    [ARRAY_SIZE] = {"array-size", "N", "most tasks in one array, within the cluster's MaxArraySize (1000)"},
    [DRY_RUN] = {"dry-run", NULL, "print the scripts, and submit nothing"},
};

static bool set_option(Job *job, Option option, const char *text)
{
    TesseraOptions *options = &job->options;
    switch (option) {
    case OUTPUT:
    case OUTFILE: return set_output(job, text);
    case BIT_DEPTH: return set_bit_depth(job, text);
    case EXPOSURE: return set_exposure(job, text);
    case VIEW: return set_view(job, text);
    case RESOLUTION: return set_pair(text, "xX", &options->width, &options->height);
    case SAMPLES: return parse_whole(text, &options->samples);
    case NOISE: return parse_numbers(text, "", false, &options->noise, 1);
    case TIME_LIMIT: return parse_numbers(text, "", false, &options->time_limit, 1);
    case SEED: return parse_whole(text, &options->seed);
    case FRAMES: return is_frame_list(job->frames = text);
    case SKIP_EXISTING: return job->skips_existing = true;
    case CHECKPOINT: return *(options->checkpoint = text);
    case CHECKPOINT_EVERY: return parse_numbers(text, "", false, &options->checkpoint_every, 1);
    case SAMPLE_RANGE: return set_pair(text, ":", options->sample_range, options->sample_range + 1);
    case PART: return set_pair(text, "/", &options->part, &options->parts);
    case SPLIT: return set_split(job, text);
    case PARTS: return set_count(text, &job->parts);
    case CHUNK: return set_count(text, &job->chunk);
    case AT_ONCE: return set_count(text, &job->at_once);
    case ARRAY_SIZE: return set_count(text, &job->array_size);
    case DRY_RUN: return job->is_dry_run = true;
    case FPS: return parse_numbers(text, "", false, &options->fps, 1);
    case SHUTTER: return parse_numbers(text, "", false, &options->shutter, 1);
    case ANIMATION: return *(options->animation = text);
    case CAMERA: return *(options->camera = text);
    case ENVIRONMENT: return *(options->environment = text);
    case UP: return set_up(job, text);
    case SUBDIVIDE: return options->subdivide = true;
    case MAX_DEPTH: return parse_whole(text, &options->max_depth);
    case MAX_DIFFUSE: return parse_whole(text, &options->max_diffuse);
    case MAX_GLOSSY: return parse_whole(text, &options->max_glossy);
    case MAX_TRANSMISSION: return parse_whole(text, &options->max_transmission);
    case AO: return parse_numbers(text, "", false, &options->ao, 1);
    case AO_DISTANCE: return parse_numbers(text, "", false, &options->ao_distance, 1);
    case CROP: return parse_crop(job, text, TESSERA_CROP_PIXELS, false);
    case PIXEL_BOUNDS: return parse_crop(job, text, TESSERA_CROP_PIXELS, true);
    case CROP_WINDOW: return parse_crop(job, text, TESSERA_CROP_SHARES, true);
    case FILTER: return set_filter(job, text);
    case TRANSPARENT: return options->transparent = true;
    case ENGINE: return set_engine(job, text);
    case SCANLINE: return set_scanline(job, text);
    case SAMPLES_COLLECT: return parse_whole(text, &options->samples_collect);
    case SAMPLES_MOTION: return parse_whole(text, &options->samples_motion);
    case RAY_SAMPLES: return parse_whole(text, &options->ray_samples);
    case SHADE_AT: return set_shade_at(job, text);
    case NO_JITTER: return options->no_jitter = true;
    case TRACE_BLUR: return options->trace_blur = true;
    case BUCKET: return parse_whole(text, &options->bucket);
    case WRITE_SAMPLES: return *(options->sample_file = text);
    case SHADING_SAMPLES: return parse_numbers(text, "", false, &options->shading_samples, 1);
    case GEOMETRY_CACHE: return set_size(text, &options->geometry_cache);
    case DISPLAY: return job->displays = true;
    case TEXTURE_CACHE: return set_size(text, &options->texture_cache);
    case ALL_LIGHTS: return options->all_lights = true;
    case CLAMP_DIRECT: return parse_numbers(text, "", false, &options->clamp_direct, 1);
    case CLAMP_INDIRECT:
        options->clamp_indirect = TESSERA_AUTOMATIC;
        return strcmp(text, "auto") == 0 || parse_numbers(text, "", false, &options->clamp_indirect, 1);
    case CLAMP_REPORT: return options->clamp_report = *(job->clamp_report = text);
    case PASSES: return *(options->passes = text);
    case DENOISE: return options->denoise = true;
    case DEVICE: return *(options->device = text);
    case PROFILE: return set_profile(job, text);
    case THREADS: return parse_whole(text, &options->threads);
    case STRICT: return options->strict = true;
    case STATS: return *(job->stats = text);
    case QUIET: return job->is_quiet = true;
    default: return job->wants_help = true;
    }
}

static bool takes_option(const Job *job, Option option)
{
    if (option >= PARTS)
        return is_submit(job);
    return !is_merge(job) || option <= DENOISE || option == FILTER || option >= DEVICE;
}

void print_options(const Job *job)
{
    enum { COLUMN = 30 };
    for (int i = 0; i < OPTION_COUNT; ++i) {
        if (!takes_option(job, (Option)i))
            continue;
        // A merge has no scene, so these two lack the defaults that end their help.
        const char *help = OPTIONS[i].help,
                   *end = is_merge(job) && (i == OUTPUT || i == FILTER) ? strrchr(help, '(') - 1 : strchr(help, '\0');
        int length = printf("  --%s %s", OPTIONS[i].name, OPTIONS[i].value ? OPTIONS[i].value : "");
        printf("%s%*s%.*s\n", length < COLUMN ? "" : "\n", length < COLUMN ? COLUMN - length : COLUMN, "",
               (int)(end - help), help);
    }
}

static void respell_mental_ray_options(int count, char **arguments)
{
    static char *const ours[] = {"--scanline", "--samples-collect", "--samples-motion", "--shading-samples"};
    for (int i = 1; i < count && strcmp(arguments[i], "--") != 0; ++i) {
        int position = CHOICE(arguments[i], "-scanline", "-samples_collect", "-samples_motion", "-shading_samples");
        arguments[i] = position < 0 ? arguments[i] : ours[position];
    }
}

// OPTION_COUNT unless the word has the exact name of one, since sbatch's --time is short for --time-limit.
static Option option_in(const char *word)
{
    size_t length = strcspn(word, "=");
    int option = 0;
    while (option < OPTION_COUNT && !(strncmp(word, "--", 2) == 0 && strlen(OPTIONS[option].name) + 2 == length &&
                                      strncmp(word + 2, OPTIONS[option].name, length - 2) == 0))
        ++option;
    return strncmp(word, "-o", 2) == 0 ? OUTPUT : strcmp(word, "-h") == 0 ? HELP : (Option)option;
}

// Returns the count of the words that are left. After the scene, a word that follows one of sbatch's options is its
// value.
static int take_sbatch_words(int count, char **arguments, Job *job)
{
    int kept = 1;
    bool has_scene = false, may_be_value = false;
    for (int i = 1; i < count; ++i) {
        char *word = arguments[i];
        Option option = option_in(word);
        bool is_option = word[0] == '-' && word[1];
        if (strcmp(word, "--") == 0) {
            while (++i < count)
                job->sbatch[job->sbatch_count++] = arguments[i];
        } else if (is_option ? option == OPTION_COUNT : has_scene && may_be_value) {
            job->sbatch[job->sbatch_count++] = word;
        } else {
            has_scene |= !is_option;
            arguments[kept++] = word;
            bool has_value = is_option && (word[1] == '-' ? strchr(word, '=') != NULL : word[2] != '\0');
            if (is_option && OPTIONS[option].value && !has_value && i + 1 < count)
                arguments[kept++] = arguments[++i];
        }
        may_be_value = is_option && option == OPTION_COUNT && !strchr(word, '=');
    }
    return kept;
}

static void note_given(Job *job, Option option, const char *value)
{
    if (is_submit(job))
        job->given[job->given_count++] = (GivenOption){OPTIONS[option].name, OPTIONS[option].value ? value : NULL,
                                                       option >= PARTS     ? FOR_SUBMIT
                                                       : option <= DENOISE ? FOR_PICTURE
                                                                           : FOR_RENDER};
}

int parse_job(int count, char **arguments, Job *job)
{
    enum { FIRST_CODE = 256 };
    const char *command = arguments[0];
    *job = (Job){.command = command, .options = tessera_default_options(), .parts = 1, .chunk = 1, .array_size = 1000};
    job->options.on_warning = print_warning;
    respell_mental_ray_options(count, arguments);
    if (is_submit(job) && count > MAX_WORDS)
        return refuse_usage(command, "submit takes at most %d words", MAX_WORDS);
    count = is_submit(job) ? take_sbatch_words(count, arguments, job) : count;
    struct option table[OPTION_COUNT + 1] = {{0}};
    for (int i = 0; i < OPTION_COUNT; ++i)
        table[i] =
            (struct option){OPTIONS[i].name, OPTIONS[i].value ? required_argument : no_argument, NULL, FIRST_CODE + i};
    for (int code = 0; (code = getopt_long(count, arguments, ":o:h", table, NULL)) != -1;) {
        if (code == ':')
            return refuse_usage(command, "%s needs a value", arguments[optind - 1]);
        if (code == '?')
            return optopt > 0 && optopt < FIRST_CODE
                       ? refuse_usage(command, "there is no option -%c", optopt)
                       : refuse_usage(command, "there is no option %s", arguments[optind - 1]);
        Option option = code == 'o' ? OUTPUT : code == 'h' ? HELP : (Option)(code - FIRST_CODE);
        if (!takes_option(job, option))
            return refuse_usage(command, "--%s is an option of %s, not of %s", OPTIONS[option].name,
                                option >= PARTS ? "submit" : "render", command);
        note_given(job, option, optarg);
        if (!set_option(job, option, optarg))
            return refuse_usage(command, "--%s cannot be \"%s\"; it takes %s: %s", OPTIONS[option].name, optarg,
                                OPTIONS[option].value, OPTIONS[option].help);
    }
    if (job->wants_help)
        return TESSERA_OK;
    if (!is_merge(job) && count - optind != 1)
        return refuse_usage(command, "%s takes one scene, but was given %d%s", command, count - optind,
                            job->sbatch_count ? "; put the scene before sbatch's options" : "");
    job->inputs = (const char *const *)arguments + optind;
    job->input_count = (size_t)(count - optind);
    TesseraError error;
    TesseraOptions checked = job->options;
    checked.denoise &= !is_submit(job); // only the nodes need the denoiser
    return report(tessera_check_options(&checked, &error), &error);
}

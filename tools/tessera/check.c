#include "arguments.h"
#include "commands.h"
#include "frames.h"

#include <inttypes.h>
#include <stdio.h>

static void count_warning(void *user, const char *message)
{
    ++*(unsigned *)user;
    print_warning(NULL, message);
}

static void print_contents(const TesseraScene *scene, unsigned warnings)
{
    TesseraContents c = tessera_scene_contents(scene);
    printf("image      %u x %u, %u spp, depth %u%s%s\n", c.width, c.height, c.samples, c.max_depth,
           c.output ? ", to " : "", c.output ? c.output : "");
    printf("camera     %s\n", c.camera);
    if (c.model_cameras)
        printf("cameras    %s\n", c.model_cameras);
    if (c.model_animations)
        printf("animations %s\n", c.model_animations);
    printf("shapes     %" PRIu64 ": %" PRIu64 " triangles, %" PRIu64 " patches, %" PRIu64 " quadrics\n", c.shapes,
           c.triangles, c.patches, c.quadrics);
    printf("curved     %" PRIu64 " faces of cages, %" PRIu64 " NURBS surfaces\n", c.cage_faces, c.nurbs_surfaces);
    printf("strands    %" PRIu64 " curves, %" PRIu64 " points\n", c.curves, c.points);
    printf("diced      %" PRIu64 " shapes\n", c.diced_shapes);
    printf("instances  %" PRIu64 " of %" PRIu64 " objects\n", c.instances, c.objects);
    printf("materials  %" PRIu64 "\n", c.materials);
    printf("media      %" PRIu64 "; %" PRIu64 " grids of %" PRIu64 " voxels\n", c.media, c.grids, c.voxels);
    for (uint64_t i = 0; i < c.media; ++i) {
        TesseraMedium medium = tessera_scene_medium(scene, i);
        printf("           \"%s\": %s%s%s\n", medium.name, medium.type, medium.shader ? ", shaded by " : "",
               medium.shader ? medium.shader : "");
    }
    printf("shaders    %" PRIu64 "\n", c.shaders);
    printf("textures   %" PRIu64 "; %" PRIu64 " images in %.1f MB\n", c.textures, c.images,
           (double)c.image_bytes / 1e6);
    printf("lights     %" PRIu64 " sources, %" PRIu64 " emitting shapes%s\n", c.lights, c.emitting_shapes,
           c.lights + c.emitting_shapes + c.shaders + c.media ? "" : ": the picture will be black");
    printf("warnings   %u\n", warnings);
}

typedef struct {
    TesseraScene *scene; // of the last frame
    int64_t failures;
    int status; // of the first
} Checking;

// A frame that fails does not hide the problems of the others.
static int check_frame(Job *job, void *context)
{
    Checking *checking = context;
    unsigned warnings = 0;
    job->options.on_warning = count_warning;
    job->options.user = &warnings;
    TesseraError error;
    int status = report(tessera_load_next_scene(job->inputs[0], &job->options, &checking->scene, &error), &error);
    if (status == TESSERA_OK && !job->is_quiet && job->frames)
        printf("frame      %" PRId64 "\n", job->options.frame);
    if (status == TESSERA_OK && !job->is_quiet)
        print_contents(checking->scene, warnings);
    checking->failures += status != TESSERA_OK;
    checking->status = checking->status ? checking->status : status;
    return status == TESSERA_BAD_INPUT ? TESSERA_OK : status;
}

int check_command(int count, char **arguments)
{
    Job job;
    int status = parse_job(count, arguments, &job);
    if (status != TESSERA_OK)
        return status;
    if (job.wants_help) {
        puts("Usage: tessera check SCENE [--frames LIST] [--strict] [--threads N]\n"
             "Loads SCENE and every file that it names, without a device, and lists its contents and problems.\n"
             "With --strict a warning is an error. The other options of `render` are accepted.");
        return TESSERA_OK;
    }
    Checking checking = {0};
    status = for_each_frame(&job, check_frame, &checking);
    tessera_free_scene(checking.scene);
    if (checking.failures && has_several_frames(&job))
        fprintf(stderr, "tessera: %" PRId64 " of %" PRId64 " frames cannot be loaded\n", checking.failures,
                count_frames(&job));
    return status ? status : checking.status;
}

// Builds a scene in memory, renders it with progress, reads its passes and saves it.
//
//     cc lit_floor.c $(pkg-config --cflags --libs tessera) -o lit_floor && ./lit_floor floor.exr
#include <tessera.h>

#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static TesseraStatus build_scene(const TesseraOptions *options, TesseraScene **scene, TesseraError *error)
{
    const double view[] = {0, 0, 3, 0, 0, 0, 0, 1, 0};
    const float corners[] = {-9, -9, 0, 9, -9, 0, 9, 9, 0, -9, 9, 0}, colour[] = {0.8F, 0.4F, 0.2F};
    const int32_t indices[] = {0, 1, 2, 0, 2, 3};
    const TesseraParameter paint = {"rgb reflectance", COUNT(colour), .floats = colour};
    const TesseraParameter mesh[] = {{"point3 P", COUNT(corners), .floats = corners},
                                     {"integer indices", COUNT(indices), .integers = indices}};
    const TesseraStatement statements[] = {
        {"LookAt", .numbers = view, .number_count = COUNT(view)},
        {"Camera", .names = {"perspective"}},
        {.keyword = "WorldBegin"},
        {"LightSource", .names = {"infinite"}},
        {"Material", .names = {"diffuse"}, .parameters = &paint, .parameter_count = 1},
        {"Shape", .names = {"trianglemesh"}, .parameters = mesh, .parameter_count = COUNT(mesh)},
    };
    return tessera_build_scene(statements, COUNT(statements), "floor", options, scene, error);
}

// Returning false would stop the render.
static bool show_progress(void *user, TesseraStage stage, double share_done)
{
    (void)user;
    if (stage == TESSERA_RENDERING)
        fprintf(stderr, "\r%3.0f%%", 100 * share_done);
    return true;
}

static void print_means(const TesseraPicture *picture)
{
    TesseraStats stats = tessera_picture_stats(picture);
    size_t pixels = (size_t)stats.width * stats.height, stride = 0;
    const char *name = NULL;
    for (size_t index = 0; (name = tessera_picture_channel_name(picture, index)); ++index) {
        const float *values = tessera_picture_channel(picture, name, &stride);
        double sum = 0;
        for (size_t i = 0; i < pixels; ++i)
            sum += values[i * stride];
        printf("%s %.2f\n", name, sum / (double)pixels);
    }
}

int main(int count, char **arguments)
{
    TesseraOptions options = tessera_default_options();
    options.width = options.height = 64;
    options.passes = "depth";
    options.on_progress = show_progress;

    TesseraError error;
    TesseraScene *scene = NULL;
    TesseraPicture *picture = NULL;
    TesseraStatus status = build_scene(&options, &scene, &error);
    if (status == TESSERA_OK)
        status = tessera_render(scene, &options, &picture, &error);
    if (status == TESSERA_OK) {
        print_means(picture);
        status = tessera_save_picture(picture, count > 1 ? arguments[1] : "floor.exr", TESSERA_FORMAT_DEPTH, &error);
    }
    fprintf(stderr, "\n%s\n", status == TESSERA_OK ? "Done" : error.message);
    tessera_free_picture(picture);
    tessera_free_scene(scene);
    return (int)status;
}

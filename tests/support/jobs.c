#include "support/jobs.h"

#include <string.h>

const char JOB_SCENE[] =
    "LookAt 0 -5 2  0 0 .5  0 0 1 Camera \"perspective\" \"float fov\" 40 WorldBegin\n"
    "LightSource \"infinite\" \"rgb L\" [.2 .3 .4] \"string lightgroup\" \"sky\"\n"
    "Shape \"disk\" \"float radius\" 3 \"string name\" \"floor\"\n"
    "AttributeBegin Material \"dielectric\" Translate -.7 0 .6\n"
    "Shape \"sphere\" \"float radius\" .6 \"string name\" \"glass\" AttributeEnd\n"
    "AttributeBegin Material \"diffuse\" \"rgb reflectance\" [.8 .2 .1] Translate .6 .4 .7\n"
    "Shape \"sphere\" \"float radius\" .7 \"string name\" \"ball\" AttributeEnd\n"
    "AreaLightSource \"diffuse\" \"rgb L\" [200 200 200] Translate -2 -1 4 Shape \"sphere\" \"float radius\" .2\n";

TesseraOptions job_options(void)
{
    TesseraOptions options = tessera_default_options();
    options.width = 40;
    options.height = 36;
    options.samples = 40;
    options.passes = "light,lightgroups,albedo,normal,depth,position,uv,motion,ao,cryptomatte,samples";
    return options;
}

TesseraStatus try_job(const char *scene, TesseraOptions options, TesseraPicture **picture, TesseraError *error)
{
    TesseraScene *loaded = NULL;
    *picture = NULL;
    TesseraStatus status = tessera_read_scene(scene, "job", &options, &loaded, error);
    status = status ? status : tessera_render(loaded, &options, picture, error);
    tessera_free_scene(loaded);
    return status;
}

TesseraPicture *render_job(TesseraOptions options)
{
    TesseraPicture *picture = NULL;
    TesseraError error;
    if (try_job(JOB_SCENE, options, &picture, &error) != TESSERA_OK)
        fail_msg("%s", error.message);
    return picture;
}

// Ids whose coverage differs only by rounding may change places.
static bool is_tied_id(const char *name, const float *value, double tolerance)
{
    return tolerance > 0 && strncmp(name, "Crypto", 6) == 0 && strchr("RB", name[strlen(name) - 1]) &&
           (fabsf(value[1] - value[-1]) < 1e-4F || (!strstr(name, "02.B") && fabsf(value[1] - value[3]) < 1e-4F));
}

void assert_same_picture(TesseraPicture *got, const TesseraPicture *want, double tolerance, const char *what)
{
    TesseraStats size = tessera_picture_stats(want);
    assert_int_equal(tessera_picture_stats(got).width, size.width);
    assert_int_equal(tessera_picture_stats(got).height, size.height);
    const char *name = NULL;
    for (size_t c = 0, stride = 0, own_stride = 0; (name = tessera_picture_channel_name(want, c)); ++c) {
        assert_string_equal(tessera_picture_channel_name(got, c), name);
        const float *a = tessera_picture_channel(got, name, &own_stride),
                    *b = tessera_picture_channel(want, name, &stride);
        assert_int_equal(own_stride, stride);
        for (size_t i = 0; i < (size_t)size.width * size.height; ++i, a += stride, b += stride)
            if (*a != *b && !(fabsf(*a - *b) <= tolerance * (1 + fabsf(*b))) && !is_tied_id(name, b, tolerance))
                fail_msg("%s: %s of pixel %zu is %.9g, not %.9g", what, name, i, *a, *b);
    }
    tessera_free_picture(got);
}

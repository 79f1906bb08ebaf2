// Tables of checks that share one surface shader, since each shader takes long to compile.
#ifndef TESSERA_TESTS_SUPPORT_SHADERS_H
#define TESSERA_TESTS_SUPPORT_SHADERS_H

#include "support/pictures.h"

#include <string.h>

// As ORTHO, but it sees only the world's z axis.
#define PINHOLE "Translate 0 0 5 Camera \"orthographic\" \"float screenwindow\" [-.001 .001 -.001 .001] WorldBegin\n"
#define VEX(file) "\"vex\" \"string filename\" \"" file ".vfl\" "
#define MATTE(reflectance) "Material \"diffuse\" \"float reflectance\" " #reflectance " "
#define MIRROR "Material \"conductor\" \"float reflectance\" 1 "
// The z axis misses its diagonal.
#define WALL(z) " Translate 0 300 " #z " Scale 1000 1000 1 " SQUARE
// Covers the directions from the origin whose x is positive.
#define HALF_WALL(z) "Translate 1000 -300 0" WALL(z)
// From the origin, it lies at (0.6, 0, -0.8) and is as bright as SUN.
#define BULB BLOCK("Translate 3 0 -4 " GLOW "\"float scale\" 10000 Shape \"sphere\" \"float radius\" 0.05")
// Hides (3, 0, -4) from the origin.
#define FLAG "Translate 1.5 0 -2 Scale .5 .5 1 " SQUARE

// Each @ in the scene stands for a material that runs the code, in which nn is the unit normal on the eye's side.
typedef struct {
    const char *code, *scene;
    Vec3 mean;
} Check;

typedef struct {
    const char *parameters; // of the shader, each after a semicolon
    const Check *checks;
    size_t count;
} Checks;

#define CHECKS(parameters, table) ((Checks){parameters, table, COUNT_OF(table)})

static inline TesseraOptions engine_options(TesseraEngine engine, int64_t samples)
{
    TesseraOptions options = test_options(samples);
    options.engine = engine;
    return options;
}

static inline TesseraOptions classic(int64_t samples) { return engine_options(TESSERA_RAYTRACE, samples); }
static inline TesseraOptions traced(int64_t samples) { return engine_options(TESSERA_PBRRAYTRACE, samples); }

// A check with no code runs that of the one before.
static inline void save_checks(Checks table)
{
    const char *source =
        text("surface checks(int mode = 0%s) {\nvector nn = normalize(frontface(N, I));\n", table.parameters);
    for (size_t k = 0; k < table.count; ++k)
        if (table.checks[k].code)
            source = text("%sif (mode == %zu) { %s; } else\n", source, k, table.checks[k].code);
    save_text("checks.vfl", text("%s{}\n}\n", source));
}

static inline const char *scene_of(Checks table, size_t k)
{
    const char *scene = table.checks[k].scene;
    while (!table.checks[k].code)
        --k;
    for (const char *mark = strchr(scene, '@'); mark; mark = strchr(scene, '@'))
        scene = text("%.*s Material " VEX("checks") "\"integer mode\" %zu %s", (int)(mark - scene), scene, k, mark + 1);
    return scene;
}

// Reports every check that fails. The tolerance is as in assert_near.
static inline void run_checks(Checks table, TesseraOptions options, double tolerance)
{
    save_checks(table);
    size_t failures = 0;
    const char *code = NULL;
    for (size_t k = 0; k < table.count; ++k) {
        code = table.checks[k].code ? table.checks[k].code : code;
        Vec3 got = mean_of(shoot_with(scene_of(table, k), options)), want = table.checks[k].mean;
        if (fabs(got.x - want.x) <= tolerance * fmax(fabs(want.x), 0.1) &&
            fabs(got.y - want.y) <= tolerance * fmax(fabs(want.y), 0.1) &&
            fabs(got.z - want.z) <= tolerance * fmax(fabs(want.z), 0.1))
            continue;
        print_error("check %zu gave %g %g %g, not %g %g %g: %s\n", k, got.x, got.y, got.z, want.x, want.y, want.z,
                    code);
        ++failures;
    }
    assert_int_equal(failures, 0);
}

#endif

// Runs many pieces of the shading language in one shader, since each shader takes a while to compile.
#ifndef TESSERA_TESTS_SUPPORT_EXPRESSIONS_H
#define TESSERA_TESTS_SUPPORT_EXPRESSIONS_H

#include "support/pictures.h"

#include <string.h>

// ORTHO's view, whatever the picture's shape.
#define STRETCHED "Translate 0 0 5 Camera \"orthographic\" \"float screenwindow\" [-1 1 -1 1] WorldBegin\n"
#define SHADED "Material \"vex\" \"string filename\" \"shader.vfl\" "

// An expression, or statements that return a value. A number stands for three.
typedef struct {
    const char *code;
    Vec3 value;
} Check;

// What surrounds the checks. Any may be NULL.
typedef struct {
    const char *preface, *parameters; // of the shader
    const char *world, *values;       // before its Material statement, and within it
} Setting;

static inline TesseraOptions classic_options(size_t width, size_t height)
{
    TesseraOptions options = test_options(1);
    options.engine = TESSERA_RAYTRACE;
    options.width = (int64_t)width;
    options.height = (int64_t)height;
    return options;
}

static inline const char *or_empty(const char *words) { return words ? words : ""; }

// Column k shows check k. The film drops what is not finite, which would pass for 0, so that is shown as -999.
static inline void run_checks(Setting setting, const Check *checks, size_t count, double tolerance)
{
    const char *body = "";
    for (size_t k = 0; k < count; ++k)
        body = text(strstr(checks[k].code, "return") ? "%sif (column == %zu) { vector run() { %s } shown = run(); }\n"
                                                     : "%sif (column == %zu) shown = %s;\n",
                    body, k, checks[k].code);
    save_text("shader.vfl", text("%s\nsurface checks(%s) {\nint column = s * %zu; vector shown = -999;\n%s"
                                 "Cf = isfinite(shown.x + shown.y + shown.z) ? shown : -999; }\n",
                                 or_empty(setting.preface), or_empty(setting.parameters), count, body));
    Shot shot = shoot_with(text(STRETCHED "%s " SHADED "%s " SQUARE, or_empty(setting.world), or_empty(setting.values)),
                           classic_options(count, 1));
    size_t failures = 0;
    for (size_t k = 0; k < count; ++k) {
        Vec3 got = vec_load(pixel_of(shot, k, 0)), want = checks[k].value, miss = vec_sub(got, want);
        if (fabs(miss.x) + fabs(miss.y) + fabs(miss.z) <= tolerance * (1 + fabs(want.x) + fabs(want.y) + fabs(want.z)))
            continue;
        print_error("%s\n    gave %.8g %.8g %.8g, not %.8g %.8g %.8g\n", checks[k].code, got.x, got.y, got.z, want.x,
                    want.y, want.z);
        ++failures;
    }
    assert_int_equal(failures, 0);
}

#endif

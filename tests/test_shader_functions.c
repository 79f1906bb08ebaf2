// The shading language's functions that need no scene, against libm, sums done by hand, and statistics.
#include "support/expressions.h"

#define CHECK_ALL(checks, tolerance) run_checks((Setting){0}, checks, COUNT_OF(checks), tolerance)

static void scalar_functions_agree_with_libm(void **state)
{
    const Check checks[] = {
        {"set(PI + M_PI + M_TWO_PI, M_PI_2 - M_PI_4, M_E)", {4 * M_PI, M_PI / 4, exp(1)}},
        {"set(M_SQRT2 - M_SQRT1_2, M_LN2, M_LN10)", {sqrt(0.5), log(2), log(10)}},
        {"set(M_SQRT3, M_LOG2E, M_LOG10E)", {sqrt(3), 1 / log(2), 1 / log(10)}},
        {"select(s < 2, {1, 2, 3}, 0) + select(s > 2, 1, 5) / 2", {3, 4, 5}},
        {"sin({0.5, -2, 1000})", {sin(0.5), sin(-2), sin(1000)}},
        {"cos({0.5, -4, 1000})", {cos(0.5), cos(-4), cos(1000)}},
        {"tan({0.5, -2, 1.5})", {tan(0.5), tan(-2), tan(1.5)}},
        {"asin({0.5, -1, 0.01})", {asin(0.5), asin(-1), asin(0.01)}},
        {"acos({0.5, -1, 1})", {acos(0.5), M_PI, 0}},
        {"set(acos(1.000001), asin(-1.000001), atan(1, -2))", {0, -M_PI / 2, atan2(1, -2)}},
        {"atan({0.5, -20, 1})", {atan(0.5), atan(-20), atan(1)}},
        {"atan2({-1, 0, 0}, {-2, -1, 0})", {atan2(-1, -2), M_PI, 0}},
        {"sinh({0.09, -2, 0.11})", {sinh(0.09), sinh(-2), sinh(0.11)}},
        {"cosh({0, -2, 1})", {1, cosh(2), cosh(1)}},
        {"tanh({0.5, -200, 9})", {tanh(0.5), -1, tanh(9)}},
        {"exp({1.5, -1000, 0})", {exp(1.5), 0, 1}},
        {"exp(80) / 1e34", GREY(exp(80) / 1e34)},
        {"log({0.3, 1, 1e30})", {log(0.3), 0, log(1e30)}},
        {"log10({1000, 2, 1e-20})", {3, log10(2), -20}},
        {"sqrt({2, 0, 81})", {sqrt(2), 0, 9}},
        {"cbrt({-27, 0, 2})", {-3, 0, cbrt(2)}},
        {"pow({2, -2, 0}, {0.3, 3, 0})", {pow(2, 0.3), -8, 1}},
        {"pow({2, -1.125, -1.125}, {-3, 17, 18})", {0.125, pow(-1.125, 17), pow(-1.125, 18)}},
        {"pow({0, 1, 4}, 2.5)", {0, 1, 32}},
        {"set(sqrt(-1), log(0), log10(-1))", GREY(0)},
        {"pow({-2, 0, 0}, {0.5, -1, -0.5})", GREY(0)},
        {"set(radians(90), degrees(1), 0)", {M_PI / 2, 180 / M_PI, 0}},
        {"floor({1.5, -1.5, -2})", {1, -2, -2}},
        {"ceil({1.5, -1.5, 2})", {2, -1, 2}},
        {"trunc({1.7, -1.7, 1e10}) / {1, 1, 1e10}", {1, -1, 1}},
        {"rint({2.5, -3.5, 2.6})", {2, -4, 3}},
        {"round({2.5, -2.5, 1.4})", {3, -3, 1}},
        {"round({0.49999997, 8388609, 0}) - {0, 8388609, 0}", GREY(0)},
        {"frac({1.25, -1.25, 3})", {0.25, 0.75, 0}},
        {"sign({-3, 0, 0.1}) + set(sign(-7), abs(-7), abs(-0.5))", {-2, 7, 1.5}},
        {"{5.5, -5.5, 7} % {2, 2, -4} + {1, 2, 3} % 2", {2.5, -1.5, 4}},
        {"set(isnan(exp(1e3) - exp(1e3) * 1), isnan(s), isfinite(s) + 2 * isfinite(1e38 * 1e38))", {1, 0, 1}},
        {"set(min(3, 2), min(3, 2.5, 4), min(4, 3, 2, 1))", {2, 2.5, 1}},
        {"set(max(3, 2) / 2, max(3, 2.5, 4), max(1, 2, 3, 4.5))", {1, 4, 4.5}},
        {"set(clamp(7, 0, 5), clamp(-0.5, 0, 1), clamp(0.5, 0, 1))", {5, 0, 0.5}},
        {"set(lerp(2, 4, 1.5), avg(1, 2), avg(1, 2, 6) + avg(0.5))", {5, 1.5, 3.5}},
        {"fit({-1, 1, 9}, 0, 4, 10, 2)", {10, 8, 2}},
        {"efit({-1, 1, 9}, 0, 4, 10, 2)", {12, 8, -8}},
        {"set(fit(1, 4, 0, 0, 8), fit(1, 2, 2, 5, 6), fit(3, 2, 2, 5, 6))", {6, 5, 6}},
        {"set(fit01(0.25, 2, 6), fit10(0.25, 2, 6), fit11(0.5, 2, 10))", {3, 5, 8}},
        {"smooth(1, 5, {0, 2, 6})", {0, 5.0 / 32, 1}},
        {"set(smooth(1, 1, 0), smooth(1, 1, 2), smooth(0, 2, 1, 1))", {0, 1, 0.5}},
    };
    CHECK_ALL(checks, 5e-6);
}

static void vectors_and_matrices_follow_linear_algebra(void **state)
{
    static const char preface[] = "matrix3 A = {1, 2, 3, 0, 1, 4, 5, 6, 0};\n"
                                  "matrix B = {2, 0, 0, 1, 0, 3, 0, 0, 1, 0, 4, 0, 5, 6, 7, 1};";
    static const Check checks[] = {
        {"set(dot({1, 2}, {3, 4}), dot({1, 2, 3}, {4, 5, 6}), dot({1, 2, 3, 4}, {1, 1, 1, 2}))", {11, 32, 14}},
        {"cross({1, 2, 3}, {4, 5, 6})", {-3, 6, -3}},
        {"set(length({3, 4}), length2({1, 2, 3}), length({1, 1, 1, 1}) + length(-1.0))", {5, 14, 3}},
        {"set(distance({1, 1, 1}, {3, 4, 7}), distance2({1, 1}, {2, 3}), 0)", {7, 5, 0}},
        {"normalize({0, 3, 4}) + normalize({0, 0, 0})", {0, 0.6, 0.8}},
        {"set(min({3, 1, 2}), max({1, 2, 3, 4}), sum({1, 2}))", {1, 4, 3}},
        {"set(product({2, 3, 4}), avg({1, 2, 6}), avg({1, 2}) + avg({1, 2, 3, 4}))", {24, 3, 4}},
        {"min({1, 5, 3}, {4, 2, 3}) + max({1, 5, 3}, 2) + clamp({-1, 0.5, 2}, 0, 1)", {3, 7.5, 7}},
        {"lerp({1, 2, 3}, {3, 6, 9}, {0, 0.5, 1}) + lerp({0, 0, 0}, {2, 4, 6}, 0.5)", {2, 6, 12}},
        {"vector v = {1, 2, 3}; setcomp(v, getcomp(v, 2), 0); float x, y, z; assign(x, y, z, v); return set(y, z, x);",
         {2, 3, 3}},
        {"{1, 1, 2} * A", {11, 15, 7}},
        {"{1, 2, 3} * B", {10, 12, 19}},
        {"({1, 2, 3, 2} * B).xzw", {15, 26, 3}},
        {"{1, 0, 0} * (A * transpose(A))", {14, 14, 17}},
        {"{0, 1, 0} * (2 * A - A / 2 + -A + ident() + lerp(A, A * 3, 0.25))", {0, 3, 8}},
        {"set(determinant(A), determinant(B), determinant(matrix3(2)))", {1, -15, 8}},
        {"{1, 0, 0} * invert(A)", {-24, 18, 5}},
        {"vector4 h = {15, 18, 26, 3}; return (h * invert(B)).xyz;", {1, 2, 3}},
        {"matrix m = B; setcomp(m, 9, 1, 2); return set(m.yz, getcomp(m, 3, 1), getcomp(A, 2, 0));", {9, 6, 5}},
        {"{0, 1, 0} * outerproduct({1, 2, 3}, {4, 5, 6}) * set({0, 1, 0}, {0, 0, 1}, {1, 0, 0})", {12, 8, 10}},
        {"qrotate(quaternion(PI / 2, {0, 0, 2}), {1, 2, 3})", {-2, 1, 3}},
        {"{1, 2, 3} * qconvert(qmultiply(quaternion(PI / 2, {1, 0, 0}), quaternion(PI / 2, {0, 0, 1})))", {-2, -3, 1}},
        {"{0, 3, 4} * dihedral({0, 3, 4}, {2, 0, 0})", {5, 0, 0}},
        {"{1, 2, 3} * dihedral({1, 2, 3}, {-1, -2, -3})", {-1, -2, -3}},
        {"matrix m = 1; scale(m, {2, 3, 4}); rotate(m, PI / 2, {0, 0, 1}); translate(m, {1, 1, 1}); "
         "return ptransform({1, 1, 1}, m);",
         {-2, 3, 5}},
        {"{1, 1, 1} * set(1, 2, 3, 4, 5, 6, 7, 8, 9) * set(1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 3, 0, 4, 5, 6, 1)",
         {16, 35, 60}},
        {"vtransform({1, 2, 3}, B)", {5, 6, 12}},
        {"ntransform({2, 3, 9}, B)", {1, 1, 2}},
    };
    run_checks((Setting){.preface = preface}, checks, COUNT_OF(checks), 5e-6);
}

static void arrays_and_splines_give_known_values(void **state)
{
    static const Check checks[] = {
        {"int a[] = {1}; append(a, 2); push(a, 3); append(a, a); return set(len(a), a[3], sum(a));", {6, 1, 12}},
        {"int a[] = {1, 2}; insert(a, 1, a[0] + 6); insert(a, -1, 8); return set(a[1], a[2], a[3]);", {7, 8, 2}},
        {"int a[] = {1, 2, 3, 4}; int x = pop(a), y = removeindex(a, 0), z = pop(a, -2); return set(x, y, z) + a[0];",
         {7, 4, 5}},
        {"int a[] = {1, 2}; return set(isvalidindex(a, -2), isvalidindex(a, 2), len(slice(a, 1, 0)));", {1, 0, 0}},
        {"float a[] = {3, 1, 2, -1}, b[] = reverse(sort(a)); return set(b[0], b[1], b[3]);", {3, 2, -1}},
        {"float a[] = {3, 1, 8}; return set(min(a), max(a), avg(a));", {1, 8, 4}},
        {"string w[] = {'a', 'b'}; int a[] = {5, 6, 6}; return set(find(w, 'b'), find(a, 6), find(a, 7) < 0);",
         GREY(1)},
        {"set(lspline(0.75, 0, 2, 8), spline('linear', 2, 1, 3), spline('constant', 0.6, 1, 2, 3))", {5, 3, 2}},
        // Catmull and Rom's spline reproduces a parabola, and a B-spline lifts it by a third.
        {"set(spline(0.25, 0, 1, 4, 9, 16), cspline(1, 0, 1, 4, 9), spline('bspline', 0.5, 0, 1, 4, 9))",
         {2.25, 4, 2.25 + 1.0 / 3}},
        {"vector keys[] = {{0, 0, 0}, {2, 4, 6}}; return spline('linear', 0.5, keys);", {1, 2, 3}},
        {"float k[] = {0, 4, 2}, at[] = {0, 0.2, 1}; return set(spline('linear', 0.1, k, at), spline('linear', 0.6, k, "
         "at), spline('constant', 0.6, k, at));",
         {2, 3, 4}},
        {"float k[] = {0, 1, 4, 9}, at[] = {0, 1, 2, 3}; return spline('cubic', 1.5, k, at);", GREY(2.25)},
        {"float none[], one[] = {7}; return set(spline(0.5, none), spline(0.5, one), avg(none));", {0, 7, 0}},
    };
    CHECK_ALL(checks, 5e-6);
}

static void colours_and_optics_give_known_values(void **state)
{
    // From air into glass at the angle whose sine is 0.6.
    double inside = sqrt(1 - 0.4 * 0.4), across = (0.8 - 1.5 * inside) / (0.8 + 1.5 * inside);
    double along = (1.5 * 0.8 - inside) / (1.5 * 0.8 + inside), reflected = (across * across + along * along) / 2;
    const Check checks[] = {
        {"set(luminance({1, 0, 0}), luminance({0, 1, 0}), luminance({1, 1, 1}))", {0.2126, 0.7152, 1}},
        {"hsvtorgb(set(1.0 / 12, 0.5, 2))", {2, 1.5, 1}},
        {"hsvtorgb(-0.25, 1, 1)", {0.5, 0, 1}},
        {"rgbtohsv({2, 1, 1.5})", {11.0 / 12, 0.5, 2}},
        {"rgbtohsv(0, 1, 0.5) + rgbtohsv({0.5, 0, 1})", {5.0 / 12 + 0.75, 2, 2}},
        {"rgbtohsv({0, 0, 0}) + rgbtohsv({3, 3, 3})", {0, 0, 3}},
        {"set(luminance(blackbody(3000, 2)), luminance(blackbody(0)), luminance(blackbody(1e9)))", {2, 1, 1}},
        {"frontface(UP, DOWN) + 2 * frontface(UP, -DOWN) + 8 * frontface({1, 0, 0}, DOWN, -UP)", {-8, 0, -1}},
        {"reflect(2 * DOWN, UP)", {1.2, 0, 1.6}},
        {"refract(DOWN, UP, 1 / 1.5)", {0.4, 0, -inside}},
        {"refract(DOWN, UP, 2)", {0.6, 0, 0.8}},
        {"float r, t, r0; fresnel(-UP, UP, 1 / 1.5, r0, t); fresnel(DOWN, UP, 1 / 1.5, r, t); return set(r, t, r0);",
         {reflected, 1 - reflected, 0.04}},
        {"float r, t; vector a, b; fresnel(DOWN, UP, 1 / 1.5, r, t, a, b); return set(a.z, b.x, r);",
         {0.8, 0.4, reflected}},
        {"float r, t; fresnel(DOWN, UP, 2, r, t); return set(r, t, 0);", {1, 0, 0}},
        {"set(atten(3, 0), atten(3, 3), atten(3, 9))", {1, 0.5, 0.25}},
        {"set(diffuseBRDF(-DOWN, UP), diffuseBRDF(DOWN, UP), diffuseBRDF(-DOWN, UP, UP, 0))", {0.8, 0, 0.8}},
        {"set(specularBRDF(-DOWN, UP, UP, 0.25), phongBRDF(-DOWN, UP, UP, 0.25), phongBRDF(-DOWN, UP, UP, 3))",
         {0.81, 0.4096, 0.512}},
        {"set(blinnBRDF(-DOWN, UP, UP, 0.5), blinnBRDF(UP, UP, UP, 0.1), blinnBRDF(DOWN, UP, UP, 0.5))",
         {pow(0.25 / (0.9 * (0.25 - 1) + 1), 2), 1, 0}},
    };
    run_checks((Setting){.preface = "vector UP = {0, 0, 1}, DOWN = {0.6, 0, -0.8};"}, checks, COUNT_OF(checks), 2e-5);
}

// The CIE's illuminant A is a black body at 2856 K with x = 0.44757 and y = 0.40745.
static void a_black_body_has_its_colour(void **state)
{
    static const Check checks[] = {{"blackbody(2856)", {1.845, 0.826, 0.233}}};
    CHECK_ALL(checks, 0.005);
}

enum { POINTS = 4096 };

// Row k has statements[k], which set Cf, at points `p` spread over many cells on both sides of 0.
static Shot shoot_rows(const char *const *statements, size_t count)
{
    const char *body = "";
    for (size_t k = 0; k < count; ++k)
        body = text("%sif (row == %zu) { %s; }\n", body, k, statements[k]);
    save_text("shader.vfl",
              text("surface rows() { int row = (1 - t) * %zu;\n"
                   "vector4 h = frac(floor(s * %d) * {0.8566749, 0.7338919, 0.6287067, 0.5385973}) * 400 - 200.1;\n"
                   "vector p = h; int seed; float f1, f2, f3, f4; vector a, b;\n%s"
                   "Cf = isfinite(sum(Cf)) ? Cf : -999; }",
                   count, POINTS, body));
    return shoot_with(STRETCHED SHADED SQUARE, classic_options(POINTS, count));
}

typedef struct {
    double least, most, mean, spread;
} Summary;

static Summary summarise(Shot shot, size_t row, size_t channel)
{
    Summary result = {INFINITY, -INFINITY, 0, 0};
    for (size_t x = 0; x < POINTS; ++x) {
        double value = pixel_of(shot, x, row)[channel];
        result = (Summary){fmin(result.least, value), fmax(result.most, value), result.mean + value / POINTS,
                           result.spread + value * value / POINTS};
    }
    result.spread = sqrt(fmax(result.spread - result.mean * result.mean, 0));
    return result;
}

static void assert_within(double value, double low, double high, const char *what, const char *code)
{
    if (!(value >= low && value <= high))
        fail_msg("%s: the %s is %g, outside %g to %g", code, what, value, low, high);
}

static void noises_are_centred_bounded_and_continuous(void **state)
{
    static const struct {
        const char *call;
        double low, high;
    } noises[] = {{"noise(h.x)", 0, 1},
                  {"noise(h.x, h.y)", 0, 1},
                  {"noise(h.xyz)", 0, 1},
                  {"noise(h)", 0, 1},
                  {"noise(h.xyz).z", 0, 1},
                  {"xnoise(h.xyz)", 0, 1},
                  {"xnoise(h).y", 0, 1},
                  {"pnoise(h.xyz, 9, 10, 11)", 0, 1},
                  {"pnoise(h, {5, 6, 7, 8})", 0, 1},
                  {"onoise(h.xyz)", -1, 1},
                  {"onoise(h.xyz, 2, 0.5, 1).y", -1.75, 1.75},
                  {"snoise(h.xyz)", -1.7, 1.7},
                  {"anoise(h.xyz)", 0, 1}};
    const char *rows[COUNT_OF(noises)];
    for (size_t k = 0; k < COUNT_OF(noises); ++k)
        rows[k] = text("for (int k = 0; k < 17; ++k, h += {0.004, 0.003, 0.002, 0.005}) { f1 = %s; "
                       "Cf = set(f1, k ? max(Cf.y, abs(f1 - Cf.x)) : 0, 0); }",
                       noises[k].call);
    Shot shot = shoot_rows(rows, COUNT_OF(rows));
    for (size_t k = 0; k < COUNT_OF(noises); ++k) {
        Summary values = summarise(shot, k, 0);
        double low = noises[k].low, range = noises[k].high - low;
        const char *call = noises[k].call;
        assert_within(values.least, low, low + 0.3 * range, "least", call);
        assert_within(values.most, low + 0.7 * range, low + range + 1e-6, "most", call);
        if (call[0] != 'a')
            assert_within((values.mean - low) / range, 0.48, 0.52, "mean's share of the range", call);
        assert_within(values.spread / range, 0.06, 0.22, "spread's share of the range", call);
        assert_within(summarise(shot, k, 1).most / range, 1e-4, 0.03, "largest step", call);
    }
}

static void noises_keep_their_laws(void **state)
{
    // Each gives three values that must be 0.
    static const char *const laws[] = {
        "Cf = pnoise(p, {3, 4, 5}) - pnoise(p + {3, -8, 5}, 3, 4, 5)",
        "Cf = pnoise(h, 2, 3, 1, 4) - pnoise(h + {2, 3, 1, -4}, {2, 3, 1, 4})",
        "Cf = set(pnoise(p.x, 7) - pnoise(p.x + 7, 7.0), pnoise(p.x, p.y, 2, 3) - pnoise(p.x - 2, p.y + 3, 2, 3), 0)",
        "Cf = onoise(p, 0, 0.5, 1) - onoise(p)",
        "Cf = set(snoise(p, 3, 0, 1) - snoise(p), anoise(p, 0, 1, 2) - pow(anoise(p), 2), noise(p.xy) - noise(p.x, "
        "p.y))",
        "p /= 64; for (int k = 0; k < 3; ++k) { a = 0; a[k] = 1.0 / 1024; Cf.x += 16 * (curlnoise(p + a) - curlnoise(p "
        "- "
        "a))[k]; } Cf.y = curlnoise(p) == 0",
        "h /= 64; for (int k = 0; k < 3; ++k) { vector4 d = 0; d[k] = 1.0 / 1024; Cf.x += 16 * (curlnoise(h + d) - "
        "curlnoise(h - d))[k]; } Cf.y = curlnoise(h) == 0",
        "vnoise(p, 1, seed, f1, f2, a, b); Cf = set(distance(p, a) - f1, distance(p, b) - f2, f1 > f2 || a == b)",
        "vnoise(p, 0, seed, f1, f2, a, b); Cf = a - floor(p) - 0.5",
        "int own; vnoise(p, 1, seed, f1, f2, a, b); wnoise(a, own, f3, f4); Cf = set(f3, own != seed, 0)",
        "wnoise(p, seed, a.x, a.y); wnoise(p, seed, f1, f2, f3, f4); Cf = set(f1 - a.x, f2 - a.y, f2 > f3 || f3 > f4)",
        "vnoise(p.x, 1, seed, f1, f2, a.x, b.x); wnoise(p.x, seed, f3, f4); "
        "Cf = set(abs(p.x - a.x) - f1, abs(p.x - b.x) - f2, f3 - f1)",
        "vnoise(p.x, p.y, 1, 1, seed, f1, f2, a.x, a.y, b.x, b.y); wnoise(p.x, p.y, seed, f3, f4); "
        "Cf = set(distance(p.xy, a.xy) - f1, distance(p.xy, b.xy) - f2, f4 - f2)",
        "Cf = set(random(p) - random(floor(p) + 0.5), rand(p) == rand(p + 0.01), rand(0 * p.x) - rand(0.0))",
    };
    Shot shot = shoot_rows(laws, COUNT_OF(laws));
    for (size_t k = 0; k < 3 * COUNT_OF(laws); ++k) {
        Summary values = summarise(shot, k / 3, k % 3);
        assert_within(fmax(values.most, -values.least), 0, 1e-3, text("error in channel %zu", k % 3), laws[k / 3]);
    }
}

static void random_numbers_are_uniform_and_independent(void **state)
{
    static const char *const rows[] = {
        "Cf = random(p)",
        "Cf = random(int(s * 4096))",
        "Cf = set(random(s * 4096), random(p.x, p.y), random(h))",
        "Cf = rand(p)",
        "Cf = set(rand(s), rand(s, 1), rand(h).w)",
        "Cf = nrandom()",
        "for (int k = 0; k < 3; ++k) Cf[k] = nrandom()",
        "nrandom(f1, f2); Cf = set(f1, f2, nrandom())",
    };
    Shot shot = shoot_rows(rows, COUNT_OF(rows));
    for (size_t k = 0; k < 3 * COUNT_OF(rows); ++k) {
        Summary values = summarise(shot, k / 3, k % 3);
        double covariance = 0;
        for (size_t x = 0; x < POINTS; ++x)
            covariance += (pixel_of(shot, x, k / 3)[k % 3] - 0.5) * (pixel_of(shot, x, k / 3)[(k + 1) % 3] - 0.5);
        assert_within(values.least, 0, 0.01, "least", rows[k / 3]);
        assert_within(values.most, 0.99, 1, "most", rows[k / 3]);
        assert_within(values.mean, 0.48, 0.52, "mean", rows[k / 3]);
        assert_within(values.spread * sqrt(12), 0.96, 1.04, "spread, over a uniform one's", rows[k / 3]);
        assert_within(12 * covariance / POINTS, -0.07, 0.07, "correlation", rows[k / 3]);
    }
}

RUN_TESTS(TEST(scalar_functions_agree_with_libm), TEST(vectors_and_matrices_follow_linear_algebra),
          TEST(arrays_and_splines_give_known_values), TEST(colours_and_optics_give_known_values),
          TEST(a_black_body_has_its_colour), TEST(noises_are_centred_bounded_and_continuous),
          TEST(noises_keep_their_laws), TEST(random_numbers_are_uniform_and_independent))

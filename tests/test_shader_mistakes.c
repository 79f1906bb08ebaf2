// What a user is told about a shader that is wrong, too large, or does not end.
#include "support/expressions.h"

#include <stdio.h>
#include <time.h>

#define MAIN(body) "surface x()\n{\n" body "\n}\n"

// The message of a scene with this shader, which must be refused as bad input.
static const char *refusal(const char *source, bool renders)
{
    TesseraOptions options = classic_options(2, 2);
    TesseraError error = {0};
    TesseraScene *scene = NULL;
    TesseraPicture *picture = NULL;
    save_text("shader.vfl", source);
    TesseraStatus status = tessera_load_scene(save_text("scene.pbrt", ORTHO SHADED SQUARE), &options, &scene, &error);
    if (renders) {
        assert_int_equal(status, TESSERA_OK);
        status = tessera_render(scene, &options, &picture, &error);
    }
    tessera_free_picture(picture);
    tessera_free_scene(scene);
    if (status != TESSERA_BAD_INPUT)
        fail_msg("%.300s\ngave status %d: %s", source, status, error.message);
    return text("%s", error.message);
}

static void assert_says(const char *message, const char *words)
{
    if (!strstr(message, words))
        fail_msg("\"%s\" is not in:\n%s", words, message);
}

// An @ marks where the caret belongs.
static void check_mistake(const char *marked, const char *words)
{
    const char *mark = strchr(marked, '@'), *start = marked;
    int line = 1;
    for (const char *c = marked; c < mark; ++c) {
        if (*c == '\n' || (*c == '\r' && c[1] != '\n')) {
            ++line;
            start = c + 1;
        }
    }
    int column = (int)(mark - start), rest = (int)strcspn(mark + 1, "\r\n");
    const char *message = refusal(text("%.*s%s", (int)(mark - marked), marked, mark + 1), false);
    assert_says(message, text("shader.vfl:%d: ", line));
    assert_says(message, text("\n%.*s%.*s\n%*s^", column, start, rest, mark + 1, column, ""));
    assert_says(message, words);
}

static void mistakes_are_pointed_at(void **state)
{
    static const char *const cases[][2] = {
        {MAIN("Cf = @nomalize(N);"), "mean normalize?"},
        {MAIN("float height; Cf = @heigth;"), "mean height?"},
        {MAIN("@vectr v;"), "mean vector?"},
        {MAIN("@retrun;"), "mean return?"},
        {"@surfce x() {}", "mean surface?"},
        {"struct A { float size; }\n" MAIN("A a; Cf = a.@sise;"), "mean size?"},
        {MAIN("Cf = irradiance(P, N, @\"sampels\", 4);"), "mean samples?"},
        {"#@inclde \"a.h\"", "mean include?"},
        {MAIN("Cf = @1\nOf = 1;"), "expected `;`"},
        {MAIN("Cf = (1 + @;"), "expected a value"},
        {MAIN("Cf = set(1, 2 @3);"), "expected `,` or `)`"},
        {"surface x()\n@{\nif (s) {\n}", "never closed"},
        {MAIN("@/* Cf = 1;"), "never closed"},
        {MAIN("string w = @\"open;"), "closing quote"},
        {MAIN("string w = @\xe2\x80\x9c"
              "a\";"),
         "typographic"},
        {MAIN("Cf = @1.2.3;"), "not a number"},
        {MAIN("Cf = @1e99;"), "too large"},
        {MAIN("Cf = @$F;"), "means nothing"},
        {MAIN("float f = @P;"), "take a component"},
        {MAIN("Cf = @\"red\";"), "expected vector"},
        {MAIN("Cf = @{1, 2, 3, 4, 5};"), "cannot be vector"},
        {MAIN("Cf = P @< 1;"), "cannot take vector and int"},
        {MAIN("Cf = @cross(P);"), "vector cross(vector a; vector b)"},
        {MAIN("Cf = s @? 1 : \"a\";"), "no type in common"},
        {MAIN("if (@F) return;"), "cannot be a condition"},
        {MAIN("Cf = P.@w;"), "has no .w"},
        {MAIN("Cf = P[@3];"), "no component 3"},
        {MAIN("Cf = s@[0];"), "cannot be indexed"},
        {MAIN("Cf.@xx = 1;"), "twice"},
        {MAIN("@P = 0;"), "surface shader cannot change P"},
        {MAIN("Cf = @Ps;"), "surface shader has no Ps"},
        {"light x() { @illuminance (P) {} }", "light shader has no illuminance"},
        {"void f(const float a) { @a = 1; }", "is const"},
        {"void f(float a) { a = 1; }\n" MAIN("const float c = 2; f(@c);"), "is const"},
        {"void f(float a) { a = 1; }\n" MAIN("int i; f(@i);"), "must be float, not int"},
        {MAIN("@1 = 2;"), "not a variable"},
        {MAIN("float a; int @a;"), "already declared, at line 3"},
        {MAIN("{ float gone; } Cf = @gone;"), "no variable named gone"},
        {MAIN("Cf = @noise;"), "needs ( )"},
        {MAIN("Cf = @s(1);"), "not a function"},
        {MAIN("Cf = @__position();"), "no function named"},
        {MAIN("float a[@3];"), "without a size"},
        {MAIN("void @v;"), "cannot be void"},
        {MAIN("@break;"), "not inside a loop"},
        {MAIN("@return 1;"), "must return nothing"},
        {MAIN("foreach (float v; @P) {}"), "needs an array"},
        {MAIN("Cf = @spline(\"wiggly\", s, 1, 2);"), "catmull-rom"},
        {MAIN("string w = s ? \"a\" : \"b\"; Cf = texture(w @+ \".png\");"), "joined before rendering"},
        {"float @f() { }", "has no return"},
        {"int f(int n) { return @f(n - 1); }", "do not recurse"},
        {"void f() {}\nvoid @f() {}", "already defined"},
        {"void f(float @a = 1) {}", "defaults"},
        {"struct A { float a; A @next; }", "cannot hold itself"},
        {"struct A { float a[]; }\nA many@[];", "cannot hold arrays"},
        {"surface x(vector c = @reflectlight(0, 1)) {}", "cannot ask for light"},
        {MAIN("") "@fog y() {}", "one shader"},
        {"float a = 1@;\n", "no shader"},
        {"#include @\"missing.h\"", "missing.h:"},
        {"#@if 1\n" MAIN(""), "no #endif"},
        {"#@else", "no #if"},
        {"#if 1 + @*\n#endif", "whole number"},
        {"#@error too old", ": #error too old"},
        {"#define F(a, b) a\n" MAIN("Cf = @F(1);"), "takes 2 arguments"},
        {"#define BAD nothing\n" MAIN("Cf = @BAD;"), "named nothing"},
        {"/* a\r\nb */\r\n#define A \\\r\n1\r\nfloat a = @b;\r\n", "no variable"},
        {"// a\r\rfloat a = @b;\rfloat c;", "no variable"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i)
        check_mistake(cases[i][0], cases[i][1]);
}

static void messages_fit_the_file(void **state)
{
    assert_says(refusal("\tstring w = \"\xc3\xa9\" + b;", false), "\n\t                 ^");
    assert_says(refusal("\xff\xfes", false), "UTF-16");
    assert_says(refusal("", false), "shader.vfl:1: there is no shader");
    save_text("broken.h", "\n\nfloat a = b;");
    assert_says(refusal("#include \"broken.h\"", false), "broken.h:3: ");
}

// In the kth copy, @ stands for k and $ for k + 1.
static const char *repeated(const char *form, size_t count)
{
    size_t room = count * (strlen(form) + 32) + 1, used = 0;
    char *all = SCRATCH(char, room);
    for (size_t k = 0; k < count; ++k) {
        for (const char *c = form; *c; ++c) {
            if (*c == '@' || *c == '$')
                used += (size_t)snprintf(all + used, room - used, "%zu", k + (*c == '$'));
            else
                all[used++] = *c;
        }
    }
    return all;
}

static void limits_are_refused_quickly(void **state)
{
    enum { MANY = 50000 };
    const char *const cases[][2] = {
        {repeated("// A comment that makes the file long.\n", 4 * (size_t)MANY), "bytes"},
        {text(MAIN("Cf = %s1;"), repeated("(", MANY)), "nested too deeply"},
        {text(MAIN("Cf = %s1;"), repeated("- ", MANY)), "nested too deeply"},
        {text(MAIN("%s"), repeated("{", MANY)), "nested too deeply"},
        {text(MAIN("%s;"), repeated("if (s) ; else ", MANY)), "nested too deeply"},
        {text(MAIN("%s"), repeated("void f@() {", MANY)), "nested too deeply"},
        {text(MAIN("Cf = 1%s;"), repeated("+ s", MANY)), "operations deep"},
        {text(MAIN("Cf = P%s;"), repeated(".xyz", MANY)), "operations deep"},
        {text(MAIN("%s"), repeated("Cf += s;", MANY)), "too large"},
        {text(MAIN("float a[] = {%s};"), repeated("1,", 257)), "at most 256"},
        {text(MAIN("string w = \"ab\"; %s"), repeated("w += w;", 64)), "bytes"},
        {text(MAIN("string w; %s"), repeated("w = \"@\";", 2000)), "different strings"},
        {text(MAIN("%s"), repeated("F += phong(@);", 100)), "BSDFs"},
        {text(MAIN("%s"), repeated("matrix a@[]; a@[s] = 1; Cf *= a@[t];", 20)), "arrays take more"},
        {text("void f0() {} %s" MAIN("f64();"), repeated("void f$() { f@(); f@(); }", 64)), "too large"},
        {text("void f0() {} %s" MAIN("f9000();"), repeated("void f$() { f@(); }", 9000)), "nested too deeply"},
        {text("struct A0 { int a; } %s", repeated("struct A$ { A@ a, b; }", 64)), "at most 256"},
        {text("struct A0 { int a; } %s" MAIN("A50000 a;"), repeated("struct A$ { A@ a; }", MANY)), "structs"},
        {repeated("struct A@ { int a; } A@ a@[];", MANY), "structs"},
        {text("surface x(%s) {}", repeated("float p@;", MANY)), "parameters"},
        {text("%s M64", repeated("#define M$ M@ M@\n", 64)), "words and signs"},
        {text("%s M9000", repeated("#define M$ M@\n", 9000)), "nested"},
        {text("#define D(a) a a\n%s 1 %s", repeated("D(", 64), repeated(")", 64)), "words and signs"},
        {text("#if %s", repeated("(", MANY)), "nested"},
        {"#include \"shader.vfl\"\n#include \"shader.vfl\"", "includes itself"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        clock_t start = clock();
        const char *message = refusal(cases[i][0], false);
        assert_says(message, "shader.vfl:");
        assert_says(message, cases[i][1]);
        if (clock() - start > 10 * CLOCKS_PER_SEC)
            fail_msg("this took too long: %s", message);
    }
}

static void runaway_shaders_are_stopped(void **state)
{
    static const char *const cases[][2] = {
        {MAIN("while (s >= 0) Cf += 1;"), "does not end"},
        {MAIN("for (;;) {}"), "does not end"},
        {MAIN("while (Cf.x < 1) Cf += reflectlight(-1, 1);"), "rays without end"},
        {MAIN("float a[]; a[256 + int(s)] = 1; Cf = len(a);"), "more than 256 elements"},
        {MAIN("bsdf b; for (int k = 0; k < 999; ++k) b += phong(k); Cf = albedo(b);"), "BSDFs"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        const char *message = refusal(cases[i][0], true);
        assert_says(message, "shader.vfl:3: ");
        assert_says(message, cases[i][1]);
    }
}

static void bad_indices_and_divisors_are_harmless(void **state)
{
    static const Check checks[] = {
        {"float a[] = {1, 2}; return set(a[2 + zero], a[zero - 3], a[least]) + a[most];", GREY(0)},
        {"float a[] = {1, 2}; a[zero - 3] = 9; a[least] = 9; return set(len(a), a[0], a[1]);", {2, 1, 2}},
        {"float a[] = {1}; resize(a, least); return set(pop(a), removeindex(a, most), len(a));", GREY(0)},
        {"float a[] = {1}; insert(a, least, 5); return set(len(a), a[0], len(a[least:most]));", {2, 5, 2}},
        {"vector v = 1; v[zero + 3] = 9; v[least] = 9; return v + v[most] + v[zero - 1];", GREY(1)},
        {"matrix3 m = 1; setcomp(m, 9, 3, 0); setcomp(m, 9, most, least); return getcomp(m, 3, 0) + {1, 1, 1} * m;",
         GREY(1)},
        {"set(1 / zero, 1 % zero, 1.0 / zero)", GREY(0)},
        {"{1, 2, 3} / set(zero, 2, zero) + {1, 2, 3} / zero + 1.5 % zero", {0, 1, 0}},
        {"{1, 2, 3} % set(zero, zero, 2) + {1, 2, 3} % zero", {0, 0, 1}},
        {"set(least / (zero - 1) == least, least % (zero - 1), 1 << 32 + zero)", {1, 0, 1}},
        {"float huge = 1e38 * (zero + 1e38); return set(int(huge) > 0, int(-huge) == least, int(huge - huge));",
         {1, 1, 0}},
        {"{1, 2, 3} * invert(matrix3(zero)) + {1, 2, 3} * (matrix3(1) / zero)", GREY(0)},
        {"vector far = 1e30 + zero; return set(abs(noise(far) - 0.5) <= 0.5, pnoise(-far, far) >= 0, abs(sin(far.x)) "
         "<= 1);",
         GREY(1)},
    };
    run_checks((Setting){.parameters = "int zero = 0, most = 0x7fffffff, least = 0x80000000"}, checks, COUNT_OF(checks),
               0);
}

RUN_TESTS(TEST(mistakes_are_pointed_at), TEST(messages_fit_the_file), TEST(limits_are_refused_quickly),
          TEST(runaway_shaders_are_stopped), TEST(bad_indices_and_divisors_are_harmless))

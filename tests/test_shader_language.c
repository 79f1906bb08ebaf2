// What the shading language's constructs mean, by the values that they give.
#include "shading/shader.h"
#include "support/expressions.h"

#define EXACT 1e-6

static void values_convert_and_combine(void **state)
{
    static const Check checks[] = {
        {"set(0x1F, 010, 1e2)", {31, 8, 100}},
        {"set(.5, 2., 1.5e-1f)", {0.5, 2, 0.15}},
        {"int i; vector v; matrix m; string w; return v + set(i, m.xx, w == '');", {0, 0, 1}},
        {"set(int(2.9), (int)-2.9, float(7) / two)", {2, -2, 3.5}},
        {"vector2 u = {1, 2}; return u;", {1, 2, 0}},
        {"vector4 h = {1, 2, 3}, g = set(5, 6); return set(h.z, h.w, g.w);", {3, 1, 1}},
        {"vector4 h = {1, 2, 3, 4}; vector2 u = h; return vector(h) + u;", {2, 4, 3}},
        {"matrix m = 2; matrix3 n = m; m = n; return set(m.zz, m.xy, m.aa);", {2, 0, 1}},
        {"matrix3 m = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}; m.zx += 1; return set(m.xy, m.yz, m.zx);", {2, 6, 8}},
        {"vector4 h = {1, 2, 3, 4}; return h.wzx + h.rga + h.yyy;", {7, 7, 7}},
        {"vector v = {1, 2, 3}; v.zx = v.xy; v.g *= 5; return v;", {2, 10, 1}},
        {"vector v = {1, 2, 3}; v.zyx = v; return v;", {3, 2, 1}},
        {"vector v = {1, 2, 3}; v.zy.x = 9; v[two - 1]++; v[0] = v[two]; return v;", {9, 3, 9}},
        {"set(7 / two, -7 / two, 7.0 / two)", {3, -3, 3.5}},
        {"set(7 % two, -7 % two, -5.5 % two)", {1, -1, -1.5}},
        {"set(1 + two * 3, 10 - 3 - two, 1 << two + 1)", {7, 5, 8}},
        {"set(6 & two + 1, 4 | two ^ 3, ~two)", {2, 5, -3}},
        {"set(-8 >> two, 2147483647 + two < 0, 16777217 - 16777216)", {-2, 1, 1}},
        {"set(1 < two == 1, two <= 1.5, two >= 2) + 2 * set(two > 2, two != 2, -two < +two)", {1, 0, 3}},
        {"set(!two, !0.5, !vector(0)) + 2 * set(two && 0.5, 0 || two, 1 || 0 && 0)", {2, 2, 3}},
        {"int n; two || n++; !two && n++; two && (n += 10); return n;", GREY(10)},
        {"int i = 5, a = i++, b = --i; return set(a, b, i--) + i;", GREY(9)},
        {"int i = 7; i += 3; i -= 1; i *= 4; i /= 5; i %= 4; i <<= 3; i >>= 1; i |= 1; i &= 7; i ^= 3; return i;",
         GREY(6)},
        {"int i = 5; i *= 0.5; float a, b; a = b = 1.5; return set(i, a, (b++, b));", {2, 1.5, 2.5}},
        {"two == 1 ? 1 : two == 2 ? {1, 2, 3} : 0.5", {1, 2, 3}},
        {"{1, 2, 3} * {4, 5, 6} - 6 / {1, 2, 3} + -{1, 1, 1} / two", {-2.5, 6.5, 15.5}},
        {"set({1, 2, 3} == set(1, two, 3), {1, 2, 3} != {1, 2, 4}, matrix(two) == matrix(1))", {1, 1, 0}},
        {"set(label == 'given', plain != \"de\" \"fault\", label + '/' + plain == 'given/default')", {1, 0, 1}},
        {"string w = two > 1 ? label : 'b'; return set(w == 'given', w == 'b', concat('a', 'b', 'c') == 'abc');",
         {1, 0, 1}},
        {"set('\\'' == \"'\", words[1] == label, len(words))", {1, 1, 2}},
        {"set(first, second, two) + tint", {2, 7, 5}},
        {"set(len(weights), weights[-1], sum(kept))", {3, 6, 3}},
        {"set(pair.y, four.w, turn.yy) + unset", {2, 4, 3}},
        {"first += 1; return first;", GREY(2)},
    };
    run_checks((Setting){.parameters = "int two = 0; float first = 1, second = first + 1, vector tint = {1, 2, 3}; "
                                       "string label = 'x', plain = 'default', words[] = {}; float weights[] = {1}, "
                                       "kept[] = {1, 2}; export vector2 pair = {1, 2}; const vector4 four = {1, 2, 3, "
                                       "4}; matrix turn = 3; float unset;",
                         .values = "\"integer two\" 2 \"float second\" 5 \"string label\" \"given\" \"float weights\" "
                                   "[4 5 6] \"string words\" [\"a\" \"given\"]"},
               checks, COUNT_OF(checks), EXACT);
}

#define STRUCTS \
    "struct Layer { float weight = 2; vector tint; string name = 'base';\n" \
    "    vector colour() { return weight * this.tint; }\n" \
    "    void boost(float by) { weight *= by; tint += this->colour(); } }\n" \
    "struct Stack { int count; Layer top; float depths[]; };\n"

static void arrays_and_structs_hold_values(void **state)
{
    static const Check checks[] = {
        {"float a[] = {1, 2, 3}; return set(a[0], a[-1], a[-3]);", {1, 3, 1}},
        {"int a[]; a[3] = 7; return set(len(a), a[2], a[3]);", {4, 0, 7}},
        {"int a[] = {1, 2, 3}; resize(a, 1); a[2] = 5; a[-3] += 3; return set(a[0], a[1], a[2]);", {4, 0, 5}},
        {"int a[]; for (int k = 0; k < 256; ++k) a[k] = k; return set(len(a), sum(a), a[-1]);", {256, 32640, 255}},
        {"float a[] = {1, 2}, b[] = a; b[0] = 5; a = array(a[1], a[0], b[0]); return set(a[0], a[1], a[2]);",
         {2, 1, 5}},
        {"int a[] = {1, 2, 4, 8, 16}; return set(sum(a[1:3]), sum(a[:-3]), sum(a[-2:]));", {6, 3, 24}},
        {"int a[] = {1, 2}, i = 0; a[i++] += 5; return set(a[0], a[1], i);", {6, 2, 1}},
        {"vector a[] = {{1, 2, 3}, 4}; a[1].y = 9; a[0][2]++; return a[0] + a[1];", {5, 11, 8}},
        {"float[] twice(float x) { return {x, 2 * x}; } return set(twice(3)[1], len(twice(1)), twice(4)[0]);",
         {6, 2, 4}},
        {"float total; for (int k = 0; k < 3; ++k) { float a[] = {1}; a[0] += k; total += a[0]; } return total;",
         GREY(6)},
        {"Layer l; return set(l.weight, l.tint.x, l.name == 'base');", {2, 0, 1}},
        {"Layer a = {3, {1, 2, 3}, 'a'}, b = a; b.tint.y = 0; return a->colour() + b.tint;", {4, 6, 12}},
        {"Layer l = Layer(1, {1, 2, 3}); l->boost(2); return l.tint;", {3, 6, 9}},
        {"Layer a[] = {{1, 2}, {3, 4}}; a[1]->boost(2); append(a, Layer()); return set(a[1].tint.x, a[2].weight, "
         "len(a));",
         {28, 2, 3}},
        {"Layer a[]; a[1].tint.z = 5; float n; foreach (Layer l; a) n += l.tint.z + 1; return n;", GREY(7)},
        {"Stack a; a.depths[2] = 4; Stack b = a; b.top.weight++; push(b.depths, 1); return set(len(a.depths), "
         "sum(b.depths), b.top.weight);",
         {3, 5, 3}},
        {"Stack made() { Stack x = {1, {5}, {7, 8}}; return x; } return set(made().count, made().top.weight, "
         "made().depths[1]);",
         {1, 5, 8}},
        {"isvalidindex named[] = {{4}, {5}}; return set(pop(named).part, len(named), 0);", {5, 1, 0}},
    };
    // The library's functions for arrays use these two names as well.
    run_checks((Setting){.preface = STRUCTS "struct isvalidindex { int part; }"}, checks, COUNT_OF(checks), EXACT);
}

static void functions_and_statements_run_in_order(void **state)
{
    static const char preface[] = STRUCTS
        "const float LIMIT = 3; int calls;\n"
        "void swap(float a, b) { float kept = a; a = b; b = kept; }\n"
        "function float bumped(float x) { return ++x; }\n"
        "int counted(void) { return ++calls; }\n"
        "float pick(float x) { return x; } vector pick(float x) { return set(0, x, 0); }\n"
        "int kind(int x) { return 1; } int kind(float x) { return 2; } int kind(vector x) { return 3; }\n"
        "float luminance(vector c) { return c.z; }\n"
        "int root(const int n) { for (int i = 0;; ++i) for (int j = 0; j <= i; ++j) if (i * j == n) return i; }";
    static const Check checks[] = {
        {"float a = 1, b = 2; swap(a, b); return set(a, b, LIMIT);", {2, 1, 3}},
        {"vector v = {1, 2, 3}; int k = 2; swap(v.x, v[k]); return v;", {3, 2, 1}},
        {"float a[] = {1, 2}; Layer l; swap(a[0], a[1]); swap(a[1], l.weight); return set(a[0], a[1], l.weight);",
         {2, 2, 1}},
        {"vector a[] = {{1, 2, 3}}; swap(a[0].x, a[0].z); return a[0];", {3, 2, 1}},
        {"float x = 1; return set(bumped(4), bumped(x + 0), bumped(bumped(1.0))) + x;", {6, 3, 4}},
        {"float x = 1; float seen(float a, b) { a = 5; return b; } return seen(x, x);", GREY(5)},
        {"void grow(int a[]) { a[4] = 1; } int a[] = {1}; grow(a); return len(a);", GREY(5)},
        {"counted(); counted(); return counted();", GREY(3)},
        {"set(kind(1), kind(1.0), kind({1, 2, 3}))", {1, 2, 3}},
        {"pick(2)", {0, 2, 0}},
        {"float(pick(2))", GREY(2)},
        {"abs(-2 * pick(2)) + 1", {1, 5, 1}},
        {"s >= 0 ? pick(2) : pick(3)", {0, 2, 0}},
        {"set(pick(1), pick(2).y, pick(3)[0])", {1, 2, 0}},
        {"set(luminance({1, 2, 3}), root(12), root(7))", {3, 4, 7}},
        {"float n = 1; void outer() { void inner() { n *= 3; } inner(); n++; inner(); } outer(); return n;", GREY(12)},
        {"float x = 1; { float x = 2; x++; } for (int x = 0; x < 2; ++x); return x;", GREY(1)},
        {"int n; if (s < 0) if (s < 1) n = 1; else n = 2; if (s < 0) n += 4; else if (s < 2) n += 8; return n;",
         GREY(8)},
        {"int n; for (int i = 0, j = 9; i < j; ++i, --j) { if (i == 1) continue; n += j; } return n;", GREY(27)},
        {"int n, m; while (1) { if (++n == 4) break; for (;;) { m++; break; } } return set(n, m, 0);", {4, 3, 0}},
        {"int n, m; do n++; while (0); do { if (++m < 9) continue; n = 99; } while (m < 3); return set(n, m, 0);",
         {1, 3, 0}},
        {"float n; foreach (int k; float v; {5, 6, 7}) n += k * v; return n;", GREY(20)},
        {"int a[] = {1, 2, 3}, v; foreach (v; a) { if (v == 2) break; v = 9; } return set(v, a[0], 0);", {2, 1, 0}},
        {"int a = 1, b = 1; for (int k = 0; k < 5; ++k) { int c = a; a = b; b += c; } return set(a, b, 0);",
         {8, 13, 0}},
        {"int n; for (int k = 0; k < 3; ++k) { int fresh; n += ++fresh; } return n;", GREY(3)},
        {"float some(int n) { if (n) return 4; } float sum; for (int k = 1; k >= 0; --k) sum += some(k); return sum;",
         GREY(4)},
        {"vector total; illuminance (P, -I) total += Cl; illuminance (P, I) total += 9; return total;", GREY(1)},
    };
    run_checks((Setting){.preface = preface, .world = SUN}, checks, COUNT_OF(checks), EXACT);
}

static void the_preprocessor_is_that_of_c(void **state)
{
    save_text("inner.h", "#pragma once\nfloat inner() { return 4; }");
    save_text("outer.h", "#ifndef OUTER\n#define OUTER 3\n#include \"inner.h\"\nfloat outer() { return 5; }\n#endif\n");
    static const char preface[] =
        "#include \"outer.h\"\n#include <outer.h>\n#include \"inner.h\"\n#include <math.h>\n"
        "#pragma label tint \"Tint\"\n#pragma help Don't mind this @ all\n#\n"
        "#define TWICE(x) (2 * (x))\n#define ALIAS TWICE\n#define SPACED (1)\n#define NOTHING()\n"
        "#define JOIN(a, b) a ## b\n#define QUOTE(x) #x\n#define LATE(x) QUOTE(x)\n"
        "#define CALL(f, ...) f(__VA_ARGS__)\n#define LONG(a) a + \\\n 1\n"
        "float self = 2;\n#define self (self + 1)\n#define GONE\n#undef GONE\n"
        "#if defined(GONE) || UNKNOWN\n#error no\n#elif OUTER * 2 == 6 && defined __vex && (1 << 2 > 3 ? !0 : 0)\n"
        "  #if 0\n it's not code\n #nonsense\n #else\n #define BRANCH 7\n #endif\n#elif 1\n#error no\n#else\n#endif\n";
    static const Check checks[] = {
        {"set(OUTER, inner(), outer())", {3, 4, 5}},
        {"set(TWICE(TWICE(1 + 1)), ALIAS(3), SPACED NOTHING())", {8, 6, 1}},
        {"TWICE({1, 2, 3})", {2, 4, 6}},
        {"set(JOIN(in, ner)(), JOIN(1, 2), JOIN(, 3))", {4, 12, 3}},
        {"set(QUOTE(OUTER) == 'OUTER', LATE(OUTER) == '3', 'self' == 'se' + 'lf')", GREY(1)},
        {"CALL(set, LONG(1), self, /* 1, */ BRANCH)", {2, 3, 7}},
    };
    run_checks((Setting){.preface = preface}, checks, COUNT_OF(checks), EXACT);
}

// The wall is behind the camera, and hides the left half of the sky.
static void variables_outlive_rays(void **state)
{
    static const char preface[] =
        STRUCTS "int calls; vector start = P;\n"
                "float clear(float x) { ++calls; return fastshadow(set(x, 0, 4), {0, 0, -20}, -1); }\n"
                "vector wall() { return reflectlight({-1, 0, 4}, {0, 0, -1}, -1, 1); }";
    static const Check checks[] = {
        {"set(clear(-1), clear(1), calls) + start - P", {0, 1, 2}},
        {"int i = column; float f = i; vector2 u = f; vector v = f; vector4 h = f; matrix3 m = f; matrix n = f;"
         "string w = i ? 'a' : 'b'; vector c = wall(); return c + set(i + f + u.y, v.z + h.w, m.zz + n.aa + (w == "
         "'a'));",
         {4, 4, 6}},
        {"int a[]; vector2 b[]; matrix c[]; for (int i = 0; i < 5; ++i) { a[i] = i + clear(1); b[i] = i; c[i] = i; }"
         "return set(sum(a), sum(b).y, c[3].aa);",
         {15, 10, 3}},
        {"Stack x; Layer a[]; for (int i = 0; i < 3; ++i) { x.top.tint += wall(); push(x.depths, i); a[i] = x.top; }"
         "return a[1].tint + sum(x.depths);",
         {5, 7, 9}},
        {"int n; for (int i = 0; i < 3; ++i) { int j = 0; while (j++ < 4) { if (j % 2) n += 10 * clear(i - 0.5); else "
         "do n++; while (!clear(n % 3 - 1.5)); } } return set(n, calls, 0);",
         {53, 19, 0}},
        {"int first() { for (int i = -3;; ++i) if (clear(i + 0.5)) return i + 7; } return first() * wall() + first();",
         {14, 21, 28}},
        {"vector v = 1; void add(float x) { x += clear(1); x += clear(1); } for (int k = 0; k < 2; ++k) add(v[k]); "
         "return v;",
         {3, 3, 1}},
        {"bsdf b = diffuse() * {1, 2, 3}, a[]; for (int k = 0; k < 2; ++k) { a[k] = diffuse() * 4; b += a[k] * "
         "clear(1); } return albedo(b + a[0]);",
         {6.5, 7, 7.5}},
    };
    const char *wall = BLOCK(GLOW "\"rgb L\" [1 2 3] Translate -5 0 -8 Scale 5 5 1 " SQUARE);
    run_checks((Setting){.preface = preface, .world = wall}, checks, COUNT_OF(checks), 1e-4);
}

static const char *code_of(const char *source, Pipeline pipeline, uint32_t context)
{
    Shader shader;
    ShaderCode code = {0};
    Error error = {0};
    const bool is_message[8] = {0};
    if (!load_shader(save_text("shader.vfl", source), (Place){"scene", 1}, &shader, &error) ||
        !generate_shader(&shader, pipeline, is_message, &code, &error))
        fail_msg("%s", error.message);
    assert_int_equal(shader.context, context);
    const char *copy = text("%s", code.text);
    free_shader_code(&code);
    free_shader(&shader);
    return copy;
}

static const char *classic_code(const char *source) { return code_of(source, PIPELINE_CLASSIC, CONTEXT_SURFACE); }

static void each_context_writes_its_globals(void **state)
{
    static const struct {
        const char *source;
        uint32_t context;
    } cases[] = {{"surface x() { Cf = noise(P); }", CONTEXT_SURFACE},
                 {"displace x() { P += N * noise(P); }", CONTEXT_DISPLACE},
                 {"displacement x() { N = noise(P); }", CONTEXT_DISPLACE},
                 {"light x(void) { Cl = noise(Ps); }", CONTEXT_LIGHT},
                 {"shadow x() { Cl *= noise(L); }", CONTEXT_SHADOW},
                 {"float light(float fog) { return fog; } fog x() { Of *= light(noise(Pz)); }", CONTEXT_FOG}};
    for (size_t i = 0; i < COUNT_OF(cases); ++i)
        assert_non_null(strstr(code_of(cases[i].source, PIPELINE_CLASSIC, cases[i].context), "gradient_noise"));
}

static void only_needed_code_is_written(void **state)
{
    const char *both = "surface x() { vector unused = xnoise(P); Cf = reflectlight(-1, 1); F = diffuse() * noise(P); }";
    const char *classic = classic_code(both), *pbr = code_of(both, PIPELINE_PBR, CONTEXT_SURFACE);
    assert_non_null(strstr(classic, "ask_ray"));
    assert_null(strstr(classic, "noise"));
    assert_non_null(strstr(pbr, "gradient_noise"));
    assert_null(strstr(pbr, "ask_ray"));
    assert_null(strstr(pbr, "simplex_noise"));
    static const char *const dead[] = {"Cf = noise(P); Cf = 1;", "if (0) Cf = noise(P);", "return; Cf = noise(P);",
                                       "float n; for (int k = 0; k < 9; ++k) n += noise(n); Cf = 1;",
                                       "string mode = 'a'; if (mode == 'b') Cf = noise(P);"};
    for (size_t i = 0; i < COUNT_OF(dead); ++i)
        assert_null(strstr(classic_code(text("surface x() { %s }", dead[i])), "noise"));
}

static void names_and_strings_stay_out_of_the_code(void **state)
{
    const char *form = "struct %1$s1 { float %1$s2; } float %1$s3(%1$s1 %1$s4) { return %1$s4.%1$s2; }\n"
                       "surface %1$s5(string %1$s6 = '%1$s.png') { %1$s1 %1$s7 = {s}; // %1$s\n"
                       "Cf = texture(%1$s6) * %1$s3(%1$s7) * (%1$s6 == '%1$s */ #error'); }";
    const char *code = classic_code(text(form, "zebra"));
    assert_null(strstr(code, "zebra"));
    assert_string_equal(code, classic_code(text(form, "float")));
}

// The same code gives the same picture.
static void files_may_be_saved_in_any_way(void **state)
{
    static const struct {
        const char *start, *blank, *line_end, *end;
    } ways[] = {{"", " ", "\n", "\n"},
                {"", " ", "\r\n", "\r\n"},
                {"", " ", "\r", "\r"},
                {"\xef\xbb\xbf", " ", "\n", ""},
                {"", "\t", " \t\n", " // the end"},
                {"// caf\xe9\n", "/* \xb0 */", "\n", "\n\n"},
                {"", "\xc2\xa0", "\r\n", "\x1a"}};
    const char *first = NULL;
    for (size_t i = 0; i < COUNT_OF(ways); ++i) {
        const char *form = "%1$s#define%2$sHALF(x) \\%3$s(x / 2)%3$ssurface%2$sx()%3$s{ // s%3$sCf = HALF(s);%3$s}%4$s";
        const char *code = classic_code(text(form, ways[i].start, ways[i].blank, ways[i].line_end, ways[i].end));
        first = first ? first : code;
        assert_string_equal(code, first);
        assert_colour(colour_at(shoot_with(ORTHO SHADED SQUARE, classic_options(32, 32)), 0.97, 0), 0.492, 0.492, 0.492,
                      0.02, "way %zu", i);
    }
}

RUN_TESTS(TEST(values_convert_and_combine), TEST(arrays_and_structs_hold_values),
          TEST(functions_and_statements_run_in_order), TEST(the_preprocessor_is_that_of_c),
          TEST(variables_outlive_rays), TEST(each_context_writes_its_globals), TEST(only_needed_code_is_written),
          TEST(names_and_strings_stay_out_of_the_code), TEST(files_may_be_saved_in_any_way))

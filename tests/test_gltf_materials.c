// What glTF's materials, textures and lights look like, against derived values.
#include "support/models.h"

#define PAINTED(attributes) STAGED("{'mesh': 0}") SQUARE_MESH(", " UVS attributes, ", 'material': 0")
#define QUARTERS(sampler) \
    ", 'images': [{'uri': 'quarters.png'}], 'samplers': [{" sampler "}], 'textures': [{'source': 0, 'sampler': 0}]"
#define BLOCKY "'magFilter': 9728"
#define MAPPED(info) MATTE(", 'baseColorTexture': {'index': 0" info "}", "")
#define MOVED(members) ", 'extensions': {'KHR_texture_transform': {" members "}}"
#define SURFACE(material) PAINTED("") ", 'materials': [" material "], " OWN_SUN
#define RED \
    { \
        1, 0, 0 \
    }
#define GREEN \
    { \
        0, 1, 0 \
    }
#define BLUE \
    { \
        0, 0, 1 \
    }

static void check_models(const Case *cases, size_t count, TesseraOptions options, const char *channel, double tolerance)
{
    save_quarters("quarters.png");
    for (const Case *c = cases; c < cases + count; ++c) {
        Shot shot = from_channel(shoot_file(save_gltf(c->scene), options), channel);
        assert_colour(c->x > 1 ? mean_of(shot) : colour_at(shot, c->x, c->y), c->colour.x, c->colour.y, c->colour.z,
                      tolerance, "case %td", c - cases);
    }
}

static void images_are_upright_moved_and_wrapped(void **state)
{
#define SHIFTED(offset, sampler) SURFACE(MAPPED(MOVED("'offset': [" offset "]"))) QUARTERS(BLOCKY sampler)
    static const Case cases[] = {
        {SURFACE(MAPPED("")) QUARTERS(BLOCKY), -0.5, 0.5, RED},
        {SURFACE(MAPPED("")) QUARTERS(BLOCKY), 0.5, 0.5, GREEN},
        {SURFACE(MATTE(", 'baseColorTexture': {'index': 0}, 'baseColorFactor': [0.2, 0.4, 0.6, 0]", ""))
             QUARTERS(BLOCKY),
         0.5,
         -0.5,
         {0.2, 0.4, 0.6}},
        // The top left quarter has uv (0.25, 0.25).
        {SHIFTED("1, 0", ""), -0.5, 0.5, RED},
        {SHIFTED("0, 0.5", ""), -0.5, 0.5, BLUE},
        {SHIFTED("1, 0", ", 'wrapS': 33071"), -0.5, 0.5, GREEN},
        {SHIFTED("1, 3", ", 'wrapS': 33071"), -0.5, 0.5, GREEN},
        {SHIFTED("4, 1", ", 'wrapT': 33071"), -0.5, 0.5, BLUE},
        {SHIFTED("1, 0", ", 'wrapS': 33648"), -0.5, 0.5, GREEN},
        {SHIFTED("-2, -1", ", 'wrapS': 33648, 'wrapT': 33648"), -0.5, 0.5, BLUE},
        // A quarter turn takes (u, v) to (v, -u).
        {SURFACE(MAPPED(MOVED("'rotation': 1.5707963"))) QUARTERS(BLOCKY), -0.5, 0.5, BLUE},
        {SURFACE(MAPPED(MOVED("'scale': [3, 1]"))) QUARTERS(BLOCKY), -0.5, 0.5, GREEN},
        // In the corner pixel, whose middle is 1 / 64 from both edges, only the axis that repeats blends with the far
        // side.
        {SURFACE(MAPPED("")) QUARTERS("'wrapS': 33071"), -0.97, 0.97, {0.53125, 0, 0.46875}},
        {SURFACE(MAPPED("")) QUARTERS("'wrapT': 33648"), -0.97, 0.97, {0.53125, 0.46875, 0}},
    };
    begin_gltf();
    check_models(cases, COUNT_OF(cases), test_options(16), "R", 0.01);
}

static void vertices_have_colours_and_more_uvs(void **state)
{
#define WITH(attributes, material) PAINTED(attributes) ", 'materials': [" material "], " OWN_SUN QUARTERS(BLOCKY)
#define TWO_SETS \
    MATTE(", 'baseColorTexture': {'index': 0}", \
          ", 'emissiveFactor': [1, 1, 1], 'emissiveTexture': {'index': 0, 'texCoord': 1}")
    static const Case cases[] = {
        {WITH(", 'COLOR_0': 4", MATTE("", "")), 0.53, 0, {0.765625, 0.2, 0.234375}},
        {WITH(", 'COLOR_0': 5", MATTE(", 'baseColorFactor': [0.5, 1, 1, 1]", "")), WHOLE, {0.5, 0.2, 0}},
        {WITH(", 'COLOR_0': 5", MATTE("", ", 'alphaMode': 'BLEND'")), WHOLE, {0.4, 0.08, 0}},
        {WITH(", 'TEXCOORD_1': 6", MAPPED(", 'texCoord': 1")), -0.5, 0.5, GREEN},
        {WITH(", 'TEXCOORD_1': 6", MAPPED(MOVED("'texCoord': 1"))), -0.5, 0.5, GREEN},
        {WITH(", 'TEXCOORD_1': 6", TWO_SETS), -0.5, 0.5, {1, 1, 0}},
    };
    begin_gltf();
    add_numbers(AS_FLOAT, "VEC3", "0 .2 1  1 .2 0  1 .2 0  0 .2 1");
    add_numbers(AS_UINT8, "*VEC4", "255 51 0 102  255 51 0 102  255 51 0 102  255 51 0 102");
    add_numbers(AS_UINT16, "*VEC2", "65535 65535  0 65535  0 0  65535 0");
    check_models(cases, COUNT_OF(cases), test_options(64), "R", 0.03);
}

static void alpha_masks_and_blends(void **state)
{
#define CUT(base, rest) SURFACE(MATTE(", 'baseColorTexture': {'index': 0}" base, rest)) QUARTERS(BLOCKY)
    static const struct {
        const char *model;
        double cover;
    } cases[] = {
        {CUT("", ""), 1},
        {CUT("", ", 'alphaMode': 'BLEND'"), 0.55},
        {CUT(", 'baseColorFactor': [1, 1, 1, 0.5]", ", 'alphaMode': 'BLEND'"), 0.275},
        {CUT("", ", 'alphaMode': 'MASK'"), 0.5},
        {CUT("", ", 'alphaMode': 'MASK', 'alphaCutoff': 0.3"), 0.75},
        {CUT(", 'baseColorFactor': [1, 1, 1, 0.55]", ", 'alphaMode': 'MASK'"), 0.25},
    };
    TesseraOptions options = test_options(16);
    options.transparent = true;
    begin_gltf();
    for (size_t i = 0; i < COUNT_OF(cases); ++i)
        assert_near(mean_of(from_channel(shoot_file(save_gltf(cases[i].model), options), "A")).x, cases[i].cover, 0.02,
                    "case %zu", i);
}

static void only_double_sided_faces_have_backs(void **state)
{
#define SIDED(node, attributes, sides) \
    STAGED("{'mesh': 0, " node "}") \
    SQUARE_MESH(attributes, ", 'material': 0") ", 'materials': [" MATTE("", sides) "], " OWN_SUN
#define TURNED "'rotation': [0, 1, 0, 0]"
    static const Case cases[] = {
        {SIDED(TURNED, "", ""), WHOLE, GREY(0)},
        {SIDED(TURNED, "", ", 'doubleSided': true"), WHOLE, GREY(1)},
        {SIDED("'scale': [-1, 1, 1]", ", " NORMALS, ""), WHOLE, GREY(1)},
        {SIDED("'scale': [1, 1, -1]", "", ""), WHOLE, GREY(0)},
        {SIDED("'scale': [-1, 1, 1]}, {'mesh': 0, 'translation': [9, 0, 0]", "", ""), WHOLE, GREY(1)},
        // The winding decides, and not the normals.
        {SIDED("'name': ''", ", 'NORMAL': 4", ""), WHOLE, GREY(1)},
    };
    begin_gltf();
    add_numbers(AS_INT8, "VEC3", "0 0 -128  0 0 -128  0 0 -128  0 0 -128");
    check_models(cases, COUNT_OF(cases), test_options(4), "R", 0.01);
    // A lamp behind a face that has no back, in an engine that shades in layers.
    static const Case behind = {
        STAGED("{'mesh': 0, " TURNED
               "}, {'mesh': 1, 'translation': [0, 0, -1]}") "'meshes': [{'primitives': [{'attributes': {" CORNERS
                                                            "}, 'indices': 3}]}, "
                                                            "{'primitives': [{'attributes': {" CORNERS
                                                            "}, 'indices': 3, 'material': 0}]}], 'materials': "
                                                            "[{'extensions': {'KHR_materials_unlit': {}}}], " OWN_SUN,
        0, 0, GREY(1)};
    TesseraOptions options = test_options(4);
    options.engine = TESSERA_PBRMICROPOLY;
    check_models(&behind, 1, options, "R", 0.01);
}

// The map leans the normal by 0.6 along the tangent and 0.28 along the bitangent, which points up the image.
static void normal_maps_follow_mirrors(void **state)
{
#define BENT(nodes, attributes, info) \
    STAGED(nodes) \
    SQUARE_MESH(attributes, ", 'material': 0") \
    ", 'materials': [" MATTE("", ", 'normalTexture': {'index': 0" info \
                                 "}") "], 'images': [{'uri': 'lean.pfm'}], 'textures': [{'source': 0}], " OWN_SUN
#define PLAIN "{'mesh': 0}"
#define MIRRORED "{'mesh': 0, 'scale': [-1, 1, 1]}"
#define SMOOTH ", " UVS ", " NORMALS
    const double z = sqrt(1 - 0.36 - 0.0784), halved = sqrt(0.09 + 0.0196 + z * z);
    const Case cases[] = {
        {BENT(PLAIN, ", " UVS, ""), WHOLE, {0.6, 0.28, z}},
        {BENT(PLAIN, SMOOTH, ""), WHOLE, {0.6, 0.28, z}},
        {BENT(PLAIN, SMOOTH, ", 'scale': 0.5"), WHOLE, {0.3 / halved, 0.14 / halved, z / halved}},
        {BENT(PLAIN, ", 'TEXCOORD_0': 4", ""), WHOLE, {-0.6, 0.28, z}},
        {BENT(PLAIN, ", 'TEXCOORD_0': 4, " NORMALS, ""), WHOLE, {-0.6, 0.28, z}},
        {BENT(PLAIN, SMOOTH ", 'TANGENT': 5", ""), WHOLE, {-0.28, 0.6, z}},
        {BENT(PLAIN, SMOOTH ", 'TANGENT': 6", ""), WHOLE, {0.6, -0.28, z}},
        {BENT(MIRRORED, SMOOTH, ""), WHOLE, {-0.6, 0.28, z}},
        {BENT(MIRRORED, SMOOTH ", 'TANGENT': 6", ""), WHOLE, {-0.6, -0.28, z}},
        {BENT(MIRRORED ", {'mesh': 0, 'translation': [9, 0, 0]}", SMOOTH ", 'TANGENT': 6", ""),
         WHOLE,
         {-0.6, -0.28, z}},
    };
    save_pfm("lean.pfm", 1, 1, (float[]){0.8F, 0.64F, (float)(1 + z) / 2});
    begin_gltf();
    add_numbers(AS_FLOAT, "VEC2", "1 1  0 1  0 0  1 0");
    add_numbers(AS_FLOAT, "VEC4", "0 1 0 1  0 1 0 1  0 1 0 1  0 1 0 1");
    add_numbers(AS_FLOAT, "VEC4", "1 0 0 -1  1 0 0 -1  1 0 0 -1  1 0 0 -1");
    TesseraOptions options = test_options(1);
    options.passes = "normal";
    check_models(cases, COUNT_OF(cases), options, "normal.X", 0.01);
}

#define SMOOTH_BLACK \
    "'pbrMetallicRoughness': {'baseColorFactor': [0, 0, 0, 1], 'metallicFactor': 0, 'roughnessFactor': 0}"
#define EXTENDED(base, extensions) SURFACE("{" base ", 'extensions': {" extensions "}}")
#define NO_SPECULAR "'KHR_materials_specular': {'specularFactor': 0}"

// A white sky, with the model's own light off.
static TesseraOptions under_sky(int64_t samples)
{
    TesseraOptions options = test_options(samples);
    options.environment = save_pfm("white.pfm", 2, 1, (float[]){1, 1, 1, 1, 1, 1});
    return options;
}

#undef OWN_SUN
#define OWN_SUN LIGHTS("{'type': 'directional', 'intensity': 0}")

static void surfaces_reflect_what_their_indices_say(void **state)
{
    static const Case cases[] = {
        {SURFACE("{" SMOOTH_BLACK "}"), WHOLE, GREY(0.04)},
        {EXTENDED(SMOOTH_BLACK, "'KHR_materials_ior': {'ior': 2}"), WHOLE, GREY(1.0 / 9)},
        {EXTENDED(SMOOTH_BLACK, "'KHR_materials_ior': {'ior': 0}"), WHOLE, GREY(1)},
        {EXTENDED(SMOOTH_BLACK,
                  "'KHR_materials_specular': {'specularFactor': 0.5, 'specularColorFactor': [1, 5, 100]}"),
         WHOLE,
         {0.02, 0.1, 0.5}},
        {EXTENDED(SMOOTH_BLACK, NO_SPECULAR ", 'KHR_materials_clearcoat': {'clearcoatFactor': 0.5}"), WHOLE,
         GREY(0.02)},
        {SURFACE("{'pbrMetallicRoughness': {'baseColorFactor': [0.9, 0.5, 0.1, 1], 'roughnessFactor': 0}}"),
         WHOLE,
         {0.9, 0.5, 0.1}},
        {EXTENDED("'name': ''", "'KHR_materials_pbrSpecularGlossiness': {'diffuseFactor': [0, 0, 0, 1], "
                                "'specularFactor': [0.7, 0.3, 0.1]}"),
         WHOLE,
         {0.7, 0.3, 0.1}},
        {EXTENDED("'pbrMetallicRoughness': {'baseColorFactor': [0.1, 0.2, 0.3, 1]}", "'KHR_materials_unlit': {}"),
         WHOLE,
         {0.1, 0.2, 0.3}},
        {EXTENDED(SMOOTH_BLACK ", 'emissiveFactor': [0.1, 0.5, 1]",
                  NO_SPECULAR ", 'KHR_materials_emissive_strength': {'emissiveStrength': 8}"),
         WHOLE,
         {0.8, 4, 8}},
    };
    begin_gltf();
    check_models(cases, COUNT_OF(cases), under_sky(16), "R", 0.01);
    // The blue quarter is smooth metal, and the red one smooth plastic.
    static const Case mapped[] = {
#define CHANNELS \
    SURFACE("{'pbrMetallicRoughness': {'baseColorFactor': [0, 0, 0.5, 1], 'metallicRoughnessTexture': {'index': 0}}}") \
    QUARTERS(BLOCKY)
        {CHANNELS, -0.5, -0.5, {0, 0, 0.5}},
        {CHANNELS, -0.5, 0.5, {0.04, 0.04, 0.52}},
    };
    check_models(mapped, COUNT_OF(mapped), under_sky(256), "R", 0.06);
}

static void sheen_is_the_principled_one(void **state)
{
    begin_gltf();
    Vec3 got = mean_of(shoot_file(
        save_gltf(EXTENDED(SMOOTH_BLACK, NO_SPECULAR
                           ", 'KHR_materials_sheen': {'sheenColorFactor': [1, 0.5, 0], 'sheenRoughnessFactor': 0.9}")),
        under_sky(64)));
    Vec3 want = mean_of(shoot_with(ORTHO "Material \"principled\" \"float basecolor\" 0 \"float specular\" 0 \"rgb "
                                         "sheen\" [1 .5 0] \"float sheenroughness\" .9 " SQUARE,
                                   under_sky(64)));
    assert_true(want.x > 0.1);
    assert_colour(got, want.x, want.y, want.z, 0.02, "sheen");
}

#define GLASS(base, rest) \
    "{'pbrMetallicRoughness': {'metallicFactor': 0, " base \
    "}, 'extensions': {'KHR_materials_transmission': {'transmissionFactor': 1}" rest "}}"

static void sheets_pass_light_straight(void **state)
{
    // Turned by 45 degrees, in front of a square of four colours that it must not shift.
#define WINDOW \
    STAGED("{'mesh': 0, 'rotation': [0, 0.38268343, 0, 0.92387953], 'scale': [2, 2, 2]}, {'mesh': 1, 'translation': " \
           "[0, 0, -9]}") \
    "'meshes': [{'primitives': [{'attributes': {" CORNERS "}, 'indices': 3, 'material': 0}]}, " \
    "{'primitives': [{'attributes': {" CORNERS ", " UVS "}, 'indices': 3, 'material': 1}]}], 'materials': [" GLASS( \
        "'roughnessFactor': 0, 'baseColorFactor': [0.5, 0.5, 0.5, 1]", \
        ", " NO_SPECULAR) ", {'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}}, 'extensions': " \
                          "{'KHR_materials_unlit': {}}}], " OWN_SUN \
                          QUARTERS(BLOCKY)
    static const Case cases[] = {
        {WINDOW, -0.1, 0.5, {0.5, 0, 0}},
        {WINDOW, 0.1, 0.5, {0, 0.5, 0}},
        {SURFACE(GLASS("'roughnessFactor': 0, 'baseColorFactor': [1, 0.5, 0, 1]", "")), WHOLE, {1, 0.52, 0.04}},
        {SURFACE(GLASS("'roughnessFactor': 0.6", "")), WHOLE, GREY(1)},
    };
    begin_gltf();
    check_models(cases, COUNT_OF(cases), under_sky(64), "R", 0.02);
}

// Two faces, 2 apart in the mesh and 1 in the model, with nothing reflected at an index of 1.
static void solids_absorb_by_the_models_lengths(void **state)
{
    begin_gltf();
    add_numbers(AS_FLOAT, "VEC3", "-2 -2 1  2 -2 1  0 4 1   2 -2 -1  -2 -2 -1  0 4 -1");
    const char *path = save_gltf(STAGED(
        "{'mesh': 0, 'scale': [2, 2, 0.5]}, {'mesh': 0, 'translation': [50, 0, 0]}") "'meshes': [{'primitives': "
                                                                                     "[{'attributes': {'POSITION': 4}, "
                                                                                     "'material': 0}]}], 'materials': "
                                                                                     "[" GLASS(
                                                                                         "'roughnessFactor': 0",
                                                                                         ", 'KHR_materials_ior': "
                                                                                         "{'ior': 1}, "
                                                                                         "'KHR_materials_volume':"
                                                                                         " {'thicknessFactor': "
                                                                                         "1, "
                                                                                         "'attenuationDistance': "
                                                                                         "0.5, "
                                                                                         "'attenuationColor': "
                                                                                         "[1, 0.8, 0.5]}") "],"
                                                                                                           " " OWN_SUN);
    assert_colour(mean_of(shoot_file(path, under_sky(64))), 1, 0.64, 0.25, 0.03, "alone");
    Shot doubled = shoot_with(ORTHO "Scale 2 2 2 Import \"model.gltf\"", under_sky(64));
    assert_colour(mean_of(doubled), 1, 0.64, 0.25, 0.03, "placed at twice its size");
}

static void punctual_lights_have_their_units(void **state)
{
#define LAMP(light) \
    "'nodes': [{'mesh': 0}, {'camera': 0, 'translation': [0, 0, 5]}, {'translation': [0.03125, -0.03125, 2], " \
    "'scale': [3, 3, 3], " \
    "'extensions': {'KHR_lights_punctual': {'light': 0}}}], 'cameras': [{'type': 'orthographic', 'orthographic': " \
    "{'xmag': 1, 'ymag': 1}}], " SQUARE_MESH("", ", 'material': 0") ", 'materials': [" MATTE("", "") "], " LIGHTS( \
        "{" light "}")
#define SPOT LAMP("'type': 'spot', 'intensity': 4, 'spot': {'innerConeAngle': 0.1, 'outerConeAngle': 0.2}")
    static const Case cases[] = {
        {LAMP("'type': 'point', 'intensity': 4, 'color': [1, 0.5, 0]"), 0, 0, {1 / M_PI, 0.5 / M_PI, 0}},
        {LAMP("'type': 'point', 'intensity': 4, 'range': 4"), 0, 0, GREY(15.0 / 16 / M_PI)},
        {LAMP("'type': 'point', 'intensity': 4, 'range': 1.9"), WHOLE, GREY(0)},
        {SPOT, 0, 0, GREY(1 / M_PI)},
        {SPOT, 0.55, 0, GREY(0)},
        {LAMP("'type': 'directional', 'intensity': 90"), WHOLE, GREY(90 / M_PI)},
        // As Blender writes a sun of strength 2, and daylight.
        {LAMP("'type': 'directional', 'intensity': 1366"), WHOLE, GREY(2 / M_PI)},
        {LAMP("'type': 'directional', 'intensity': 1e5"), WHOLE, GREY(6 / M_PI)},
    };
    begin_gltf();
    check_models(cases, COUNT_OF(cases), test_options(4), "R", 0.01);
}

RUN_TESTS(TEST(images_are_upright_moved_and_wrapped), TEST(vertices_have_colours_and_more_uvs),
          TEST(alpha_masks_and_blends), TEST(only_double_sided_faces_have_backs), TEST(normal_maps_follow_mirrors),
          TEST(surfaces_reflect_what_their_indices_say), TEST(sheen_is_the_principled_one),
          TEST(sheets_pass_light_straight), TEST(solids_absorb_by_the_models_lengths),
          TEST(punctual_lights_have_their_units))

#include "workloads.h"

#include <math.h>
#include <stdint.h>

// The C library's own sequences differ among systems.
static double draw(uint32_t *state, double low, double high)
{
    *state = *state * 1664525U + 1013904223U;
    return low + (high - low) * (*state >> 8) / 0x1p24;
}

static void write_start(FILE *scene, const char *integrator, int height, double lens)
{
    fprintf(scene,
            "LookAt 0 -9 3  0 0 1.2  0 0 1\n"
            "Camera \"perspective\" \"float fov\" 35 \"float lensradius\" %g \"float focaldistance\" 8\n"
            "Film \"rgb\" \"integer xresolution\" %d \"integer yresolution\" %d\n"
            "PixelFilter \"gaussian\" \"float xradius\" 1 \"float yradius\" 1\n"
            "Sampler \"sobol\" \"integer pixelsamples\" 2\n"
            "Integrator %s\n"
            "WorldBegin\n",
            lens, height * 16 / 9, height, integrator);
}

static void write_room(FILE *scene)
{
    fputs("Material \"diffuse\" \"rgb reflectance\" [.7 .65 .6]\n"
          "Shape \"trianglemesh\" \"point3 P\" [-6 -10 0  6 -10 0  6 5 0  -6 5 0  -6 -10 6  6 -10 6  6 5 6  -6 5 6]\n"
          "  \"integer indices\" [0 1 2 0 2 3  4 6 5 4 7 6  0 5 1 0 4 5  1 6 2 1 5 6  2 7 3 2 6 7  3 4 0 3 7 4]\n"
          "AttributeBegin AreaLightSource \"diffuse\" \"rgb L\" [6 6 6]\n"
          "Shape \"trianglemesh\" \"point3 P\" [-2 -4 5.9  -2 0 5.9  2 0 5.9  2 -4 5.9]\n"
          "  \"integer indices\" [0 1 2 0 2 3] AttributeEnd\n",
          scene);
}

static void write_daylight(FILE *scene)
{
    fputs("LightSource \"distant\" \"point3 from\" [-3 -2 4] \"point3 to\" [0 0 0] \"rgb L\" [3 2.7 2.3]\n"
          "LightSource \"infinite\" \"rgb L\" [.2 .3 .5]\n"
          "Material \"diffuse\" \"rgb reflectance\" [.4 .4 .3] Shape \"disk\" \"float radius\" 30\n",
          scene);
}

// It has 2 x side x side triangles.
static void write_rock(FILE *scene, int side, double phase)
{
    fputs("Shape \"trianglemesh\" \"point3 P\" [\n", scene);
    for (int row = 0; row <= side; ++row) {
        for (int column = 0; column < side; ++column) {
            double down = M_PI * row / side, round = 2 * M_PI * column / side;
            double radius = 1 + 0.12 * sin(down) * sin(7 * down + phase) * cos(5 * round + phase);
            fprintf(scene, "%.4f %.4f %.4f\n", radius * sin(down) * cos(round), radius * sin(down) * sin(round),
                    radius * cos(down));
        }
    }
    fputs("] \"integer indices\" [\n", scene);
    for (int corner = 0; corner < side * side; ++corner) {
        int next = corner - corner % side + (corner + 1) % side;
        fprintf(scene, "%d %d %d %d %d %d\n", corner, corner + side, next, next, corner + side, next + side);
    }
    fputs("]\n", scene);
}

// Opens a block for the `index`th of many things, with a colour in `parameter`.
static void place_thing(FILE *scene, int index, const char *material, const char *parameter)
{
    uint32_t state = 1;
    static const double ranges[][2] = {{-4.5, 4.5}, {-3, 4},    {0.5, 3.2}, {0.35, 0.7},
                                       {0.1, 0.9},  {0.1, 0.9}, {0.1, 0.9}};
    double n[sizeof ranges / sizeof *ranges];
    for (int thing = 0; thing <= index; ++thing)
        for (size_t k = 0; k < sizeof n / sizeof *n; ++k)
            n[k] = draw(&state, ranges[k][0], ranges[k][1]);
    fprintf(scene, "AttributeBegin Translate %.3f %.3f %.3f Scale %.3f %.3f %.3f\nMaterial %s", n[0], n[1], n[2], n[3],
            n[3], n[3], material);
    if (parameter)
        fprintf(scene, " \"rgb %s\" [%.3f %.3f %.3f]", parameter, n[4], n[5], n[6]);
    fputs("\n", scene);
}

// A million diffuse triangles in a closed room, so that nearly all rays are incoherent.
static void write_rays(FILE *scene)
{
    write_start(scene, "\"path\" \"integer maxdepth\" 8", 360, 0);
    write_room(scene);
    for (int k = 0; k < 32; ++k) {
        place_thing(scene, k, "\"diffuse\"", "reflectance");
        write_rock(scene, 125, k);
        fputs("AttributeEnd\n", scene);
    }
}

// Glass, metal and varnish, with a texture and 65 lights.
static void write_paths(FILE *scene)
{
    static const char *const materials[][2] = {{"\"dielectric\" \"float roughness\" .02", NULL},
                                               {"\"conductor\" \"float roughness\" .1", "reflectance"},
                                               {"\"coateddiffuse\" \"float roughness\" .05", "reflectance"},
                                               {"\"diffuse\" \"texture reflectance\" \"checks\"", NULL}};
    write_start(scene, "\"path\" \"integer maxdepth\" 8", 360, 0);
    write_room(scene);
    fputs("Texture \"checks\" \"spectrum\" \"checkerboard\" \"integer dimension\" 3 \"rgb tex1\" [.8 .7 .1] "
          "\"rgb tex2\" [.1 .1 .5]\n",
          scene);
    for (int k = 0; k < 32; ++k) {
        place_thing(scene, k, materials[k % 4][0], materials[k % 4][1]);
        write_rock(scene, 32, k);
        fputs("AttributeEnd\n", scene);
    }
    for (int k = 0; k < 64; ++k)
        fprintf(scene, "LightSource \"point\" \"point3 from\" [%.2f %.2f 4.8] \"rgb I\" [.15 .1 .05]\n",
                1.3 * (k % 8) - 4.5, 1.3 * floor(k / 8.0) - 5);
}

static void write_boulder(FILE *scene)
{
    fputs("Shape \"subdivision\" \"texture displacement\" \"bumps\"\n"
          "  \"point3 P\" [-2 -2 -2  2 -2 -2  2 2 -2  -2 2 -2  -2 -2 2  2 -2 2  2 2 2  -2 2 2]\n"
          "  \"integer indices\" [3 2 1 0  4 5 6 7  0 1 5 4  1 2 6 5  2 3 7 6  3 0 4 7]\nAttributeEnd\n",
          scene);
}

static const char BUMPS[] = "Scale .3 .3 .3 Texture \"noise\" \"float\" \"fbm\" \"integer octaves\" 5 Identity\n"
                            "Texture \"bumps\" \"float\" \"scale\" \"texture tex\" \"noise\" \"float scale\" .2\n";

static void write_displacement(FILE *scene)
{
    write_start(scene, "\"path\" \"integer maxdepth\" 1 \"float shadingsamples\" 4", 360, 0);
    write_daylight(scene);
    fputs(BUMPS, scene);
    for (int k = 0; k < 24; ++k) {
        place_thing(scene, k, "\"diffuse\"", "reflectance");
        write_boulder(scene);
    }
}

// The same boulders, moving and out of focus.
static void write_rasterizer(FILE *scene)
{
    write_start(scene, "\"micropoly\" \"integer samplescollect\" 4", 450, 0.1);
    fputs("LightSource \"distant\" \"point3 from\" [-3 -4 4] \"point3 to\" [0 0 0] \"rgb L\" [3 2.7 2.3]\n"
          "LightSource \"point\" \"point3 from\" [4 -7 5] \"rgb I\" [20 30 60]\n"
          "Material \"diffuse\" Shape \"disk\" \"float radius\" 30\n",
          scene);
    fputs(BUMPS, scene);
    for (int k = 0; k < 24; ++k) {
        place_thing(scene, k, "\"diffuse\"", "reflectance");
        fputs("ActiveTransform EndTime Translate .4 0 .1 ActiveTransform All\n", scene);
        write_boulder(scene);
    }
}

// 50,000 hairs on a ball.
static void write_hair(FILE *scene)
{
    write_start(scene, "\"path\" \"integer maxdepth\" 6", 360, 0);
    write_daylight(scene);
    fputs("Translate 0 0 1.7 Shape \"sphere\" \"float radius\" 1.2 Material \"hair\" \"float eumelanin\" .6\n"
          "Shape \"curves\" \"integer nvertices\" 4 \"float width0\" .008 \"float width1\" .002 \"point3 P\" [\n",
          scene);
    uint32_t state = 1;
    for (int hair = 0; hair < 50000; ++hair) {
        double up = draw(&state, -1, 1), round = draw(&state, 0, 2 * M_PI), out = sqrt(1 - up * up);
        for (int k = 0; k < 4; ++k) {
            double radius = 1.2 + 0.4 * k, curl = round + 0.04 * k * k * sin(9 * up);
            fprintf(scene, "%.4f %.4f %.4f\n", radius * out * cos(curl), radius * out * sin(curl),
                    radius * up - 0.06 * k * k);
        }
    }
    fputs("]\n", scene);
}

// A lumpy cloud of 64 voxels a side.
static void write_volume(FILE *scene)
{
    enum { SIDE = 64 };
    write_start(scene, "\"path\" \"integer maxdepth\" 16", 360, 0);
    write_daylight(scene);
    fputs("Translate 0 0 2.1 MakeNamedMedium \"cloud\" \"string type\" \"uniformgrid\" \"rgb sigma_a\" [.05 .1 .2]\n"
          "  \"rgb sigma_s\" [6 6 6] \"float g\" .4 \"point3 p0\" [-4 -2 -2] \"point3 p1\" [4 2 2]\n"
          "  \"integer nx\" 64 \"integer ny\" 64 \"integer nz\" 64 \"float density\" [\n",
          scene);
    for (int voxel = 0; voxel < SIDE * SIDE * SIDE; ++voxel) {
        const int at[] = {voxel % SIDE, voxel / SIDE % SIDE, voxel / SIDE / SIDE};
        double x = (at[0] + 0.5) / 32 - 1, y = (at[1] + 0.5) / 32 - 1, z = (at[2] + 0.5) / 32 - 1;
        double depth = 0.7 - sqrt(x * x + y * y + z * z) + 0.22 * sin(11 * x + 1) * sin(7 * y) * cos(8 * z);
        fprintf(scene, "%.2f\n", fmin(fmax(5 * depth, 0), 1));
    }
    fputs("]\nMaterial \"interface\" MediumInterface \"cloud\" \"\" Scale 4 2 2 Shape \"sphere\"\n", scene);
}

const Workload WORKLOADS[WORKLOAD_COUNT] = {
    {"rays", write_rays, COUNTS_RAYS, 10, {0.2501, 0.1856, 0.1562, 0.4407, 0.4895, 0.4357, 0.4545, 0.4121, 0.4283,
                                           0.2114, 0.1663, 0.1680, 0.1690, 0.2265, 0.1635, 0.2107, 0.1756, 0.1216,
                                           0.2632, 0.1865, 0.1624, 0.2470, 0.2037, 0.1917, 0.3435, 0.3325, 0.2587,
                                           0.4480, 0.3981, 0.3419, 0.4766, 0.4180, 0.3649, 0.4246, 0.3689, 0.3230}},
    {"paths", write_paths, COUNTS_PATHS, 1.5, {0.3654, 0.2757, 0.1551, 0.4877, 0.4604, 0.4030, 0.4208, 0.3426, 0.2829,
                                               0.3027, 0.2132, 0.1647, 0.2162, 0.1914, 0.1650, 0.2535, 0.2035, 0.1557,
                                               0.2702, 0.1926, 0.1556, 0.3196, 0.2410, 0.1473, 0.4177, 0.3427, 0.2916,
                                               0.5622, 0.4650, 0.3829, 0.6001, 0.4977, 0.4127, 0.5286, 0.4303, 0.3480}},
    {"displacement", write_displacement, COUNTS_MICROPOLYGONS, 1.5, {0.2816, 0.2435, 0.3316, 0.2627, 0.3434, 0.4434,
                                                                     0.3175, 0.3062, 0.4116, 0.2159, 0.2766, 0.4753,
                                                                     0.1893, 0.3919, 0.1320, 0.1674, 0.1923, 0.0715,
                                                                     0.2754, 0.1941, 0.1325, 0.1718, 0.1882, 0.2199,
                                                                     0.1839, 0.2334, 0.1495, 0.1798, 0.1885, 0.1529,
                                                                     0.2203, 0.2142, 0.1659, 0.2065, 0.2098, 0.1712}},
    {"rasterizer", write_rasterizer, COUNTS_SAMPLES, 6, {0.1656, 0.0705, 0.0465, 0.2628, 0.3088, 0.3344, 0.2968, 0.2412,
                                                         0.2801, 0.0782, 0.0623, 0.1037, 0.1948, 0.4028, 0.1180, 0.2187,
                                                         0.2138, 0.0709, 0.3125, 0.2029, 0.1437, 0.1785, 0.1776, 0.1971,
                                                         0.2485, 0.3160, 0.2490, 0.2145, 0.2127, 0.2378, 0.2346, 0.2135,
                                                         0.2032, 0.2101, 0.1952, 0.1839}},
    {"hair", write_hair, COUNTS_PATHS, 1, {0.2057, 0.3026, 0.4935, 0.1242, 0.1712, 0.2696, 0.1241, 0.1714, 0.2700,
                                           0.2057, 0.3026, 0.4935, 0.3473, 0.3592, 0.3009, 0.0566, 0.0452, 0.0329,
                                           0.0718, 0.0554, 0.0385, 0.3622, 0.3727, 0.3096, 0.3339, 0.3418, 0.2821,
                                           0.2048, 0.2024, 0.1615, 0.2530, 0.2409, 0.1846, 0.3559, 0.3620, 0.2953}},
    {"volume", write_volume, COUNTS_PATHS, 0.7, {0.2141, 0.3086, 0.4939, 0.3729, 0.4206, 0.5160, 0.4075, 0.4495,
                                                 0.5353, 0.2115, 0.3074, 0.4963, 0.3347, 0.3495, 0.2990, 0.2623,
                                                 0.2785, 0.2699, 0.4028, 0.4022, 0.3609, 0.3697, 0.3810, 0.3205,
                                                 0.3587, 0.3680, 0.3028, 0.3250, 0.3323, 0.2698, 0.3632, 0.3666,
                                                 0.2915, 0.3749, 0.3825, 0.3121}},
};

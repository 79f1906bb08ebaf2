// What pbrt's cameras, shapes, lights and colours mean, by their pictures.
#include "support/pictures.h"

// A tiny patch of a white floor, seen at (0, 0, 0): its radiance is the irradiance over pi.
#define SPOT_METER \
    "Translate 0 0 0.01 Scale 1e4 1e4 1 Camera \"orthographic\" WorldBegin " BLOCK( \
        "Material \"diffuse\" \"float reflectance\" 1 Scale .01 .01 1 " SQUARE)
#define LAMP "Material \"diffuse\" \"float reflectance\" 0 AreaLightSource \"diffuse\" "

static void shapes_cover_their_areas(void **state)
{
    static const Case cases[] = {
        {ORTHO GLOW "Shape \"sphere\"", WHOLE, GREY(M_PI / 4)},
        {ORTHO GLOW "Shape \"sphere\" \"float zmin\" 0.6 \"float phimax\" 90", WHOLE, GREY(0.64 * M_PI / 16)},
        {ORTHO GLOW "Shape \"disk\" \"float innerradius\" 0.5 \"float phimax\" 270", WHOLE, GREY(0.5625 * M_PI / 4)},
        {ORTHO GLOW "Shape \"disk\" \"float phimax\" 90", 0.4, 0.4, GREY(1)},
        {ORTHO GLOW "Rotate 90 1 0 0 Shape \"cylinder\" \"float radius\" 0.5 \"float zmin\" 0", WHOLE, GREY(0.25)},
        {ORTHO GLOW "Scale 0.5 1 3 Shape \"sphere\"", WHOLE, GREY(M_PI / 8)},
        {ORTHO GLOW "Shape \"bilinearmesh\" \"point3 P\" [-1 -1 0 1 -1 1 -1 0 1 1 1 0]", WHOLE, GREY(0.75)},
        // Seen from the side, a twisted patch is a bow tie. Two triangles would cover more.
        {ORTHO GLOW "Shape \"bilinearmesh\" \"point3 P\" [-1 -1 0 1 1 0 -1 1 1 1 -1 1]", WHOLE, GREY(0.5)},
        {ORTHO "ObjectInstance \"later\" ObjectBegin \"later\" " GLOW "Shape \"disk\" ObjectEnd", WHOLE,
         GREY(M_PI / 4)},
        {ORTHO SKY "ObjectBegin \"empty\" ObjectEnd ObjectInstance \"empty\" ObjectBegin \"unused\" " SQUARE
                   "ObjectEnd",
         WHOLE, GREY(1)},
        {ORTHO GLOW "Attribute \"shape\" \"float radius\" 0.5 Shape \"disk\"", WHOLE, GREY(M_PI / 16)},
        {ORTHO GLOW "TransformBegin Translate .5 .5 0 CoordinateSystem \"c\" TransformEnd CoordSysTransform \"c\" "
                    "Shape \"disk\" \"float radius\" .2",
         0.5, 0.5, GREY(1)},
        {ORTHO GLOW
         "ConcatTransform [0 1 0 0 -1 0 0 0 0 0 1 0 0 .5 0 1] Translate 0 .5 0 Shape \"disk\" \"float radius\" .2",
         -0.5, 0.5, GREY(1)},
    };
    check_cases(cases, COUNT_OF(cases), 64, 0.005);
}

static void lamps_shine_from_their_fronts(void **state)
{
    static const Case cases[] = {
        {ORTHO LAMP SQUARE, WHOLE, GREY(1)},
        {ORTHO LAMP "ReverseOrientation " SQUARE, WHOLE, GREY(0)},
        {ORTHO LAMP "Scale -1 1 1 " SQUARE, WHOLE, GREY(1)},
        {ORTHO LAMP "Scale 1 1 -1 " SQUARE, WHOLE, GREY(0)},
        {ORTHO LAMP SQUARE "\"normal N\" [0 0 1 0 0 1 0 0 1 0 0 1]", WHOLE, GREY(0)},
        {ORTHO LAMP "ObjectBegin \"o\" " SQUARE "ObjectEnd Scale -1 1 1 ObjectInstance \"o\"", WHOLE, GREY(1)},
        {ORTHO LAMP "Scale -2 2 2 Shape \"sphere\"", WHOLE, GREY(1)},
        {ORTHO LAMP "ReverseOrientation Scale 9 9 9 Shape \"sphere\"", WHOLE, GREY(1)},
        {ORTHO LAMP "Scale 2 2 -1 Shape \"disk\"", WHOLE, GREY(1)},
    };
    check_cases(cases, COUNT_OF(cases), 1, 1e-5);
}

static void lights_give_their_irradiance(void **state)
{
    static const float rows[2][2][3] = {{{1, 0, 0}, {0, 1, 0}}, {{0, 0, 1}, {1, 1, 1}}};
    static const float even[2][4][3] = {{{2, 2, 2}, {2, 2, 2}, {2, 2, 2}, {2, 2, 2}},
                                        {{2, 2, 2}, {2, 2, 2}, {2, 2, 2}, {2, 2, 2}}};
    save_pfm("quarters.pfm", 2, 2, rows[0][0]);
    save_pfm("even.pfm", 2, 2, even[0][0]);
    save_pfm("wide.pfm", 4, 2, even[0][0]);
    static const Case cases[] = {
        {SPOT_METER "LightSource \"point\" \"point3 from\" [0 3 -4] \"rgb I\" [100 50 0]",
         WHOLE,
         {3.2 / M_PI, 1.6 / M_PI, 0}},
        {SPOT_METER "LightSource \"point\" \"point3 from\" [0 0 -1] \"float power\" 40", WHOLE, GREY(10 / M_PI / M_PI)},
        {SPOT_METER "LightSource \"spot\" \"point3 from\" [0 0 -1] \"float scale\" 3", WHOLE, GREY(3 / M_PI)},
        // At 45 degrees, 0.4142 of the way from the outer cosine to the inner.
        {SPOT_METER "LightSource \"spot\" \"point3 from\" [0 0 -1] \"point3 to\" [1 0 0] \"float coneangle\" 60 "
                    "\"float conedeltaangle\" 60",
         WHOLE, GREY(0.37258 / M_PI)},
        {SPOT_METER "LightSource \"spot\" \"point3 from\" [0 0 -1] \"point3 to\" [1 0 0]", WHOLE, GREY(0)},
        {SPOT_METER "LightSource \"distant\" \"point3 from\" [0 3 -4] \"point3 to\" [0 0 0] \"float illuminance\" 5",
         WHOLE, GREY(4 / M_PI)},
        {SPOT_METER "Translate 0 0 -1 LightSource \"goniometric\" \"string filename\" \"even.pfm\"", WHOLE,
         GREY(2 / M_PI)},
        {SPOT_METER "Translate .75 -.0001 -1 LightSource \"projection\" \"string filename\" \"quarters.pfm\"",
         WHOLE,
         {0.512 / M_PI, 0, 0}},
        {SPOT_METER "LightSource \"infinite\" \"float illuminance\" 2", WHOLE, GREY(2 / M_PI)},
        {SPOT_METER "LightSource \"infinite\" \"string filename\" \"even.pfm\" LightSource \"infinite\" \"string "
                    "filename\" \"wide.pfm\" " SKY,
         WHOLE, GREY(5)},
        {SPOT_METER LAMP "Translate 0 0 -2 Shape \"sphere\"", WHOLE, GREY(0.25)},
        {SPOT_METER LAMP "\"float scale\" 1e8 Translate 0 0 -100 Shape \"sphere\" \"float radius\" 0.01", WHOLE,
         GREY(1)},
        {SPOT_METER LAMP "Translate 0 0 -2 Shape \"sphere\" \"float alpha\" 0", WHOLE, GREY(0.25)},
        {SPOT_METER LAMP "\"bool twosided\" true Translate 0 0 -2 Shape \"sphere\" \"float alpha\" 0.5", WHOLE,
         GREY(0.1875)},
        {SPOT_METER LAMP "Translate 0 0 -1 Shape \"disk\"", WHOLE, GREY(0.5)},
        {SPOT_METER LAMP "\"float power\" 12.566 Shape \"bilinearmesh\" \"point3 P\" [-1 -1 -1 1 -1 -1 -1 1 -1 1 1 -1]",
         WHOLE, GREY(0.55413)},
        {SPOT_METER SKY "ObjectBegin \"o\" Material \"diffuse\" \"float reflectance\" 0 " CUBE
                        "ObjectEnd ObjectInstance \"o\" \"string invisible\" \"camera shadow\"",
         WHOLE, GREY(1)},
        {SPOT_METER LAMP "\"float power\" 9.8696 Translate 0 0 -1 Shape \"disk\"", WHOLE, GREY(0.5)},
        {SPOT_METER LAMP "\"string filename\" \"even.pfm\" Translate 0 0 -1 Scale 1 1 -1 " SQUARE, WHOLE,
         GREY(2 * 0.55413)},
        {SPOT_METER LAMP "Translate 0 0 -1 Shape \"bilinearmesh\" \"point3 P\" [-1 -1 0 1 -1 0 -1 1 0 1 1 0.001]",
         WHOLE, GREY(0.55413)},
        {SPOT_METER "ObjectBegin \"o\" Material \"principled\" \"float basecolor\" 0 \"float specular\" 0 \"rgb "
                    "emission\" [1 2 3] " SQUARE "ObjectEnd Translate 0 0 -1 ObjectInstance \"o\"",
         WHOLE,
         {0.55413, 1.10826, 1.66239}},
    };
    check_cases(cases, COUNT_OF(cases), 32, 0.006);
}

static void cameras_look_where_they_should(void **state)
{
    static const float rows[2][4][3] = {{{1, 0, 0}, {0, 1, 0}, {0, 1, 0}, {1, 0, 0}},
                                        {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}}};
    save_pfm("halves.pfm", 4, 2, rows[0][0]);
    save_pfm("square.pfm", 2, 2, (const float[]){1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1});
    static const Case cases[] = {
        {"Camera \"perspective\" WorldBegin " GLOW "Translate 0 0 2 " SQUARE, WHOLE, GREY(0.25)},
        {"LookAt 5 0 0 0 0 0 0 0 1 Camera \"perspective\" \"float fov\" 22.62 WorldBegin " GLOW
         "Translate 0 .5 .5 Shape \"sphere\" \"float radius\" .2",
         -0.5, 0.5, GREY(1)},
        {"Translate 0 0 5 Camera \"orthographic\" \"float screenwindow\" [0 2 -1 3] WorldBegin " GLOW SQUARE, WHOLE,
         GREY(0.25)},
        {"Translate 0 0 5 Camera \"orthographic\" \"float frameaspectratio\" 2 WorldBegin " GLOW SQUARE, WHOLE,
         GREY(0.5)},
        // An edge at twice the focal distance, 17/32 of the lens's radius away: a circular segment's share.
        {"Camera \"orthographic\" \"float lensradius\" 1 \"float focaldistance\" 2 WorldBegin " GLOW
         "Translate -9 0 4 Scale 9 9 1 " SQUARE,
         0.53, 0, GREY(0.17848)},
        {"Camera \"perspective\" \"float lensradius\" 1 \"float focaldistance\" 4 WorldBegin " GLOW
         "Translate -9 0 4 Scale 9 9 1 " SQUARE,
         0.03, 0, GREY(0)},
        {"Rotate -90 1 0 0 Camera \"spherical\" \"string mapping\" \"equirectangular\" WorldBegin LightSource "
         "\"infinite\" \"string filename\" \"halves.pfm\"",
         0.1,
         0.8,
         {0, 1, 0}},
        {"Transform [1 0 0 0 0 0 1 0 0 1 0 0 0 0 0 1] Camera \"spherical\" WorldBegin LightSource \"infinite\" "
         "\"string filename\" \"square.pfm\"",
         -0.5,
         -0.5,
         {0, 0, 1}},
        {"Film \"rgb\" \"float iso\" 400 Camera \"perspective\" \"float shutterclose\" 0.5 WorldBegin " SKY, WHOLE,
         GREY(2)},
    };
    check_cases(cases, COUNT_OF(cases), 1024, 0.02);
}

// The colours of spectra are those that pbrt-v4 renders.
static void spectra_and_colour_spaces_become_rgb(void **state)
{
    save_text("flat.spd", "# a flat spectrum\r\n300 0.25\r\n900 0.25\r\n");
    static const Case cases[] = {
        {ORTHO "LightSource \"infinite\" \"spectrum L\" \"stdillum-D65\"", WHOLE, GREY(1)},
        {ORTHO "LightSource \"infinite\" \"blackbody L\" 2856", WHOLE, {1.845, 0.826, 0.233}},
        {ORTHO "LightSource \"infinite\" \"spectrum L\" \"stdillum-A\"", WHOLE, {1.845, 0.826, 0.233}},
        {"Film \"rgb\" \"float whitebalance\" 3000 " ORTHO "LightSource \"infinite\" \"blackbody L\" 3000", WHOLE,
         GREY(1)},
        {ORTHO "LightSource \"infinite\" \"spectrum L\" [300 7 900 7]", WHOLE, {1.205, 0.948, 0.909}},
        {ORTHO SUN "Material \"diffuse\" \"spectrum reflectance\" \"flat.spd\" " SQUARE, WHOLE, GREY(0.25)},
        {ORTHO SKY "Material \"conductor\" " SQUARE, WHOLE, {0.955, 0.638, 0.538}},
        {ORTHO SKY "Material \"conductor\" \"rgb eta\" [.2 1 3] \"rgb k\" [3 0 1] " SQUARE,
         WHOLE,
         {9.64 / 10.44, 0, 5 / 17.0}},
        {ORTHO SKY "Material \"dielectric\" \"spectrum eta\" \"glass-F11\" " SQUARE GLOW
                   "\"float scale\" 0 Translate 0 0 1 " SQUARE,
         WHOLE, GREY(0.0803)},
        {"ColorSpace \"rec2020\" " ORTHO "ColorSpace \"srgb\" LightSource \"infinite\" \"rgb L\" [1 0 0]",
         WHOLE,
         {0.6274, 0.0691, 0.0164}},
        {"ColorSpace \"aces2065-1\" " ORTHO SUN
         "ColorSpace \"srgb\" Material \"diffuse\" \"rgb reflectance\" [1 0 0] " SQUARE,
         WHOLE,
         {0.4396, 0.0898, 0.0175}},
    };
    check_cases(cases, COUNT_OF(cases), 64, 0.01);
}

static void materials_reflect_their_shares(void **state)
{
    static const Case cases[] = {
        {ORTHO SKY "Material \"thindielectric\" " SQUARE GLOW "\"float scale\" 0 Translate 0 0 1 " SQUARE, WHOLE,
         GREY(0.08 / 1.04)},
        {ORTHO SUN "Material \"diffusetransmission\" \"rgb transmittance\" [.7 .1 0] Rotate 180 0 1 0 " SUN SQUARE,
         WHOLE,
         {0.95, 0.35, 0.25}},
        {ORTHO SUN
         "Material \"mix\" \"string materials\" [\"a\" \"b\"] \"float amount\" 0.25 " SQUARE
         "MakeNamedMaterial \"a\" \"string type\" \"diffuse\" "
         "\"rgb reflectance\" [1 0 0] MakeNamedMaterial \"b\" \"string type\" \"diffuse\" \"rgb reflectance\" [0 0 1]",
         WHOLE,
         {0.75, 0, 0.25}},
        {ORTHO SKY "Material \"principled\" \"float basecolor\" 0 \"float roughness\" 0 " SQUARE, WHOLE, GREY(0.04)},
        {ORTHO SKY "Material \"principled\" \"float metallic\" 1 \"float roughness\" 0 \"rgb basecolor\" [.9 .5 0] "
                   "\"float alpha\" 0.5 " SQUARE,
         WHOLE,
         {0.95, 0.75, 0.5}},
        {ORTHO "MakeNamedMaterial \"a\" \"string type\" \"principled\" \"rgb emission\" [4 2 0] MakeNamedMaterial "
               "\"b\" \"string type\" \"diffuse\" "
               "Material \"mix\" \"string materials\" [\"a\" \"b\"] \"float amount\" 0.75 " SQUARE,
         WHOLE,
         {1, 0.5, 0}},
        // As pbrt-v4 renders them.
        {ORTHO SKY "Material \"coateddiffuse\" " SQUARE, WHOLE, GREY(0.3043)},
        {ORTHO SKY "Material \"coateddiffuse\" \"float reflectance\" 1 \"float roughness\" 0.1 " SQUARE, WHOLE,
         GREY(0.6462)},
        {ORTHO SKY "Material \"coatedconductor\" \"float reflectance\" 0.7 \"float conductor.roughness\" 0.1 " SQUARE,
         WHOLE, GREY(0.4006)},
        {ORTHO SKY "Material \"dielectric\" \"float roughness\" 0.3 " SQUARE, WHOLE, GREY(0.4423)},
    };
    check_cases(cases, COUNT_OF(cases), 128, 0.01);
}

RUN_TESTS(TEST(shapes_cover_their_areas), TEST(lamps_shine_from_their_fronts), TEST(lights_give_their_irradiance),
          TEST(cameras_look_where_they_should), TEST(spectra_and_colour_spaces_become_rgb),
          TEST(materials_reflect_their_shares))

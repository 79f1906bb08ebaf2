// Host and kernels must agree on every struct in kernels/shared.
#include "device/source.h"
#include "shared/buckets.h"
#include "shared/frame.h"
#include "shared/grids.h"
#include "shared/motion.h"
#include "shared/shadow_maps.h"
#include "shared/strands.h"
#include "shared/volumes.h"
#include "shared/wave.h"
#include "support/rig.h"
#include "support/testing.h"

#include <string.h>

// Each struct with its last field, and those that follow a change of alignment.
// clang-format off
#define FIELDS(X) \
    X(Affine, rows) X(NodeLinks, order) X(WideNode, planes) X(PackedNode, origin) X(PackedNode, present) \
    X(PackedNode, planes) X(LeafAxis, word) X(TriangleLeaf, axes) X(TriangleRecord, face) X(Quadric, radius) \
    X(Quadric, is_whole) X(Patch, vertices) X(AnalyticShape, as) X(Instance, root) X(Instance, to_render) \
    X(Surface, first_light) X(ImageLevel, tiles) X(TiledImage, to_film_space) X(TiledImage, levels) \
    X(Input, texture) X(ImageParameters, max_anisotropy) X(NoiseParameters, variation) X(ModelParameters, edges) X(TextureStep, to_texture) \
    X(TextureStep, as) X(Material, inputs) X(AlbedoRequest, alpha_v) X(AlbedoRow, columns) X(Distribution, count) \
    X(TriangleLight, vertices) X(ShapeLight, shape) X(PointLight, half_height) X(FarLight, is_equal_area) \
    X(Light, share_end) X(Light, as) X(LightGroup, count) X(LightNode, parent_link) \
    X(SceneHeader, srgb_to_film_space) X(Camera, shutter_close) X(FilmPass, name) \
    X(FilmLayout, filter) X(Run, is_adaptive) X(Frame, film) X(Frame, run) X(Frame, render_origin) \
    X(Frame, lobe_counted) X(SegmentState, queues) X(SegmentReport, fault) \
    X(SegmentState, shader_starts) X(ShaderString, images) X(ShaderValue, values) X(Message, components) X(ConstantShader, surface) \
    X(ShaderUse, space) X(Attribute, values) X(ShapeFacts, face_shift) X(ShadingHeader, light_count) \
    X(SceneHeader, shading) X(Surface, facts) X(Frame, from_ndc) X(SceneHeader, grid_pages) X(Surface, grid_channels) \
    X(Instance, root_step) X(TriangleLight, track) X(TrackLeg, outer) X(NodeDrift, planes) X(StrandPiece, strand) \
    X(StrandLeaf, pieces) X(Grid, blocks) X(Grid, is_turned) X(BlockBoxes, planes) X(GridLayout, size) \
    X(DicedPoint, vertices) X(SegmentState, wishes) X(FilterTable, offsets) X(PixelSpread, alpha_squares) \
    X(TileNoise, has_black) X(Raster, shading_samples) X(Frame, raster) X(Bucket, height) X(SampleLayer, weights) \
    X(Point, kind) X(RasterCounts, unfinished) X(FilterCurves, weights) X(Surface, cell) X(Instance, shading_samples) \
    X(ShadowMap, units) X(TileKey, map) X(Brick, voxels) X(BrickStub, paged) X(VoxelFields, count) X(VoxelGrid, background) X(VoxelField, name) \
    X(Medium, fields) X(Medium, to_cells) X(Medium, named_fields.count) X(MediumSides, outside_is_carried) \
    X(Surface, sides) X(SceneHeader, camera_medium)
// clang-format on

#define ON_HOST(Type, field) {#Type, #field, sizeof(Type), offsetof(Type, field)},
#define IN_KERNEL(Type, field) "*out++ = sizeof(" #Type "); *out++ = __builtin_offsetof(" #Type ", " #field ");\n"

static const struct {
    const char *type, *field;
    size_t size, offset;
} LAYOUTS[] = {FIELDS(ON_HOST)};

static bool is_shared(const KernelFile *file) { return strncmp(file->name, "shared/", 7) == 0; }

static void sizes_and_offsets_agree(void **state)
{
    const char *source = "kernel void measure(global uint *out) {\n" FIELDS(IN_KERNEL) "}\n";
    for (size_t i = 0; i < KERNEL_FILE_COUNT; ++i)
        source = is_shared(KERNEL_FILES + i) ? text("#include \"%s\"\n%s", KERNEL_FILES[i].name, source) : source;
    Error error = {0};
    Device device;
    Program program;
    Buffer buffer = {0};
    uint32_t found[COUNT_OF(LAYOUTS)][2] = {{0}};
    open_default_device(&device);
    require(build_program(&device, source, "-cl-std=CL1.2", &program, &error) &&
                create_buffer(&device, sizeof found, NULL, "layouts", &buffer, &error) &&
                launch(&device, program.kernels[0], 1, 1, &BUFFER_ARGUMENT(buffer), 1, &error) &&
                read_buffer(&device, buffer, found, sizeof found, &error),
            &error);
    free_buffer(&device, &buffer);
    free_program(&program);
    close_device(&device);
    for (size_t i = 0; i < COUNT_OF(LAYOUTS); ++i) {
        assert_near(found[i][0], (double)LAYOUTS[i].size, 0, "the size of %s", LAYOUTS[i].type);
        assert_near(found[i][1], (double)LAYOUTS[i].offset, 0, "the offset of %s.%s", LAYOUTS[i].type,
                    LAYOUTS[i].field);
    }
}

static void every_shared_struct_is_listed(void **state)
{
    const char *listed = " Float4 ";
    for (size_t i = 0; i < COUNT_OF(LAYOUTS); ++i)
        listed = text("%s%s ", listed, LAYOUTS[i].type);
    size_t found = 0;
    for (const KernelFile *file = KERNEL_FILES; file < KERNEL_FILES + KERNEL_FILE_COUNT; ++file) {
        for (const char *end = file->text; is_shared(file) && (end = strstr(end + 1, "\n} ")); ++found) {
            const char *name = text(" %.*s ", (int)strcspn(end + 3, ";"), end + 3);
            if (!strstr(listed, name))
                fail_msg("%s has a struct%swhose layout is not tested", file->name, name);
        }
    }
    assert_true(found > 30);
}

RUN_TESTS(TEST(sizes_and_offsets_agree), TEST(every_shared_struct_is_listed))

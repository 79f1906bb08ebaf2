// A scene as one device holds it: the heap, and the kernels that are built for it.
#ifndef TESSERA_RENDER_DEVICE_SCENE_H
#define TESSERA_RENDER_DEVICE_SCENE_H

#include "device/program.h"
#include "render/grid_cache.h"
#include "render/packer.h"
#include "render/profile.h"
#include "render/progress.h"

typedef enum {
    PROGRAM_SAMPLING,
    PROGRAM_TRACING,
    PROGRAM_SHADING,
    PROGRAM_ALBEDO,
    PROGRAM_DISPATCHING,
    PROGRAM_SERVING,
    PROGRAM_HEIGHTS,
    PROGRAM_WAITING,
    PROGRAM_TRAVELLING,
    PROGRAM_MAP_MAKING,
    PROGRAM_MAP_READING,
    // Only for the micropolygon engines.
    PROGRAM_COLLECTING,
    PROGRAM_POINTING,
    PROGRAM_COLLAPSING,
    PROGRAM_BLURRING,
    PROGRAM_GATHERING,
    PROGRAM_COUNT
} ProgramKind;

enum { PATH_PROGRAMS = 1 << PROGRAM_SAMPLING | 1 << PROGRAM_TRACING | 1 << PROGRAM_SHADING };

struct DeviceScene {
    Device *device;
    Profile profile;
    Heap heap;
    Vec3 origin; // of render space
    uint32_t features;
    AlbedoOrders albedo;
    Program programs[PROGRAM_COUNT];
    DeviceShaders shaders;
    ShadingHeader shading;
    bool mixes_shaders, has_moving_lamps, has_see_through;
    uint32_t kernels_compiled; // and not taken from the cache
    size_t geometry_bytes;     // the BVH, with triangles and their vertex attributes
    double compile_seconds;
    Dicer dicer; // only while it is needed
    GridCache cache;
    PageCache pages;
    PackedMaps maps;
    struct MapTiles *map_tiles; // only while it renders
    bool has_heights;           // a texture displaces some shape
    uint64_t micropolygons;
};

// The three steps, in order. Free the result whether or not they succeed.
bool pack_scene(const Scene *scene, const Settings *settings, Device *device, Profile profile, Progress progress,
                DeviceScene *result, Error *error);
// `wanted` has a bit for each ProgramKind. Shaders, their stages and the albedo program are built whenever the
// scene needs them.
bool build_kernels(DeviceScene *scene, uint32_t wanted, Progress progress, Error *error);
bool upload_scene(DeviceScene *scene, Error *error);

// Packing calls this, when the heap holds all that displacement reads.
bool build_displacement_kernels(DeviceScene *scene, Progress progress, Error *error);

// Of one level of one segment.
size_t level_bytes(const DeviceScene *scene);
// Turns a shader's fault, if it is not 0, into an error.
bool check_fault(const DeviceScene *scene, uint32_t fault, Error *error);

void free_device_scene(DeviceScene *scene);

// Builds any source as the scene's own programs are, with these FEATURE_ bits.
bool build_scene_program(DeviceScene *scene, const char *source, uint32_t features, Program *program, Error *error);

// Launches a kernel whose last parameters are HEAP_PARAMETERS.
bool launch_on_scene(DeviceScene *scene, cl_kernel kernel, size_t groups, const Argument *arguments, size_t count,
                     Error *error);

#endif

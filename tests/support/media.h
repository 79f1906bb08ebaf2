// Media as the heap holds them, read on the host as kernels read them.
#ifndef TESSERA_TESTS_SUPPORT_MEDIA_H
#define TESSERA_TESTS_SUPPORT_MEDIA_H

#include "render/device_scene.h"
#include "support/testing.h"

typedef struct {
    Scene scene;
    DeviceScene packed;
} PackedMedia;

// A ball that holds the medium "m", and the start of its definition.
#define IN_BALL "Material \"interface\" MediumInterface \"m\" \"\" Shape \"sphere\" "
#define NAMED(type) "MakeNamedMedium \"m\" \"string type\" \"" type "\" "

// Reads the text as scene.pbrt, with warnings as errors. The result lasts until the next call, or free_media.
const PackedMedia *pack_text(const char *scene);
void free_media(void);
// The same for a world of one medium in a ball, whose record it gives.
const Medium *pack_medium(const char *statement);
// The message with which that world is refused must hold `cause`, and name the line.
void expect_refusal(const char *statement, const char *cause);

const void *packed_at(Address address);
// By position, from 1.
const Medium *packed_medium(uint32_t position);

Vec3 apply_affine(Affine affine, Vec3 point);
// These take a point of the medium's own space.
double grid_value(Address address, Vec3 point);
double majorant_at(const Medium *medium, Vec3 point);

#endif

// Where a medium's grids come from, shared by the files that read MakeNamedMedium.
#ifndef TESSERA_FORMATS_PBRT_MEDIA_H
#define TESSERA_FORMATS_PBRT_MEDIA_H

#include "formats/pbrt/parser.h"
#include "scene/metaballs.h"

typedef enum { SOURCE_NONE, SOURCE_BOX, SOURCE_BALLS, SOURCE_FILE } SourceKind;

typedef struct {
    SourceKind kind;
    size_t points;      // how many values a parameter has if it is a grid
    Parameters lists;   // the parameters that have as many, which the shader must not take as its own
    uint32_t counts[3]; // of a box's voxels
    Transform to_own;   // from their indices
    Metaballs balls;
    VolumeFile *file;
    const char *density_name, *temperature_name;
    ARRAY(SceneField) made;
} GridSource;

// medium_grids.c
void open_box_source(Parser *parser, Bounds box, GridSource *source);
void open_ball_source(Parser *parser, GridSource *source);
// Opens it the first time. NULL if it is missing.
VolumeFile *find_volume_file(Parser *parser, const char *path);
void open_file_source(Parser *parser, GridSource *source);
// Moves the statement's parameters that are grids to the source.
void set_lists_aside(Parser *parser, GridSource *source);
// Whether the source has something of that name that is not a vector.
bool offers_scalar(const Parser *parser, const GridSource *source, const char *name);
// Makes the field the first time. It has no grids if the source lacks it.
SceneField find_field(Parser *parser, GridSource *source, const char *name);
// The same for what the medium itself reads: `components` is 1 or 3.
SceneField find_own_field(Parser *parser, GridSource *source, const char *name, uint32_t components, bool is_required);
void refuse_missing_grid(Parser *parser, const GridSource *source, const char *name);
void close_source(Parser *parser, GridSource *source);

#endif

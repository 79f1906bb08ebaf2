// Where a medium's grids come from, shared by the files that read MakeNamedMedium.
#ifndef TESSERA_FORMATS_PBRT_MEDIA_H
#define TESSERA_FORMATS_PBRT_MEDIA_H

#include "formats/pbrt/parser.h"

typedef enum { SOURCE_NONE, SOURCE_BOX } SourceKind;

typedef struct {
    SourceKind kind;
    size_t points;      // how many values a parameter has if it is a grid
    Parameters lists;   // the parameters that have as many, which the shader must not take as its own
    uint32_t counts[3]; // of a box's voxels
    Transform to_own;   // from their indices
    ARRAY(SceneField) made;
} GridSource;

// medium_grids.c
void open_box_source(Parser *parser, Bounds box, GridSource *source);
// Moves the statement's parameters that are grids to the source.
void set_lists_aside(Parser *parser, GridSource *source);
// Makes the field the first time. It has no grids if the source lacks it.
SceneField find_field(Parser *parser, GridSource *source, const char *name);
// The same for what the medium itself reads: `components` is 1 or 3.
SceneField find_own_field(Parser *parser, GridSource *source, const char *name, uint32_t components, bool is_required);
void close_source(Parser *parser, GridSource *source);

#endif

// All that is needed to make any of a scene's grids, at any time, with the same bits.
#ifndef TESSERA_RENDER_DICER_H
#define TESSERA_RENDER_DICER_H

#include "render/displacer.h"

enum { BATCH_POINTS = 1 << 14 }; // unless one grid has more

typedef struct {
    Dicing dicing;
    uint32_t shader; // its number, or DISPLACES_BY_TEXTURE
    uint32_t entry;  // in the layout
    SubPatches pieces, open;
    size_t first_grid;
    double expected_grids;
} DiceJob;

typedef struct {
    ARRAY(DiceJob) jobs;
    PatchSet *sets; // by shape
    size_t set_count, grid_count;
    size_t most_grids; // that there is room for
    Pool memory;       // the jobs' views
    Displacer displacer;
} Dicer;

typedef struct {
    const DiceJob *job;
    const SubPatch *piece;
    void *data;
    Grid *record; // NULL if it is already written
    Box box;
    size_t first_point;
} GridOrder;

// `number` counts the grids of all jobs in turn.
GridOrder order_grid(const Dicer *dicer, size_t number);

// Writes each order's data, and if it has a record that and its box. Orders of one job are best kept together.
bool dice_grids(DeviceScene *scene, Dicer *dicer, GridOrder *orders, size_t count, Error *error);

void free_dicer(Device *device, Dicer *dicer);

#endif

#include "render/dicer.h"

GridOrder order_grid(const Dicer *dicer, size_t number)
{
    const DiceJob *job = dicer->jobs.items;
    for (size_t count = dicer->jobs.count; count > 1; count -= count / 2)
        job += job[count / 2].first_grid <= number ? count / 2 : 0;
    return (GridOrder){.job = job, .piece = job->pieces.items + (number - job->first_grid)};
}

static void turn_reader_to(PatchReader *reader, const PatchSet *set, Error *error)
{
    if (reader->set == set)
        return;
    close_patch_reader(reader, error);
    *reader = open_patch_reader(set);
}

// A displaced grid needs a second turn, when the batch has its results.
static void work_on_grids(GridOrder *orders, size_t count, PointBatch *batch, bool has_results, Error *error)
{
#pragma omp parallel if (count > 8)
    {
        PatchReader reader = {0};
#pragma omp for schedule(dynamic, 8) nowait
        for (size_t i = 0; i < count; ++i) {
            GridOrder *order = orders + i;
            const Dicing *dicing = &order->job->dicing;
            turn_reader_to(&reader, dicing->splitting.set, error);
            if (has_results)
                displace_grid(dicing, order->piece, batch, order->first_point, order->data);
            else
                order->first_point = sample_grid(dicing, &reader, order->piece, order->data, batch);
            if (order->record && has_results == dicing->is_displaced)
                order->box = describe_grid(dicing, &reader, order->piece, order->data, order->record);
        }
        close_patch_reader(&reader, error);
    }
}

// How many of the orders can go through the displacer together, or all need not.
static size_t batch_length(const Displacer *displacer, const GridOrder *orders, size_t count)
{
    const DiceJob *first = orders->job;
    for (size_t length = 0, points = 0; length < count; ++length) {
        const DiceJob *job = orders[length].job;
        points += job->dicing.is_displaced ? most_grid_points(&job->dicing, orders[length].piece) : 0;
        if (job->dicing.is_displaced != first->dicing.is_displaced || job->shader != first->shader ||
            points > displacer->capacity)
            return length;
    }
    return count;
}

bool dice_grids(DeviceScene *scene, Dicer *dicer, GridOrder *orders, size_t count, Error *error)
{
    Displacer *displacer = &dicer->displacer;
    for (size_t length = 0; count && error->status == STATUS_OK; orders += length, count -= length) {
        const DiceJob *job = orders->job;
        length = batch_length(displacer, orders, count);
        displacer->batch.count = 0;
        work_on_grids(orders, length, &displacer->batch, false, error);
        if (job->dicing.is_displaced && error->status == STATUS_OK &&
            displace_batch(scene, displacer, job->shader, displaced_fields(&job->dicing), error))
            work_on_grids(orders, length, &displacer->batch, true, error);
    }
    return error->status == STATUS_OK;
}

void free_dicer(Device *device, Dicer *dicer)
{
    close_displacer(device, &dicer->displacer);
    for (size_t i = 0; i < dicer->jobs.count; ++i)
        free(dicer->jobs.items[i].pieces.items);
    for (size_t i = 0; i < dicer->set_count; ++i)
        free_patches(dicer->sets + i);
    free(dicer->jobs.items);
    free(dicer->sets);
    pool_free(&dicer->memory);
    *dicer = (Dicer){0};
}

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
static void work_on_grids(GridOrder *orders, size_t count, PatchReader *reader, PointBatch *batch, bool has_results,
                          Error *error)
{
    for (GridOrder *order = orders; order < orders + count; ++order) {
        const Dicing *dicing = &order->job->dicing;
        turn_reader_to(reader, dicing->splitting.set, error);
        if (has_results)
            displace_grid(dicing, order->piece, batch, order->first_point, order->data);
        else
            order->first_point = sample_grid(dicing, reader, order->piece, order->data, batch);
        if (order->record && has_results == dicing->is_displaced)
            order->box = describe_grid(dicing, reader, order->piece, order->data, order->record);
    }
}

// How many of the orders can go through the displacer together, or all need not. It is at least one.
static size_t batch_length(const GridOrder *orders, size_t count, size_t capacity)
{
    const DiceJob *first = orders->job;
    for (size_t length = 0, points = 0; length < count; ++length) {
        const DiceJob *job = orders[length].job;
        points += most_grid_points(&job->dicing, orders[length].piece);
        if (length && (job->dicing.is_displaced != first->dicing.is_displaced || job->shader != first->shader ||
                       displaced_fields(&job->dicing) != displaced_fields(&first->dicing) || points > capacity))
            return length;
    }
    return count;
}

// Each thread takes a batch through all its steps, so the host works while the device does.
bool dice_grids(DeviceScene *scene, Dicer *dicer, GridOrder *orders, size_t count, Error *error)
{
    size_t next = 0;
#pragma omp parallel if (count > 16)
    {
        Error cause = {0};
        PatchReader reader = {0};
        PointBatch batch = {0};
        for (size_t first = 0, length = 0; cause.status == STATUS_OK;) {
#pragma omp critical(next_grids)
            {
                first = next;
                next += length = first < count ? batch_length(orders + first, count - first, BATCH_POINTS) : 0;
            }
            if (!length || (orders[first].job->dicing.is_displaced && !batch.points &&
                            !create_batch(&dicer->displacer, &batch, &cause)))
                break;
            const DiceJob *job = orders[first].job;
            batch.count = 0;
            work_on_grids(orders + first, length, &reader, &batch, false, &cause);
            if (batch.count &&
                displace_batch(scene, &dicer->displacer, &batch, job->shader, displaced_fields(&job->dicing), &cause))
                work_on_grids(orders + first, length, &reader, &batch, true, &cause);
        }
        close_patch_reader(&reader, &cause);
        free_batch(&batch);
        if (cause.status != STATUS_OK)
            forward_error(error, &cause, (Place){0});
    }
    return error->status == STATUS_OK;
}

void free_dicer(Device *device, Dicer *dicer)
{
    close_displacer(device, &dicer->displacer);
    for (size_t i = 0; i < dicer->jobs.count; ++i) {
        free(dicer->jobs.items[i].pieces.items);
        free(dicer->jobs.items[i].open.items);
        free(dicer->jobs.items[i].dicing.splitting.survey.offsets);
    }
    for (size_t i = 0; i < dicer->set_count; ++i)
        free_patches(dicer->sets + i);
    free(dicer->jobs.items);
    free(dicer->sets);
    pool_free(&dicer->memory);
    *dicer = (Dicer){0};
}

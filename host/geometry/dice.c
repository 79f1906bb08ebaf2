#include "geometry/dice.h"

#include <string.h>

// What a shader gives beyond this is taken for a mistake, and moves nothing.
static const float MOST_OFFSET = 1e12F;

static size_t vertex_count(const SubPatch *piece) { return (size_t)(piece->size[0] + 1) * (piece->size[1] + 1); }

static GridLayout layout_of(const Dicing *dicing, const SubPatch *piece)
{
    return grid_layout(piece->size[0], piece->size[1], dicing->key_count, dicing->channels);
}

size_t grid_data_bytes(const Dicing *dicing, const SubPatch *piece)
{
    return (size_t)layout_of(dicing, piece).size * HEAP_UNIT;
}

size_t grid_record_bytes(const Dicing *dicing, const SubPatch *piece)
{
    return sizeof(Grid) +
           (grid_has_blocks(piece->size[0], piece->size[1]) ? dicing->key_count * sizeof(BlockBoxes) : 0);
}

size_t most_grid_points(const Dicing *dicing, const SubPatch *piece)
{
    return dicing->key_count * (vertex_count(piece) + 2 * (size_t)(piece->size[0] + piece->size[1]));
}

static uint32_t packed_normal(Lanes n)
{
    float sum = fabsf(n[0]) + fabsf(n[1]) + fabsf(n[2]), x = n[0] / sum, y = n[1] / sum;
    if (!(sum > 0 && sum < INFINITY))
        return NO_GRID_NORMAL;
    float u = n[2] >= 0 ? x : copysignf(1 - fabsf(y), x), v = n[2] >= 0 ? y : copysignf(1 - fabsf(x), y);
    return (uint32_t)(u * INT16_MAX + (INT16_MAX + 1.5F)) | (uint32_t)(v * INT16_MAX + (INT16_MAX + 1.5F)) << 16;
}

// From two sites close by.
static void find_weight_slopes(PatchReader *reader, Site site, const PatchPoint *from, DicedPoint *point)
{
    enum { STEP = PATCH_SPAN / 256 };
    PatchPoint near[2];
    double uv[2][2];
    for (int axis = 0; axis < 2; ++axis) {
        Site beside = site;
        beside.at[axis] += site.at[axis] < PATCH_SPAN / 2 ? STEP : -STEP;
        near[axis] = evaluate_site(reader, beside, 0, WANT_UV);
        for (int k = 0; k < 2; ++k)
            uv[axis][k] = near[axis].uv[k] - from->uv[k];
    }
    double determinant = uv[0][0] * uv[1][1] - uv[0][1] * uv[1][0];
    determinant = fabs(determinant) > 1e-18 ? determinant : INFINITY;
    for (int k = 0; k < 4; ++k) {
        double first = near[0].weights[k] - from->weights[k], second = near[1].weights[k] - from->weights[k];
        point->weight_slopes[0][k] = (float)((first * uv[1][1] - second * uv[0][1]) / determinant);
        point->weight_slopes[1][k] = (float)((second * uv[0][0] - first * uv[1][0]) / determinant);
    }
}

void make_diced_point(const Dicing *dicing, PatchReader *reader, Site site, uint32_t key, float size, DicedPoint *point)
{
    const Splitting *job = &dicing->splitting;
    PatchPoint from = evaluate_site(reader, site, key, WANT_ALL);
    Vec3 position = transform_point(&job->to_part, from.position);
    point->size =
        size > 0
            ? size
            : (float)(side_at_point(job->view, vec_add(position, surveyed_offset(&job->survey, site))) / job->density);
    point->u = (float)from.uv[0];
    point->v = (float)from.uv[1];
    point->face = job->set->patches[site.patch].face;
    point->surface = dicing->surface;
    point->instance = dicing->instance;
    double normal_scale = dicing->front / most(vec_length(from.normal), 1e-100);
    vec_store(point->position, position);
    vec_store(point->normal, vec_scale(from.normal, normal_scale));
    vec_store(point->face_normal, vec_scale(vec_unit(from.face_normal), dicing->front));
    vec_store(point->dpdu, from.dpdu);
    vec_store(point->dpdv, from.dpdv);
    // Only its turning counts: beside a pole its length changes far faster.
    Vec3 unit = vec_scale(from.normal, normal_scale);
    for (int k = 0; k < 2; ++k)
        vec_store(point->bends[k],
                  vec_scale(vec_sub(from.bends[k], vec_scale(unit, vec_dot(from.bends[k], unit))), normal_scale));
    if (!dicing->has_vertex_attributes)
        return;
    memcpy(point->weights, from.weights, sizeof point->weights);
    patch_vertices(job->set, site.patch, point->vertices);
    find_weight_slopes(reader, site, &from, point);
}

typedef struct {
    const Dicing *dicing;
    GridLayout layout;
    Float4 *data;
} GridWriter;

static float *key_plane(const GridWriter *grid, size_t key, size_t plane)
{
    return (float *)(grid->data + (GRID_PLANES * key + plane) * grid->layout.plane);
}

static void write_vertex(const GridWriter *grid, uint32_t key, size_t vertex, Lanes position, Lanes normal)
{
    for (size_t axis = 0; axis < 3; ++axis)
        key_plane(grid, key, axis)[vertex] = position[axis];
    ((uint32_t *)key_plane(grid, key, GRID_NORMALS))[vertex] = packed_normal(normal);
}

static void write_channels(const GridWriter *grid, size_t vertex, float u, float v, const float weights[4])
{
    if (grid->dicing->channels & GRID_UVS)
        memcpy((float *)(grid->data + grid->layout.uvs) + 2 * vertex, (float[]){u, v}, sizeof(float[2]));
    if (grid->dicing->channels & GRID_WEIGHTS)
        memcpy(grid->data + grid->layout.weights + 1 + vertex, weights, sizeof(Float4));
}

static bool is_same_site(Site a, Site b) { return a.patch == b.patch && a.at[0] == b.at[0] && a.at[1] == b.at[1]; }

static Lanes vec_lanes(Vec3 v) { return (Lanes){(float)v.x, (float)v.y, (float)v.z, 0}; }

static void sample_smooth_vertex(const GridWriter *grid, PatchReader *reader, Site site, uint32_t key, size_t vertex)
{
    const Dicing *dicing = grid->dicing;
    Site owner = owning_site(reader->set, site);
    PatchPoint point = evaluate_site(reader, site, key, dicing->channels & GRID_UVS ? WANT_UV : WANT_NORMAL);
    Vec3 position =
        is_same_site(site, owner) ? point.position : evaluate_site(reader, owner, key, WANT_NORMAL).position;
    write_vertex(grid, key, vertex, vec_lanes(transform_point(&dicing->splitting.to_part, position)),
                 vec_lanes(vec_unit(transform_vector(&dicing->normals_to_part, point.normal))));
    if (key == 0)
        write_channels(grid, vertex, (float)point.uv[0], (float)point.uv[1], point.weights);
}

// A vertex on another patch's side is displaced as that patch's point. At a hard edge, or for the sake of its messages,
// it has a second point of its own.
static void sample_displaced_vertex(const GridWriter *grid, PatchReader *reader, Site site, uint32_t key, size_t vertex,
                                    bool is_inner, PointBatch *batch)
{
    static const double SAME_NORMAL = 0.9999;
    const Dicing *dicing = grid->dicing;
    Site owner = is_inner ? site : owning_site(reader->set, site);
    DicedPoint *point = batch->points + batch->count;
    // No other grid has an inner vertex, so the size of the one before is near enough.
    make_diced_point(dicing, reader, owner, key, is_inner ? point[-1].size : 0, point);
    bool needs_own = !is_same_site(site, owner);
    if (needs_own) {
        PatchPoint own = evaluate_site(reader, site, key, dicing->channels & GRID_UVS ? WANT_UV : WANT_NORMAL);
        needs_own =
            dicing->channels >> GRID_MESSAGE_SHIFT ||
            !(vec_dot(own.normal, vec_load(point->normal)) * dicing->front > SAME_NORMAL * vec_length(own.normal));
        if (key == 0)
            write_channels(grid, vertex, (float)own.uv[0], (float)own.uv[1], own.weights);
    } else if (key == 0) {
        write_channels(grid, vertex, point->u, point->v, point->weights);
    }
    batch->gives_position_only[batch->count] = needs_own;
    batch->count += 1 + needs_own;
    if (needs_own)
        make_diced_point(dicing, reader, site, key, 0, point + 1);
}

size_t sample_grid(const Dicing *dicing, PatchReader *reader, const SubPatch *piece, void *data, PointBatch *batch)
{
    GridWriter grid = {dicing, layout_of(dicing, piece), data};
    Site sites[MAX_GRID_VERTICES];
    size_t first = batch->count;
    grid_sites(piece, sites);
    if (dicing->channels & GRID_WEIGHTS)
        patch_vertices(reader->set, piece->patch, (uint32_t *)(grid.data + grid.layout.weights));
    for (uint32_t key = 0; key < dicing->key_count; ++key) {
        for (size_t vertex = 0, row = piece->size[0] + 1U, x = 0, count = vertex_count(piece); vertex < count;
             ++vertex, x = x + 1 < row ? x + 1 : 0) {
            bool is_inner = x > 0 && x + 1 < row && vertex > row && vertex + row < count;
            if (dicing->is_displaced)
                sample_displaced_vertex(&grid, reader, sites[vertex], key, vertex, is_inner, batch);
            else
                sample_smooth_vertex(&grid, reader, sites[vertex], key, vertex);
        }
    }
    return first;
}

static Lanes load_lanes(const void *floats)
{
    Lanes lanes;
    memcpy(&lanes, floats, sizeof lanes);
    return lanes_xyz(lanes);
}

Lanes usable_offset(const Float4 *results)
{
    Lanes offset = load_lanes(results + DISPLACED_OFFSET);
    return fabsf(offset[0]) + fabsf(offset[1]) + fabsf(offset[2]) < MOST_OFFSET ? offset : lanes_splat(0);
}

void displace_grid(const Dicing *dicing, const SubPatch *piece, const PointBatch *batch, size_t first, void *data)
{
    GridWriter grid = {dicing, layout_of(dicing, piece), data};
    size_t count = vertex_count(piece), fields = displaced_fields(dicing), own = first;
    for (uint32_t key = 0; key < dicing->key_count; ++key) {
        for (size_t vertex = 0; vertex < count; ++vertex, ++own) {
            size_t source = own;
            own += batch->gives_position_only[source];
            const Float4 *results = batch->results + own * fields;
            write_vertex(&grid, key, vertex,
                         load_lanes(batch->points + source) + usable_offset(batch->results + source * fields),
                         load_lanes(results + DISPLACED_NORMAL));
            for (size_t k = 0; k < dicing->channels >> GRID_MESSAGE_SHIFT && key == 0; ++k)
                ((float *)(grid.data + grid.layout.messages + k * grid.layout.plane))[vertex] =
                    ((const float *)(results + DISPLACED_MESSAGES))[k];
        }
    }
}

// A block beyond the grid has an empty box.
static Box block_box(const GridWriter *grid, const SubPatch *piece, uint32_t key, size_t block)
{
    size_t left = block % BLOCK_SIDE * BLOCK_SIDE, top = block / BLOCK_SIDE * BLOCK_SIDE;
    size_t right = smaller(left + BLOCK_SIDE, piece->size[0]), bottom = smaller(top + BLOCK_SIDE, piece->size[1]);
    const float *x = key_plane(grid, key, 0), *y = key_plane(grid, key, 1), *z = key_plane(grid, key, 2);
    Box box = empty_box();
    for (size_t row = top; row <= bottom && left < right && top < bottom; ++row) {
        for (size_t i = row * (piece->size[0] + 1) + left; i <= row * (piece->size[0] + 1) + right; ++i) {
            Lanes p = {x[i], y[i], z[i], 0};
            box = box_union(box, (Box){p, p});
        }
    }
    return box;
}

// Kernels find the planes as those of a PackedNode, and need the same margin.
static void write_block_boxes(const GridWriter *writer, const SubPatch *piece, Box all, Grid *grid)
{
    enum { LAST_STEP = 254 };
    Lanes margin = box_margin(all), lower = all.lower - 2 * margin, step = (all.upper + 2 * margin - lower) / LAST_STEP;
    memcpy(grid->lower, &lower, sizeof grid->lower);
    memcpy(grid->step, &step, sizeof grid->step);
    grid->blocks = 1;
    for (uint32_t key = 0; key < writer->dicing->key_count && grid_has_blocks(grid->width, grid->height); ++key) {
        BlockBoxes *boxes = (BlockBoxes *)(grid + 1) + key;
        for (size_t block = 0; block < GRID_BLOCKS; ++block) {
            Box box = block_box(writer, piece, key, block);
            if (box.lower[0] > box.upper[0])
                continue;
            grid->blocks |= (u16)(1U << block);
            for (int axis = 0; axis < 3; ++axis) {
                boxes->planes[axis][0][block] =
                    (u8)(((double)box.lower[axis] - margin[axis] - lower[axis]) / step[axis]);
                boxes->planes[axis][1][block] =
                    (u8)(((double)box.upper[axis] + margin[axis] - lower[axis]) / step[axis] + 1);
            }
        }
    }
}

Box describe_grid(const Dicing *dicing, PatchReader *reader, const SubPatch *piece, const void *data, Grid *grid)
{
    const Shape *shape = reader->set->shape;
    GridWriter writer = {dicing, layout_of(dicing, piece), (Float4 *)data};
    Site centre = {piece->patch, {PATCH_SPAN / 2, PATCH_SPAN / 2}};
    *grid = (Grid){.kind = SHAPE_GRID,
                   .surface = dicing->surface,
                   .face = reader->set->patches[piece->patch].face,
                   .see_through = dicing->is_see_through,
                   .width = piece->size[0],
                   .height = piece->size[1],
                   .key_count = dicing->key_count,
                   .is_turned = shape->mesh.normals && evaluate_site(reader, centre, 0, WANT_NORMAL).is_turned};
    Box all = empty_box();
    for (uint32_t key = 0; key < dicing->key_count; ++key)
        all = box_union(all, grid_key_box(piece->size[0], piece->size[1], data, key));
    write_block_boxes(&writer, piece, all, grid);
    return all;
}

Box grid_key_box(uint32_t width, uint32_t height, const void *data, uint32_t key)
{
    size_t plane = 4 * (size_t)grid_layout(width, height, 1, 0).plane;
    const float *x = (const float *)data + (size_t)key * GRID_PLANES * plane;
    Box box = empty_box();
    for (size_t i = 0; i < (size_t)(width + 1) * (height + 1); ++i) {
        Lanes p = {x[i], x[plane + i], x[2 * plane + i], 0};
        box = box_union(box, (Box){p, p});
    }
    return box;
}

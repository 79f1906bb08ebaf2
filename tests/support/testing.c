#include "support/testing.h"

#include "base/file.h"
#include "support/rig.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char folder[] = "/tmp/tessera-test-XXXXXX";
static Pool pool;

int enter_scratch_folder(void **state)
{
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *position)
{
    (void)facts, (void)kind, (void)position;
    return remove(path);
}

int leave_scratch_folder(void **state)
{
    (void)state;
    pool_free(&pool);
    return nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void *keep(void *block)
{
    Error error = {0};
    require(pool_adopt(&pool, block, &error), &(Error){STATUS_NO_MEMORY, "out of memory"});
    return block;
}

const char *text(const char *format, ...)
{
    char *result = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&result, format, arguments);
    va_end(arguments);
    return keep(length < 0 ? NULL : result);
}

void *scratch(size_t count, size_t size) { return keep(calloc(count, size)); }

const char *save_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_true(file && fwrite(bytes, 1, size, file) == size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *save_text(const char *path, const char *contents) { return save_bytes(path, contents, strlen(contents)); }

const char *save_pfm(const char *path, int width, int height, const float *pixels)
{
    size_t row = 3 * (size_t)width * sizeof *pixels;
    char *bytes = SCRATCH(char, 64 + row * (size_t)height),
         *end = bytes + snprintf(bytes, 64, "PF\n%d %d\n-1\n", width, height);
    for (size_t y = (size_t)height; y-- > 0; end += row)
        memcpy(end, (const char *)pixels + y * row, row);
    return save_bytes(path, bytes, (size_t)(end - bytes));
}

void check_near(double got, double want, double tolerance, const char *what, const char *file, int line)
{
    if (fabs(got - want) <= tolerance * most(fabs(want), 0.1))
        return;
    print_error("%s: got %.6g, want %.6g\n", what, got, want);
    _fail(file, line);
}

void check_colour(Vec3 got, Vec3 want, double tolerance, const char *what, const char *file, int line)
{
    what = text("%s (%.4g %.4g %.4g)", what, got.x, got.y, got.z);
    check_near(got.x, want.x, tolerance, what, file, line);
    check_near(got.y, want.y, tolerance, what, file, line);
    check_near(got.z, want.z, tolerance, what, file, line);
}

enum { CELLS = CELL_ROWS * CELL_COLUMNS, POINTS_A_CELL = CELL_STEPS * CELL_STEPS };

const Float4 *grid_directions(void)
{
    static Float4 directions[GRID_POINTS];
    uint64_t state = 7;
    for (int i = 0; i < GRID_POINTS && directions[GRID_POINTS - 1].z == 0; ++i) {
        int cell = i / POINTS_A_CELL, row = cell / CELL_COLUMNS * CELL_STEPS + i % POINTS_A_CELL / CELL_STEPS;
        int column = cell % CELL_COLUMNS * CELL_STEPS + i % CELL_STEPS;
        double z = 2 * (row + next_uniform(&state)) / (CELL_ROWS * CELL_STEPS) - 1, ring = sqrt(1 - z * z);
        double angle = 2 * M_PI * (column + next_uniform(&state)) / (CELL_COLUMNS * CELL_STEPS) - M_PI;
        directions[i] = vec_float4((Vec3){ring * cos(angle), ring * sin(angle), z}, 0);
    }
    return directions;
}

static size_t cell_of(Float4 w)
{
    size_t row = (size_t)clamp((w.z + 1) / 2 * CELL_ROWS, 0, CELL_ROWS - 1);
    return row * CELL_COLUMNS +
           (size_t)clamp((atan2f(w.y, w.x) / (2 * M_PI) + 0.5) * CELL_COLUMNS, 0, CELL_COLUMNS - 1);
}

double chi_square_excess(const Float4 *samples, size_t count, const Float4 *densities)
{
    // The last cell takes lost samples and cells that expect too few, and so tests the density's total.
    double seen[CELLS + 1] = {0}, expected[CELLS + 1] = {[CELLS] = (double)count}, sum = 0, freedom = 0;
    for (size_t i = 0; i < GRID_POINTS; ++i)
        expected[i / POINTS_A_CELL] += densities[i].w * 4 * M_PI / GRID_POINTS * (double)count;
    for (size_t i = 0; i < count; ++i) {
        size_t cell = samples[i].w > 0 ? cell_of(samples[i]) : CELLS;
        ++seen[expected[cell] >= 10 ? cell : CELLS];
    }
    for (size_t cell = 0; cell < CELLS; ++cell) {
        if (expected[cell] >= 10) {
            sum += pow(seen[cell] - expected[cell], 2) / expected[cell];
            expected[CELLS] -= expected[cell];
            ++freedom;
        }
    }
    // Its expectation is a difference, which carries the error of summing all the others.
    sum += pow(seen[CELLS] - expected[CELLS], 2) / (fabs(expected[CELLS]) + pow(0.002 * (double)count, 2));
    // Wilson and Hilferty's transform to a normal distribution.
    return freedom < 3 ? INFINITY : (cbrt(sum / freedom) - 1 + 2 / (9 * freedom)) / sqrt(2 / (9 * freedom));
}

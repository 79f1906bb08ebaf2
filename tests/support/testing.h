// What the tests share: cmocka, scratch files, comparisons and a chi-square test.
#ifndef TESSERA_TESTS_SUPPORT_TESTING_H
#define TESSERA_TESTS_SUPPORT_TESTING_H

#include "base/maths.h"
#include "base/memory.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// Group fixtures. Tests run in an empty folder, which is removed after them.
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);

#define RUN_TESTS(...) \
    int main(void) \
    { \
        const struct CMUnitTest tests[] = {__VA_ARGS__}; \
        return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder); \
    }
#define TEST(function) cmocka_unit_test(function)

// These last until the tests end.
const char *text(const char *format, ...) PRINTF_LIKE(1);
void *scratch(size_t count, size_t size);
#define SCRATCH(Type, count) ((Type *)scratch(count, sizeof(Type)))

// Each returns `path`. Pixels are RGB rows from the top.
const char *save_bytes(const char *path, const void *bytes, size_t size);
const char *save_text(const char *path, const char *contents);
const char *save_pfm(const char *path, int width, int height, const float *pixels);

// The tolerance is relative, and absolute at a tenth of its size for values under 0.1.
#define assert_near(got, want, tolerance, ...) check_near(got, want, tolerance, text(__VA_ARGS__), __FILE__, __LINE__)
#define assert_colour(got, r, g, b, tolerance, ...) \
    check_colour(got, (Vec3){r, g, b}, tolerance, text(__VA_ARGS__), __FILE__, __LINE__)
void check_near(double got, double want, double tolerance, const char *what, const char *file, int line);
void check_colour(Vec3 got, Vec3 want, double tolerance, const char *what, const char *file, int line);

// Directions are counted in cells of equal area, and a density is summed over a finer grid.
enum {
    CELL_ROWS = 16,
    CELL_COLUMNS = 32,
    CELL_STEPS = 32,
    GRID_POINTS = CELL_ROWS * CELL_COLUMNS * CELL_STEPS * CELL_STEPS
};

const Float4 *grid_directions(void);

// By how many standard deviations the samples' spread exceeds what chance explains. Their w is 0 if they
// are lost. `densities` has the pdf in w for each of the grid's directions.
double chi_square_excess(const Float4 *samples, size_t count, const Float4 *densities);

#endif

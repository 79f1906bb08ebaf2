#include "progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { TEXT_COLUMNS = 44, MAX_BAR_COLUMNS = 50 };

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int bar_columns(void)
{
    struct winsize size;
    int room = (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80) - TEXT_COLUMNS;
    return room < 0 ? 0 : room < MAX_BAR_COLUMNS ? room : MAX_BAR_COLUMNS;
}

// A quick render gets a line for each tenth, and a slow one for each hundredth.
static void print_line(ProgressBar *bar, double share_of_frame)
{
    int percent = (int)(100 * ((double)bar->frame + share_of_frame) / (double)bar->frames);
    double now = seconds_now();
    if (percent < bar->next_percent ||
        (percent < bar->next_percent + 9 && percent < 100 && now - bar->last_drawn < 0.25))
        return;
    fprintf(stderr, "ALF_PROGRESS %d%%\n", percent);
    bar->next_percent = percent + 1;
    bar->last_drawn = now;
}

void finish_frame(ProgressBar *bar)
{
    ++bar->frame;
    if (!isatty(STDERR_FILENO))
        print_line(bar, 0);
}

bool draw_progress(void *user, TesseraStage stage, double share_done)
{
    static const char *const names[] = {"Building the scene", "Compiling kernels", "Rendering", "Denoising", "Merging"};
    static const char full[] = "##################################################";
    ProgressBar *bar = user;
    double now = seconds_now();
    if (!isatty(STDERR_FILENO)) {
        print_line(bar, stage < TESSERA_RENDERING ? 0 : 0.99 * (stage == TESSERA_DENOISING ? 1 : share_done));
        return true;
    }
    if (bar->is_shown && stage == bar->stage && now - bar->last_drawn < 0.09)
        return true;
    if (!bar->is_shown || stage != bar->stage) {
        bar->stage_start = now;
        bar->start_share = share_done; // a resumed render does not start at 0
    }
    bar->is_shown = true;
    bar->stage = stage;
    bar->last_drawn = now;
    char left[32] = "";
    if (share_done > bar->start_share) {
        long seconds = (long)((now - bar->stage_start) * (1 - share_done) / (share_done - bar->start_share) + 0.99);
        if (seconds < 3600)
            snprintf(left, sizeof left, "%ld:%02ld left", seconds / 60, seconds % 60);
        else
            snprintf(left, sizeof left, "%ld:%02ld:%02ld left", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    int columns = bar_columns();
    fprintf(stderr, "\r%-18s [%-*.*s] %3d%%  %s\033[K", names[stage], columns, (int)(share_done * columns), full,
            (int)(share_done * 100), left);
    return true;
}

void clear_progress(ProgressBar *bar)
{
    if (bar->is_shown)
        fputs("\r\033[K", stderr);
    bar->is_shown = false;
}

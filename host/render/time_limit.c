#include "render/time_limit.h"

#include "base/maths.h"
#include "shared/frame.h"

enum { CLOSING_SAMPLES = 2 };

bool is_balanced(uint32_t samples, uint32_t period) { return samples == 1 || !period || samples % period == 0; }

Batch plan_batch(uint32_t taken, double seconds_left, double sample_seconds, uint32_t period)
{
    if (taken == 0)
        return (Batch){1, false};
    double fitting = round(seconds_left / most(sample_seconds, 1e-9));
    if (fitting < 1)
        return (Batch){taken + !is_balanced(taken, period), true};
    if (fitting <= least(CLOSING_SAMPLES, taken)) {
        uint32_t end = taken + (uint32_t)fitting;
        return (Batch){end, !is_balanced(end, period)};
    }
    // The pace may change, so a batch risks only half of the time, and at most as much work as has been timed.
    uint32_t end = taken + (uint32_t)least(fitting / 2, taken), whole_groups = end - end % MAX_GROUP_SAMPLES;
    return (Batch){whole_groups > taken ? whole_groups : end, false};
}

// Charts what each indirect clamp would cost and gain, beside a map of the light that the clamps removed.
#ifndef TESSERA_RENDER_CLAMP_REPORT_H
#define TESSERA_RENDER_CLAMP_REPORT_H

#include "image/picture.h"
#include "render/clamping.h"

// The figures must have their curve and their map.
bool draw_clamp_report(const ClampFigures *figures, Picture *report, Error *error);

#endif

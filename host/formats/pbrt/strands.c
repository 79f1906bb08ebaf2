// The shapes "curve", "curves" and "points".
#include "formats/pbrt/parser.h"

bool get_strands(Parser *parser, Shape *shape)
{
    (void)shape;
    warn_not_built(parser, "it is left out");
    return false;
}

// What moves while the shutter is open.
#include "formats/pbrt/parser.h"

void get_positions(Parser *parser, Mesh *mesh)
{
    const Parameter *positions = find_parameter(&parser->parameters, "P", ANY_TRIPLE);
    if (!positions || positions->count / 3 > MAX_MESH_ELEMENTS) {
        PARSE_ERROR(parser, "Shape \"%s\" needs \"point3 P\", with at most %d vertices", parser->type,
                    MAX_MESH_ELEMENTS);
        return;
    }
    mesh->positions = to_floats(parser, positions);
    mesh->vertex_count = (uint32_t)(positions->count / 3);
}

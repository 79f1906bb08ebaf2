#include "render/packer.h"

bool pack_strands(Packer *packer) { return !packer_failed(packer); }

#include "render/packer.h"

bool pack_deforming_meshes(Packer *packer) { return !packer_failed(packer); }

#include "render/profile.h"

// The wave stays in the cache, and a core has several segments so that the cores finish a stage together.
const Profile CPU_PROFILE = {"cpu", "-DPROFILE_CPU", NODES_WIDE, 1, 8, 16, 6};

// About two million paths on a large card.
const Profile GPU_PROFILE = {"gpu", "-DPROFILE_GPU", NODES_PACKED, 128, 16, 16, 4};

Profile choose_profile(const DeviceFacts *facts, const Profile *wish)
{
    Profile profile = wish ? *wish : facts->is_cpu ? CPU_PROFILE : GPU_PROFILE;
    profile.group_size = (uint32_t)smaller(profile.group_size, facts->max_group_size);
    return profile;
}

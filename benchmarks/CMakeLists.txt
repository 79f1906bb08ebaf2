find_library(EMBREE_LIBRARY embree3 REQUIRED)
add_executable(benchmark_rays rays.c)
target_link_libraries(benchmark_rays PRIVATE tessera_rig "${EMBREE_LIBRARY}")

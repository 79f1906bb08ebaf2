add_library(tessera_rig STATIC support/rig.c support/rays.c support/grids.c)
target_include_directories(tessera_rig PUBLIC .)
target_compile_definitions(tessera_rig PUBLIC SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_link_libraries(tessera_rig PUBLIC tessera_library tessera_internals)

# The library seeks the module beside the program that is running.
if(TARGET tessera_openvdb)
  file(CREATE_LINK ../libtessera_openvdb.so "${CMAKE_CURRENT_BINARY_DIR}/libtessera_openvdb.so" SYMBOLIC)
  target_compile_definitions(tessera_rig PUBLIC HAS_OPENVDB)
  add_dependencies(tessera_rig tessera_openvdb)
endif()

if(NOT TESSERA_TESTS)
  return()
endif()

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
add_library(tessera_testing STATIC support/testing.c support/pictures.c support/media.c)
target_link_libraries(tessera_testing PUBLIC tessera_rig PkgConfig::CMOCKA)
target_sources(tessera_testing PRIVATE support/loading.c support/mutation.c support/jobs.c)

# cmocka hands every test a state, which these have no use for. Scenes are joined from pieces of text.
add_compile_options(-Wno-unused-parameter $<$<C_COMPILER_ID:Clang>:-Wno-string-concatenation>)
file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS test_sources)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE tessera_testing)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

target_compile_definitions(test_limits PRIVATE PROGRAM="$<TARGET_FILE:tessera>")
add_dependencies(test_limits tessera)

# Stand-ins for Open Image Denoise, with the names of each of its versions.
foreach(version 1 2)
  add_library(mock_oidn${version} MODULE support/mock_oidn.c)
  target_compile_definitions(mock_oidn${version} PRIVATE MOCK_VERSION=${version})
  target_compile_definitions(test_denoise PRIVATE MOCK_OIDN${version}="$<TARGET_FILE:mock_oidn${version}>")
  add_dependencies(test_denoise mock_oidn${version})
endforeach()

add_test(NAME test_command_line COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test_command_line" $<TARGET_FILE:tessera>
  $<TARGET_FILE:mock_oidn2>)
if(TARGET tessera_window)
  add_test(NAME test_preview COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test_preview" $<TARGET_FILE:tessera>
    $<TARGET_FILE:mock_oidn2>)
endif()
add_library(failing_device MODULE support/failing_device.c)
target_link_libraries(failing_device PRIVATE ${CMAKE_DL_LIBS})
add_test(NAME test_batch COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test_batch" $<TARGET_FILE:tessera>
  $<TARGET_FILE:mock_oidn2> $<TARGET_FILE:failing_device>)
add_test(NAME test_bench COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test_bench" $<TARGET_FILE:tessera>
  $<TARGET_FILE:failing_device> $<$<BOOL:${TESSERA_SANITIZE}>:volume> COMMAND_EXPAND_LISTS)
find_program(SLURMCTLD slurmctld PATHS /usr/sbin)
if(SLURMCTLD)
  add_test(NAME test_slurm COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test_slurm" $<TARGET_FILE:tessera>)
  set_tests_properties(test_slurm PROPERTIES SKIP_RETURN_CODE 77)
else()
  message(STATUS "Slurm is not installed, so test_slurm is left out")
endif()
# A sanitized library cannot serve a plain program.
if(NOT TESSERA_SANITIZE)
  add_test(NAME test_install COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test_install" $<TARGET_FILE:tessera>)
endif()
add_library(example OBJECT ../examples/lit_floor.c)
target_link_libraries(example PRIVATE tessera_shared)

get_property(all_tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${all_tests} PROPERTIES TIMEOUT 1200)

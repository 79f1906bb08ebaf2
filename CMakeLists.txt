cmake_minimum_required(VERSION 3.18)
project(Tessera VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "A physically based renderer for any OpenCL device")

option(TESSERA_TESTS "Build the tests (needs cmocka)" OFF)
option(TESSERA_BENCHMARKS "Build the ray benchmark (needs Embree)" OFF)
option(TESSERA_OPENVDB "Build the module that reads .vdb files, if OpenVDB is installed" ON)
option(TESSERA_WINDOW "Build the module that opens the preview's window, if GLFW is installed" ON)
option(TESSERA_WERROR "Make compiler warnings errors" OFF)
option(TESSERA_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TESSERA_FUZZ "Build the libFuzzer targets, with the sanitizers (needs clang)" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Contraction would let the BVH builder round one expression in two ways.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno)
add_compile_definitions(_GNU_SOURCE CL_TARGET_OPENCL_VERSION=120)
if(TESSERA_WERROR)
  add_compile_options(-Werror)
endif()
if(TESSERA_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()
if(TESSERA_SANITIZE OR TESSERA_FUZZ)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
  add_compile_definitions(TESSERA_SANITIZE)
endif()
if(TESSERA_FUZZ)
  # clang alone objects to the end of an empty array, which is NULL + 0.
  add_compile_options(-fno-sanitize=pointer-overflow)
endif()

find_package(OpenCL REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(OpenEXR 3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(TIFF REQUIRED IMPORTED_TARGET libtiff-4>=4.5)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(JPEG REQUIRED IMPORTED_TARGET libjpeg)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(ASSIMP REQUIRED IMPORTED_TARGET assimp)
# Debian's CMake package of OpenSubdiv names files that it does not install.
find_library(OPENSUBDIV_LIBRARY osdCPU REQUIRED)
find_path(NANOVDB_FOLDER nanovdb/PNanoVDB.h REQUIRED)

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS kernels/*.h kernels/*.cl kernels/*.vfl)
add_custom_command(
  OUTPUT kernel_files.c
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/kernels" -DOUTPUT=kernel_files.c
          -P "${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake"
  DEPENDS ${kernel_files} cmake/EmbedKernels.cmake
  COMMENT "Embedding the kernels"
  VERBATIM)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS host/*.c host/*.cpp)
if(TESSERA_FUZZ)
  # Tracing comparisons would take most of the time of compiling a shader, whose words the dictionary gives anyway.
  file(GLOB shading_sources host/shading/*.c)
  set_source_files_properties(${shading_sources} PROPERTIES COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
endif()
add_library(tessera_objects OBJECT ${library_sources} "${PROJECT_BINARY_DIR}/kernel_files.c")
target_include_directories(tessera_objects PRIVATE host/include)
target_include_directories(tessera_objects SYSTEM PRIVATE "${NANOVDB_FOLDER}")
target_compile_definitions(tessera_objects PRIVATE TESSERA_VERSION="${PROJECT_VERSION}")

# For the library itself, and for tests and benchmarks that reach inside it.
add_library(tessera_internals INTERFACE)
target_include_directories(tessera_internals INTERFACE host kernels)
target_link_libraries(tessera_internals INTERFACE OpenCL::OpenCL OpenMP::OpenMP_C Threads::Threads ZLIB::ZLIB
  OpenEXR::OpenEXR PkgConfig::STB PkgConfig::CJSON PkgConfig::XXHASH PkgConfig::ASSIMP "${OPENSUBDIV_LIBRARY}" m)
target_link_libraries(tessera_internals INTERFACE PkgConfig::TIFF PkgConfig::JPEG PkgConfig::UTF8PROC ${CMAKE_DL_LIBS})
target_link_libraries(tessera_objects PRIVATE tessera_internals)

# The program and the tests link the first. The second is installed, and shows only what tessera.h declares.
add_library(tessera_library STATIC $<TARGET_OBJECTS:tessera_objects>)
add_library(tessera_shared SHARED $<TARGET_OBJECTS:tessera_objects>)
foreach(library tessera_library tessera_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME tessera)
  target_include_directories(${library} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/host/include>")
  target_link_libraries(${library} PRIVATE tessera_internals)
endforeach()
set_target_properties(tessera_shared PROPERTIES VERSION ${PROJECT_VERSION} EXPORT_NAME tessera
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_options(tessera_shared PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")

file(GLOB program_sources CONFIGURE_DEPENDS tools/tessera/*.c)
add_executable(tessera ${program_sources})
target_link_libraries(tessera PRIVATE tessera_library PkgConfig::CJSON)

find_library(OPENVDB_LIBRARY openvdb)
find_library(TBB_LIBRARY tbb)
find_path(BOOST_FOLDER boost/version.hpp)
if(TESSERA_OPENVDB AND OPENVDB_LIBRARY AND TBB_LIBRARY AND BOOST_FOLDER)
  add_library(tessera_openvdb MODULE modules/openvdb.cpp)
  target_include_directories(tessera_openvdb PRIVATE host)
  # It is all templates, and takes several times as long to build at -O3.
  target_compile_options(tessera_openvdb PRIVATE -O1)
  target_link_libraries(tessera_openvdb PRIVATE "${OPENVDB_LIBRARY}" "${TBB_LIBRARY}")
  add_dependencies(tessera tessera_openvdb)
else()
  message(STATUS "OpenVDB is left out: .vdb files cannot be read")
endif()

find_package(glfw3 3.3 QUIET)
set(OpenGL_GL_PREFERENCE LEGACY)
find_package(OpenGL QUIET)
if(TESSERA_WINDOW AND glfw3_FOUND AND OPENGL_FOUND)
  add_library(tessera_window MODULE modules/window.c)
  target_include_directories(tessera_window PRIVATE host)
  target_link_libraries(tessera_window PRIVATE glfw OpenGL::GL m)
  add_dependencies(tessera tessera_window)
else()
  message(STATUS "GLFW is left out: there is no preview window")
endif()

include(cmake/Install.cmake)

if(TESSERA_TESTS OR TESSERA_BENCHMARKS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TESSERA_TESTS OR TESSERA_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(TESSERA_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()

cmake_minimum_required(VERSION 3.18)
project(TesseraExample LANGUAGES C)

find_package(Tessera REQUIRED)
add_executable(lit_floor lit_floor.c)
target_link_libraries(lit_floor PRIVATE Tessera::tessera)

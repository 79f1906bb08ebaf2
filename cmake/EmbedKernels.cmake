# Writes OUTPUT, a C file that holds every kernel file below FOLDER. Run with cmake -P.
file(GLOB_RECURSE names RELATIVE "${FOLDER}" "${FOLDER}/*.h" "${FOLDER}/*.cl" "${FOLDER}/*.vfl")
list(SORT names)
set(texts "")
set(table "")
foreach(name IN LISTS names)
  file(READ "${FOLDER}/${name}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(MAKE_C_IDENTIFIER "${name}" identifier)
  string(APPEND texts "static const unsigned char ${identifier}[] = {${bytes}0};\n")
  string(APPEND table "    {\"${name}\", (const char *)${identifier}},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"device/source.h\"\n\n${texts}\nconst KernelFile KERNEL_FILES[] = {\n${table}};\n"
  "const size_t KERNEL_FILE_COUNT = COUNT_OF(KERNEL_FILES);\n")

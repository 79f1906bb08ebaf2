# What `cmake --install` and CPack put in place. Each path is relative, so an installed tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# It has the modules, and in a bundle the other libraries. RPATH also serves those libraries' own needs; RUNPATH does not.
set(private_folder "${CMAKE_INSTALL_LIBDIR}/tessera")
file(RELATIVE_PATH from_program "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/tessera")
set_target_properties(tessera PROPERTIES INSTALL_RPATH "$ORIGIN/${from_program}")
set_target_properties(tessera_shared PROPERTIES INSTALL_RPATH "$ORIGIN/tessera" BUILD_RPATH "$ORIGIN")
target_link_options(tessera PRIVATE LINKER:--disable-new-dtags)
target_link_options(tessera_shared PRIVATE LINKER:--disable-new-dtags)

install(TARGETS tessera)
install(TARGETS tessera_shared EXPORT Tessera INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
foreach(module tessera_openvdb tessera_window)
  if(TARGET ${module})
    install(TARGETS ${module} DESTINATION "${private_folder}")
  endif()
endforeach()
install(FILES host/include/tessera.h TYPE INCLUDE)

install(EXPORT Tessera FILE TesseraConfig.cmake NAMESPACE Tessera:: DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/Tessera")
write_basic_package_version_file(TesseraConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/TesseraConfigVersion.cmake" DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/Tessera")
file(RELATIVE_PATH headers_from_pkgconfig "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(packaging/tessera.pc.in tessera.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/tessera.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

add_custom_command(
  OUTPUT tessera.1
  COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:tessera>" "-DTEMPLATE=${PROJECT_SOURCE_DIR}/packaging/tessera.1.in"
          -DVERSION=${PROJECT_VERSION} -DOUTPUT=tessera.1 -P "${PROJECT_SOURCE_DIR}/cmake/WriteManual.cmake"
  DEPENDS tessera packaging/tessera.1.in cmake/WriteManual.cmake
  VERBATIM)
add_custom_target(tessera_manual ALL DEPENDS tessera.1)
install(FILES "${PROJECT_BINARY_DIR}/tessera.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES packaging/completion.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME tessera)
install(FILES README.md LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/tessera")
install(DIRECTORY docs examples DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/tessera")
install(DIRECTORY scenes DESTINATION "${CMAKE_INSTALL_DATADIR}/tessera")

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME tessera)
  set(CPACK_PACKAGE_CONTACT "The Tessera project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It renders pbrt scenes and glTF, OBJ, FBX, PLY and STL models, on GPUs and CPUs.")
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
  include(CPack)
endif()

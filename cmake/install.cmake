include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/complik")
write_basic_package_version_file("${PROJECT_BINARY_DIR}/complik-config-version.cmake"
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/complik TYPE INCLUDE)
install(TARGETS complik complik_native EXPORT complik-targets)
install(EXPORT complik-targets NAMESPACE complik:: DESTINATION "${package_dir}")
install(FILES cmake/complik-config.cmake cmake/dependencies.cmake
              "${PROJECT_BINARY_DIR}/complik-config-version.cmake" DESTINATION "${package_dir}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/complik")
if(COMPLIK_BUILD_CLI)
  install(TARGETS complik_cli)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git" "${PROJECT_SOURCE_DIR}/build/")
  if(NOT COMPLIK_BUILD_CLI)
    set(CPACK_PACKAGE_FILE_NAME "complik-${PROJECT_VERSION}")  # headers suit any system
  endif()
  include(CPack)
endif()

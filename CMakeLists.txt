cmake_minimum_required(VERSION 4.4)
project(complik VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Inference with composite likelihoods")

option(COMPLIK_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(COMPLIK_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(COMPLIK_BUILD_CLI "Build the complik program, and install it with the package" OFF)
option(COMPLIK_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(COMPLIK_NATIVE "Tune this project's own programs for the processor that builds them" OFF)
option(COMPLIK_WERROR "Treat warnings in this project's own programs as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
if(complik_missing)
  message(FATAL_ERROR "${complik_missing}")
endif()

add_library(complik INTERFACE)
add_library(complik::complik ALIAS complik)
target_compile_features(complik INTERFACE cxx_std_23)
target_include_directories(complik INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(complik INTERFACE complik::dependencies)

# The same, with the widest SIMD packs of the processor that compiles.
add_library(complik_native INTERFACE)
add_library(complik::native ALIAS complik_native)
set_target_properties(complik_native PROPERTIES EXPORT_NAME native)
target_link_libraries(complik_native INTERFACE complik)
target_compile_options(complik_native INTERFACE
  $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-march=native -ffp-contract=fast>)

include(cmake/programs.cmake)
if(COMPLIK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(COMPLIK_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(COMPLIK_BUILD_CLI)
  add_subdirectory(examples/cli)
endif()
if(COMPLIK_INSTALL)
  include(cmake/install.cmake)
endif()

# Defines complik::dependencies, or says in complik_missing what it lacks. The installed package
# includes this file too, so the optional libraries are those of the machine that uses it.

option(COMPLIK_WITH_XSIMD "Vectorize with xsimd if it is found" ON)
option(COMPLIK_WITH_TBB "Run threads with oneTBB if it is found" ON)

set(complik_missing "")
if(TARGET complik::dependencies)
  return()
endif()

if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16) OR
   (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22))
  string(APPEND complik_missing
    "complik needs GCC 16 (gcc.gnu.org, conda-forge: gxx) or clang 22, but ${CMAKE_CXX_COMPILER} is "
    "version ${CMAKE_CXX_COMPILER_VERSION}. Name the compiler in CXX and run cmake with --fresh.\n")
endif()

if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 CONFIG QUIET)  # asking for 3.4 would pass over Eigen 5
endif()
if(NOT TARGET Boost::headers)
  find_package(Boost 1.74 CONFIG QUIET)
endif()
if(NOT TARGET Eigen3::Eigen OR (Eigen3_VERSION AND Eigen3_VERSION VERSION_LESS 3.4))
  string(APPEND complik_missing
    "complik needs Eigen 3.4 or later (Debian: libeigen3-dev, conda-forge: eigen).\n")
endif()
if(NOT TARGET Boost::headers)
  string(APPEND complik_missing
    "complik needs Boost 1.74 or later (Debian: libboost-dev, conda-forge: libboost-devel).\n")
endif()
if(complik_missing)
  return()
endif()

add_library(complik::dependencies INTERFACE IMPORTED)
target_link_libraries(complik::dependencies INTERFACE Eigen3::Eigen Boost::headers)

# For files in other encodings. It is part of the C library on Linux.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  find_package(Iconv QUIET)
  target_link_libraries(complik::dependencies INTERFACE $<TARGET_NAME_IF_EXISTS:Iconv::Iconv>)
endif()

# By its header, because Debian's CMake target for xsimd links a library that is not there.
find_path(COMPLIK_XSIMD_INCLUDE_DIR xsimd/xsimd.hpp)
mark_as_advanced(COMPLIK_XSIMD_INCLUDE_DIR)
if(COMPLIK_WITH_XSIMD AND COMPLIK_XSIMD_INCLUDE_DIR)
  target_include_directories(complik::dependencies INTERFACE "${COMPLIK_XSIMD_INCLUDE_DIR}")
else()
  target_compile_definitions(complik::dependencies INTERFACE COMPLIK_NO_XSIMD)
  message(STATUS "complik: no xsimd, so likelihoods are not vectorized")
endif()

if(COMPLIK_WITH_TBB AND NOT TARGET TBB::tbb)
  find_package(TBB 2021 CONFIG QUIET)
endif()
if(COMPLIK_WITH_TBB AND TARGET TBB::tbb)
  target_link_libraries(complik::dependencies INTERFACE TBB::tbb)
  target_compile_definitions(complik::dependencies INTERFACE COMPLIK_USE_TBB)
else()
  message(STATUS "complik: no oneTBB, so everything runs on one thread")
endif()

# Somebody else's project. consume.sh copies it, and the README's example, out of the checkout.
cmake_minimum_required(VERSION 4.4)
project(user LANGUAGES CXX)
enable_testing()

if(USE_URL)
  include(FetchContent)
  FetchContent_Declare(complik GIT_REPOSITORY "${USE_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(complik)
elseif(USE_FOLDER)
  add_subdirectory("${USE_FOLDER}" complik)
else()
  find_package(complik 0.1 REQUIRED)
  find_package(complik REQUIRED)  # as another dependency might
endif()

set(USE_TARGET complik::complik CACHE STRING "")
add_executable(example main.cpp)
target_link_libraries(example PRIVATE ${USE_TARGET})

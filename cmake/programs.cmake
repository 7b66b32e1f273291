# How this project's own tests and examples are compiled. None of it reaches the exported targets.

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_library(complik_program INTERFACE)
target_link_libraries(complik_program INTERFACE
  $<IF:$<BOOL:${COMPLIK_NATIVE}>,complik::native,complik::complik>)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(complik_program INTERFACE
    -Wall -Wextra $<$<BOOL:${COMPLIK_WERROR}>:-Werror>)
endif()

# complik_add_program(name [EXCLUDE_FROM_ALL] sources...) builds bin/name.
function(complik_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE complik_program)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endfunction()

# The names of the folders below the current one that hold C++ sources.
function(complik_source_folders result)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*.cpp)
  list(TRANSFORM sources REPLACE "/.*" "")
  list(REMOVE_DUPLICATES sources)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

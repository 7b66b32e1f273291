# Each folder is one program. ctest runs it with no arguments, or with those in its test_arguments.

complik_source_folders(examples)
list(REMOVE_ITEM examples cli)
foreach(example IN LISTS examples)
  file(GLOB sources CONFIGURE_DEPENDS ${example}/*.cpp)
  complik_add_program(${example} ${sources})
  set_target_properties(${example} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  if(COMPLIK_BUILD_TESTS)
    set(arguments "")
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${example}/test_arguments")
      file(READ ${example}/test_arguments arguments)
      separate_arguments(arguments UNIX_COMMAND "${arguments}")
    endif()
    add_test(NAME example.${example} COMMAND ${example} ${arguments})
    set_tests_properties(example.${example} PROPERTIES LABELS examples)
  endif()
endforeach()

if(TARGET reproduce)
  set(COMPLIK_LEEDS_FILE "" CACHE FILEPATH "Monthly maxima at Leeds, for the target figures")
  add_custom_target(figures
    COMMAND reproduce "${PROJECT_BINARY_DIR}/figures" ${COMPLIK_LEEDS_FILE}
    COMMENT "Writing the papers' figures to ${PROJECT_BINARY_DIR}/figures" VERBATIM)
endif()

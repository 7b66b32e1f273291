# The library as others meet it: as a dependency, through its compile errors, and in its manual.

# The flags for compiling a file by hand, as a response file.
add_library(test_flags OBJECT EXCLUDE_FROM_ALL ../support/main.cpp)
target_link_libraries(test_flags PRIVATE complik::complik test_main
                      $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
set(folders "$<FILTER:$<TARGET_PROPERTY:test_flags,INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include$>")
set(folders "$<FILTER:${folders},EXCLUDE,^${PROJECT_SOURCE_DIR}/(include|tests/?\\.?)$>")
set(flags "${PROJECT_BINARY_DIR}/flags.rsp")
file(GENERATE OUTPUT "${flags}" CONTENT "-std=c++23
-I \"${PROJECT_SOURCE_DIR}/include\" -I \"${PROJECT_SOURCE_DIR}/tests\"
$<$<BOOL:${folders}>:-isystem \"$<JOIN:${folders},\" -isystem \">\">
-D$<JOIN:$<FILTER:$<TARGET_PROPERTY:test_flags,COMPILE_DEFINITIONS>,EXCLUDE,=>, -D>
")

foreach(script snippets mistakes)
  add_test(NAME package.${script}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
            -DFLAGS=${flags} -DALL_ERRORS=$<$<STREQUAL:${CMAKE_CXX_COMPILER_ID},Clang>:-ferror-limit=0>
            -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
endforeach()

add_test(NAME package.flags
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/flags.sh ${CMAKE_CXX_COMPILER} ${flags})
add_test(NAME package.old_tools
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/old_tools.sh ${PROJECT_SOURCE_DIR})

foreach(way install archive fetch subdirectory plain)
  add_test(NAME package.${way}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${way} ${PROJECT_SOURCE_DIR}
            "$<JOIN:$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>,:>:$<JOIN:$<TARGET_PROPERTY:Boost::headers,INTERFACE_INCLUDE_DIRECTORIES>,:>")
  string(REPLACE ";" ":" prefixes "${CMAKE_PREFIX_PATH}")
  set_tests_properties(package.${way} PROPERTIES ENVIRONMENT_MODIFICATION
    "CXX=set:${CMAKE_CXX_COMPILER};CMAKE_PREFIX_PATH=path_list_prepend:${prefixes}")
endforeach()

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES LABELS package)

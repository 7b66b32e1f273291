find_package(CLI11 2 CONFIG REQUIRED)
find_package(nlohmann_json 3.9 CONFIG REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
complik_add_program(complik_cli ${sources})
set_target_properties(complik_cli PROPERTIES OUTPUT_NAME complik UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_link_libraries(complik_cli PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(complik_cli PRIVATE COMPLIK_VERSION="${PROJECT_VERSION}")

# These share the reader's and the inference's templates; the models and CLI11 compile apart.
set_source_files_properties(advice.cpp assignments.cpp columns.cpp coordinates.cpp main.cpp models.cpp
                            prepare.cpp print.cpp run.cpp simulate.cpp site_table.cpp table_shapes.cpp
                            PROPERTIES UNITY_GROUP program)
set_source_files_properties(settings.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)

# Compiles every ```cpp block of the README and the manual, as one translation unit.
#
# The blocks of a page continue each other inside one function, each in a scope of its own, with `y`,
# `theta` and `likelihood` given. A block that starts with struct, class or template stands before
# that function, and one with a main function by itself. `<!-- cpp: ... -->` is code that readers
# need not see.

cmake_minimum_required(VERSION 4.4)

file(GLOB pages "${ROOT}/README.md" "${ROOT}/docs/*.md")
file(GLOB headers RELATIVE "${ROOT}/include" "${ROOT}/include/complik/io/*.hpp")
set(includes "#include <complik/complik.hpp>\n#include <iostream>\n")
foreach(header IN LISTS headers)
  string(APPEND includes "#include <${header}>\n")
endforeach()

set(unit "")
set(count 0)
foreach(page IN LISTS pages)
  file(READ "${page}" whole)
  string(REGEX REPLACE "<!-- cpp:([^\n]*)-->" "```cpp \\1```" rest "${whole}")
  set(line 1)
  set(outside "")
  set(inside "")
  set(closing "")
  while(TRUE)
    string(FIND "${rest}" "```cpp" start)
    if(start EQUAL -1)
      break()
    endif()
    string(SUBSTRING "${rest}" 0 ${start} before)
    string(REGEX MATCHALL "\n" breaks "${before}")
    list(LENGTH breaks passed)
    math(EXPR line "${line} + ${passed}")
    math(EXPR start "${start} + 6")
    string(SUBSTRING "${rest}" ${start} -1 rest)
    string(FIND "${rest}" "```" end)
    string(SUBSTRING "${rest}" 0 ${end} block)
    math(EXPR count "${count} + 1")

    string(REGEX MATCHALL "#include <[^>]*>" found "${block}")
    list(JOIN found "\n" found)
    string(APPEND includes "${found}\n")
    string(REGEX REPLACE "#include <[^>]*>" "" block "${block}")
    set(placed "#line ${line} \"${page}\"\n${block}\n")
    if(block MATCHES "int main\\(")
      string(APPEND outside "namespace program_${count} {\n${placed}}\n")
    elseif(block MATCHES "^([ \n]|//[^\n]*|namespace cl = complik;)*(struct|class|template) ")
      string(APPEND outside "${placed}")
    else()
      string(APPEND inside "{\n${placed}")
      string(APPEND closing "}")
    endif()
  endwhile()
  cmake_path(GET page STEM name)
  string(MAKE_C_IDENTIFIER "page_${name}" name)
  string(APPEND unit "namespace ${name} {\n${outside}
void snippets(Eigen::MatrixXd y, Eigen::VectorXd theta, cl::any_likelihood likelihood) {
${inside}${closing}}}\n")
endforeach()

file(WRITE snippets.cpp "${includes}namespace cl = complik;\n${unit}")
execute_process(COMMAND "${COMPILER}" "@${FLAGS}" -fsyntax-only -Wno-return-type snippets.cpp
                COMMAND_ERROR_IS_FATAL ANY)
message(STATUS "${count} snippets compile")

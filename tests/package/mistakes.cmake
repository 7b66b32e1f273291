# Each typical mistake in a user's model must stop compilation with a sentence that says what to do.

cmake_minimum_required(VERSION 4.4)

set(ENV{LC_ALL} C)

# Sets `output`, and `errors` to the list of its error lines.
macro(compile file)
  execute_process(COMMAND "${COMPILER}" "@${FLAGS}" -fsyntax-only ${ARGN}
                          "${CMAKE_CURRENT_LIST_DIR}/${file}" ERROR_VARIABLE output)
  string(REGEX REPLACE "[][;]" " " errors "${output}")
  string(REGEX MATCHALL "error: [^\n]*" errors "${errors}")
endmacro()

function(expect mistake most_errors sentence)
  compile(mistakes.cpp -D${mistake})
  list(LENGTH errors count)
  if(count GREATER most_errors OR NOT output MATCHES "${sentence}")
    message(SEND_ERROR "${mistake}: expected '${sentence}' in at most ${most_errors} errors:\n${output}")
  endif()
endfunction()

expect(NONE 0 "^$")
expect(BRANCH 1 "error: [^\n]*use complik::select")
# The compiler reports this itself, at the user's line, in up to three parts.
expect(STD_LOG 3 "mistakes.cpp:[0-9:]* error: no matching function for call to 'log")

compile(slips.cpp ${ALL_ERRORS})
file(READ "${CMAKE_CURRENT_LIST_DIR}/slips.cpp" source)
string(REGEX MATCHALL "// says [^\n]*" sentences "${source}")
list(TRANSFORM sentences REPLACE "^// says " "")
foreach(sentence error IN ZIP_LISTS sentences errors)
  string(FIND "${error}" "${sentence}" place)
  if(NOT sentence OR place EQUAL -1 OR NOT error MATCHES "complik: ")
    message(FATAL_ERROR "slips.cpp: expected '${sentence}' but found '${error}':\n${output}")
  endif()
endforeach()

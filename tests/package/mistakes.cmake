# Each typical mistake in a user's model must stop compilation with a sentence that says what to do.

cmake_minimum_required(VERSION 4.4)

set(ENV{LC_ALL} C)

# Sets `errors` to the number of errors, and `output`.
macro(compile mistake)
  execute_process(COMMAND "${COMPILER}" "@${FLAGS}" -fsyntax-only -D${mistake}
                          "${CMAKE_CURRENT_LIST_DIR}/mistakes.cpp" ERROR_VARIABLE output)
  string(REGEX MATCHALL "error: " errors "${output}")
  list(LENGTH errors errors)
endmacro()

function(expect mistake most_errors sentence)
  compile(${mistake})
  if(errors GREATER most_errors OR NOT output MATCHES "${sentence}")
    message(SEND_ERROR "${mistake}: expected '${sentence}' in at most ${most_errors} errors:\n${output}")
  endif()
endfunction()

expect(NONE 0 "^$")
expect(MISNAMED 1 "error: [^\n]*complik: a pairwise likelihood needs the model's member pair")
expect(NOT_CONST 1 "error: [^\n]*pair\\(x, y, theta\\) const")
expect(TAKES_DOUBLES 1 "error: [^\n]*must take and return auto")
expect(BRANCH 1 "error: [^\n]*use complik::select")
expect(NO_MARGIN 1 "error: [^\n]*needs the model's member margin")
# The compiler reports these two itself, at the user's line, in up to three parts.
expect(STD_LOG 3 "mistakes.cpp:[0-9:]* error: no matching function for call to 'log")
expect(NO_PARAMETERS 3 "model.parameters\\(\\)")

# Precompiles the common headers, which take half of a build's time. Inside another project it is
# off, so the packaging test finds any include that the library lacks.

option(MILLRACE_PRECOMPILE "Precompile common headers" ${PROJECT_IS_TOP_LEVEL})

# By default CMake makes them system headers, which hides ours from warnings and from the linter.
set(CMAKE_PCH_PROLOGUE "")

# millrace_precompile(TARGET GROUP HEADER...). All targets of one group must have the same flags.
function(millrace_precompile target group)
  if(NOT MILLRACE_PRECOMPILE)
    return()
  endif()
  get_property(first GLOBAL PROPERTY millrace_precompiled_${group})
  if(first)
    target_precompile_headers(${target} REUSE_FROM ${first})
  else()
    set_property(GLOBAL PROPERTY millrace_precompiled_${group} ${target})
    target_precompile_headers(${target} PRIVATE ${ARGN})
  endif()
endfunction()

set(MILLRACE_COMMON_HEADERS
  <algorithm> <chrono> <condition_variable> <filesystem> <functional> <map> <memory> <mutex>
  <ranges> <thread> <vector> <fmt/format.h>)

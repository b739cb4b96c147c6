cmake_minimum_required(VERSION 4.4)
project(millrace
  VERSION 0.2.0
  DESCRIPTION "Hadoop's MapReduce model on all cores of one machine"
  LANGUAGES CXX)

option(MILLRACE_BUILD_PROGRAMS "Build the examples and millrace-* programs" ${PROJECT_IS_TOP_LEVEL})
option(MILLRACE_BUILD_TESTS "Build the tests, and the programs they run" ${PROJECT_IS_TOP_LEVEL})
option(MILLRACE_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

set(MILLRACE_BIN_DIR ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/flags.cmake)
include(cmake/precompile.cmake)

include(cmake/library.cmake)
include(cmake/parquet.cmake)
include(cmake/pkg-config.cmake)
include(cmake/launcher.cmake)

# Adds a program of one source file, built into `directory`.
function(millrace_add_program name source directory)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE millrace::millrace)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${directory})
endfunction()

set(installed_programs)
if(MILLRACE_BUILD_PROGRAMS OR MILLRACE_BUILD_TESTS)
  add_custom_target(programs)
  add_dependencies(programs millrace-launcher)

  file(GLOB_RECURSE main_sources CONFIGURE_DEPENDS src/*_main.cpp)
  foreach(source IN LISTS main_sources)
    string(REGEX REPLACE ".*/(.*)_main\\.cpp$" "millrace-\\1" name ${source})
    millrace_add_program(${name} ${source} ${MILLRACE_BIN_DIR})
    millrace_use_internals(${name})
    add_dependencies(programs ${name})
    list(APPEND installed_programs ${name})
  endforeach()

  # The launcher finds its Spark driver at ../share/millrace/spark, here as when installed.
  configure_file(src/cluster/millrace-submit ${MILLRACE_BIN_DIR}/millrace-submit COPYONLY)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/millrace)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/cluster/spark ${PROJECT_BINARY_DIR}/share/millrace/spark
    SYMBOLIC)

  file(GLOB example_sources CONFIGURE_DEPENDS examples/*.cpp)
  foreach(source IN LISTS example_sources)
    cmake_path(GET source STEM name)
    millrace_add_program(${name} ${source} ${MILLRACE_BIN_DIR})
    add_dependencies(programs ${name})
    # The benchmark times the Release build's commands, which must be a user's.
    if(CMAKE_BUILD_TYPE MATCHES "^(Debug|Sanitize)$")
      millrace_precompile(${name} examples <millrace/millrace.hpp>)
    endif()
  endforeach()
endif()

if(MILLRACE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()

if(MILLRACE_INSTALL)
  include(cmake/install.cmake)
endif()

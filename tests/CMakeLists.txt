# The folders mirror those of src/.
#
# NAME_test.cpp       a test executable, and the target NAME_test
# NAME_unit_test.cpp  the same for a part alone: it links only its layer and those below
# NAME_test.cmake     optional: more flags, dependencies or CTest entries for that target
# support/*.cpp       code shared by the tests
# programs/NAME.cpp   a program that tests run, built into MILLRACE_TEST_PROGRAM_DIR

find_package(GTest CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
include(GoogleTest)

set(MILLRACE_TEST_PROGRAM_DIR ${CMAKE_CURRENT_BINARY_DIR}/programs)

add_library(test_settings INTERFACE)
target_include_directories(test_settings INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_settings INTERFACE
  MILLRACE_BIN_DIR="${MILLRACE_BIN_DIR}"
  MILLRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  MILLRACE_TEST_PROGRAM_DIR="${MILLRACE_TEST_PROGRAM_DIR}")
# Optimising a test takes far longer than running it.
target_compile_options(test_settings INTERFACE -O0 -UNDEBUG)
target_link_libraries(test_settings INTERFACE GTest::gmock GTest::gtest_main ZLIB::ZLIB)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC test_settings millrace::millrace)
millrace_use_internals(test_support)
millrace_precompile(test_support tests
  ${MILLRACE_COMMON_HEADERS} <gmock/gmock.h> <millrace/millrace.hpp>)

file(GLOB program_sources CONFIGURE_DEPENDS programs/*.cpp)
foreach(source IN LISTS program_sources)
  cmake_path(GET source STEM name)
  millrace_add_program(${name} ${source} ${MILLRACE_TEST_PROGRAM_DIR})
  target_compile_options(${name} PRIVATE -O1)
  millrace_precompile(${name} test_programs <millrace/millrace.hpp>)
endforeach()

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
file(GLOB_RECURSE test_extras CONFIGURE_DEPENDS *_test.cmake)
foreach(source IN LISTS test_sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  if(name MATCHES "_unit_test$")
    cmake_path(RELATIVE_PATH source)
    string(REGEX REPLACE "/.*" "" own_layer ${source})
    foreach(layer IN LISTS MILLRACE_LAYERS)
      target_link_libraries(${name} PRIVATE millrace_${layer})
      if(layer STREQUAL own_layer)
        break()
      endif()
    endforeach()
    target_link_libraries(${name} PRIVATE test_settings)
  else()
    target_link_libraries(${name} PRIVATE test_support)
    millrace_precompile(${name} tests)
  endif()
  millrace_use_internals(${name})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
endforeach()
foreach(extra IN LISTS test_extras)
  include(${extra})
endforeach()

# It has its own copy of the parsers, which tells libFuzzer what an input reached. It comes
# first, and so outranks the copy in a unity build of the library.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  file(GLOB parser_sources CONFIGURE_DEPENDS
    ../src/formats/csv/*.cpp ../src/formats/table/*_table.cpp ../src/formats/table/header_search.cpp
    ../src/base/types/convert_text.cpp ../src/base/types/times.cpp)
  add_executable(table_fuzzer EXCLUDE_FROM_ALL fuzz/table_fuzzer.cpp ${parser_sources})
  millrace_use_internals(table_fuzzer)
  target_compile_definitions(table_fuzzer PRIVATE HWY_IS_DEBUG_BUILD=0)
  target_compile_options(table_fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_options(table_fuzzer PRIVATE -fsanitize=fuzzer LINKER:--allow-multiple-definition)
  target_link_libraries(table_fuzzer PRIVATE millrace::millrace)
endif()

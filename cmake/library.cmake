# The library: a target for each layer, millrace_LAYER, and all of them together as `millrace`.

# The folders of src/, lowest first. Each may use only those before it.
file(STRINGS src/layers.txt MILLRACE_LAYERS)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/layers.txt)

# Of these we use only headers, as each shared library adds to the time of a tiny job. Without its
# assertions, nothing calls into Highway's; libarchive's is loaded when an archive is met.
find_package(nlohmann_json 3 REQUIRED)
set(header_only_directories)
foreach(header hwy/highway.h xxhash.h archive.h)
  cmake_path(GET header STEM name)
  find_path(MILLRACE_${name}_INCLUDE_DIR ${header} REQUIRED)
  list(APPEND header_only_directories ${MILLRACE_${name}_INCLUDE_DIR})
endforeach()

# Lets `target` use the private headers and the libraries behind them.
function(millrace_use_internals target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE
    Threads::Threads ${MILLRACE_DEPENDENCIES} nlohmann_json::nlohmann_json)
endfunction()

add_library(millrace STATIC)
add_library(millrace::millrace ALIAS millrace)

foreach(layer IN LISTS MILLRACE_LAYERS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "_main\\.cpp$")
  set(target millrace_${layer})
  add_library(${target} OBJECT ${sources})
  millrace_use_internals(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} SYSTEM PRIVATE ${header_only_directories})
  target_compile_definitions(${target} PRIVATE
    MILLRACE_VERSION="${PROJECT_VERSION}" HWY_IS_DEBUG_BUILD=0 XXH_INLINE_ALL)
  target_compile_options(${target} PRIVATE
    # Position-independent code would otherwise lose inlining between our own functions.
    -fno-semantic-interposition
    # Pairing neighbouring fields into vector loads stalls on the scalar stores just before them.
    -fno-tree-slp-vectorize)
  millrace_precompile(${target} library ${MILLRACE_COMMON_HEADERS})
  target_sources(millrace PRIVATE $<TARGET_OBJECTS:${target}>)
endforeach()

# Highway includes each of these once for every CPU, which a unity build cannot hold.
set_source_files_properties(src/engine/input/scan.cpp src/formats/csv/scan.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS include/*.hpp)
target_sources(millrace PUBLIC FILE_SET HEADERS BASE_DIRS include FILES ${public_headers})
set_target_properties(millrace PROPERTIES VERIFY_INTERFACE_HEADER_SETS ${PROJECT_IS_TOP_LEVEL})
target_compile_features(millrace PUBLIC cxx_std_23)
target_link_libraries(millrace PUBLIC Threads::Threads PRIVATE ${MILLRACE_DEPENDENCIES})

cmake_minimum_required(VERSION 3.25)

file(READ ${CMAKE_CURRENT_LIST_DIR}/package.json manifest)
string(JSON version GET "${manifest}" version)
string(JSON description GET "${manifest}" description)
project(varve VERSION ${version} DESCRIPTION "${description}" LANGUAGES C CXX)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS package.json)

option(VARVE_BUILD_PROGRAM "Build and install the command line, besides the library" ${PROJECT_IS_TOP_LEVEL})
option(VARVE_BUILD_TESTS "Build varve's tests" OFF)
option(VARVE_BUILD_BENCH "Build what the benchmark needs, besides the program" OFF)
option(VARVE_STATIC "Link libcrypto and fmt into the program, so that it starts sooner" OFF)
option(VARVE_WERROR "Treat compiler warnings as errors" OFF)
option(VARVE_FUZZ "Instrument everything for the libFuzzer targets (needs Clang)" OFF)

if(VARVE_FUZZ)
  add_compile_options(-O1 -gline-tables-only -w -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
elseif(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(cmake/dependencies.cmake)
# Each folder compiles as one unit, so that the standard headers and their templates are worked through once.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
include(cmake/embed.cmake)
include(cmake/layers.cmake)
include(cmake/products.cmake)
add_subdirectory(src)

if(VARVE_BUILD_PROGRAM)
  include(cmake/install.cmake)
endif()

if(VARVE_BUILD_BENCH)
  add_subdirectory(bench)
endif()

if(VARVE_BUILD_TESTS OR VARVE_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()

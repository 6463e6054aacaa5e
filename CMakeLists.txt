cmake_minimum_required(VERSION 3.25)
project(varve VERSION 0.1.0 DESCRIPTION "Append-only SQL migrations from models" LANGUAGES C CXX)

option(VARVE_BUILD_TESTS "Build varve's tests" ${PROJECT_IS_TOP_LEVEL})
option(VARVE_WERROR "Treat compiler warnings as errors" OFF)
option(VARVE_FUZZ "Instrument everything for the libFuzzer targets (needs Clang)" OFF)

if(VARVE_FUZZ)
  add_compile_options(-O1 -gline-tables-only -w -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)
add_subdirectory(src)

if(VARVE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

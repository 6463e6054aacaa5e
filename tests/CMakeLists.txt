# Tests may look into the TypeScript source.
add_compile_definitions(VARVE_TYPESCRIPT_SOURCE)

# One target per file under fuzz/. Other builds only compile them.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM name)
  if(VARVE_FUZZ)
    add_executable(${name}_fuzz ${source})
    target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name}_fuzz OBJECT ${source})
  endif()
  target_link_libraries(${name}_fuzz PRIVATE varve_lint)
endforeach()
if(VARVE_FUZZ)
  return()
endif()

find_package(GTest REQUIRED)

# One program per folder under unit/, which tests the layer of that name.
file(GLOB layers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(layer IN LISTS layers)
  file(GLOB sources CONFIGURE_DEPENDS unit/${layer}/*.cpp)
  add_executable(${layer}_test ${sources})
  target_link_libraries(${layer}_test PRIVATE varve_${layer} GTest::gtest_main)
  add_test(NAME unit.${layer} COMMAND ${layer}_test)
endforeach()

# The example sees only what users of the library see.
add_executable(example_service ${PROJECT_SOURCE_DIR}/examples/service/main.cpp)
target_link_libraries(example_service PRIVATE varve::varve varve_options)

find_package(GTest REQUIRED)

# One program per folder under unit/, which tests the layer of that name.
file(GLOB layers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(layer IN LISTS layers)
  file(GLOB sources CONFIGURE_DEPENDS unit/${layer}/*.cpp)
  add_executable(${layer}_test ${sources})
  target_link_libraries(${layer}_test PRIVATE varve_${layer} GTest::gtest_main)
  add_test(NAME unit.${layer} COMMAND ${layer}_test)
endforeach()

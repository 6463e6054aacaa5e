# The language level and warnings of everything that is compiled here.
add_library(varve_options INTERFACE)
target_compile_features(varve_options INTERFACE cxx_std_20)
# Designated initialisers leave fields out on purpose, and GCC 12 sees overlap in std::string (its bug 105329).
# It also takes each source of a unity build for a header, where a private type in a class would be wrong.
target_compile_options(varve_options INTERFACE
  -Wall -Wextra -Wconversion -Wno-missing-field-initializers
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-subobject-linkage>
  $<$<BOOL:${VARVE_WERROR}>:-Werror>)

# varve_layer(FOLDER [HOT] [USES folder...] [LINKS library...])
# One library per folder under src/. It may include only itself and what USES reaches.
# Only a HOT one goes through text byte by byte. The others are optimised for size, which compiles a quarter sooner.
function(varve_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer HOT "" "USES;LINKS")
  string(REPLACE "/" "_" target "varve_${folder}")
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp)

  set(reachable ${folder})
  set(used_targets "")
  foreach(used IN LISTS layer_USES)
    string(REPLACE "/" "_" used_target "varve_${used}")
    get_target_property(theirs ${used_target} VARVE_REACHABLE)
    list(APPEND reachable ${theirs})
    list(APPEND used_targets ${used_target})
  endforeach()
  list(REMOVE_DUPLICATES reachable)

  set(checked ${CMAKE_CURRENT_BINARY_DIR}/${target}.checked)
  add_custom_command(OUTPUT ${checked}
    COMMAND ${CMAKE_COMMAND} -DLAYER=${folder} "-DSOURCES=${sources}" "-DREACHABLE=${reachable}"
            -P ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${checked}
    DEPENDS ${sources} ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake
    COMMENT "Checking the includes of ${folder}"
    VERBATIM)

  # As one of the library's sources, the check would wait for every library below, and so would the compiler.
  add_custom_target(${target}_includes DEPENDS ${checked})

  add_library(${target} STATIC ${sources})
  add_dependencies(${target} ${target}_includes)
  set_target_properties(${target} PROPERTIES VARVE_REACHABLE "${reachable}" LINKER_LANGUAGE CXX)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  if(NOT layer_HOT)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Os>)
  endif()
  target_link_libraries(${target} PUBLIC varve_options fmt::fmt ${used_targets} PRIVATE ${layer_LINKS})
endfunction()

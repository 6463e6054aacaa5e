# The language level and warnings of everything that is compiled here.
add_library(varve_options INTERFACE)
target_compile_features(varve_options INTERFACE cxx_std_20)
# Designated initialisers leave fields out on purpose, and GCC 12 sees overlap in std::string (its bug 105329).
# It also takes each source of a unity build for a header, where a private type in a class would be wrong.
target_compile_options(varve_options INTERFACE
  -Wall -Wextra -Wconversion -Wno-missing-field-initializers
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-subobject-linkage>
  $<$<BOOL:${VARVE_WERROR}>:-Werror>)

# varve_unit(NAME [HOT] [LINKS library...])
# A library, NAME_unit, of the layers that follow. It compiles as one source: a folder by itself would spend a third
# of its time on the standard headers and their templates.
# Only a HOT one goes through text byte by byte. The others are optimised for size, which compiles a quarter sooner.
function(varve_unit name)
  cmake_parse_arguments(PARSE_ARGV 1 unit HOT "" LINKS)
  set(unit varve_${name}_unit)
  set(unit ${unit} PARENT_SCOPE)
  add_library(${unit} STATIC)
  target_include_directories(${unit} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${unit} PUBLIC varve_options fmt::fmt PRIVATE ${unit_LINKS})
  if(NOT unit_HOT)
    target_compile_options(${unit} PRIVATE $<$<CONFIG:Release>:-Os>)
  endif()
endfunction()

# varve_layer(FOLDER [USES folder...])
# Adds a folder under src/ to the last unit, which then also goes by the folder's name. The folder may include only
# itself and what USES reaches.
function(varve_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" USES)
  string(REPLACE "/" "_" target "varve_${folder}")
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp)
  target_sources(${unit} PRIVATE ${sources})
  add_library(${target} ALIAS ${unit})

  set(reachable ${folder})
  foreach(used IN LISTS layer_USES)
    string(REPLACE "/" "_" used_target "varve_${used}")
    get_target_property(theirs ${used_target}_includes VARVE_REACHABLE)
    list(APPEND reachable ${theirs})
    get_target_property(used_unit ${used_target} ALIASED_TARGET)
    if(NOT used_unit STREQUAL unit)
      target_link_libraries(${unit} PUBLIC ${used_unit})
    endif()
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
  set_target_properties(${target}_includes PROPERTIES VARVE_REACHABLE "${reachable}")
  add_dependencies(${unit} ${target}_includes)
endfunction()

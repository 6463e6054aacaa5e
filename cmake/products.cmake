include(GNUInstallDirs)

# varve_library(FOLDER)
# varve::varve, one archive of FOLDER and all that it uses. Its users see only include/varve.
function(varve_library folder)
  get_target_property(layers varve_${folder} VARVE_REACHABLE)
  list(APPEND layers grammar sqlite)
  list(TRANSFORM layers REPLACE "/" "_")
  list(TRANSFORM layers REPLACE "(.+)" "$<TARGET_OBJECTS:varve_\\1>")

  add_library(varve_library STATIC ${layers})
  add_library(varve::varve ALIAS varve_library)
  set_target_properties(varve_library PROPERTIES OUTPUT_NAME varve EXPORT_NAME varve LINKER_LANGUAGE CXX)
  target_compile_features(varve_library PUBLIC cxx_std_20)
  target_include_directories(varve_library PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(varve_library PRIVATE
    fmt::fmt simdjson::simdjson OpenSSL::Crypto Threads::Threads ${CMAKE_DL_LIBS})
  # The cache tells one build of varve from another by this id.
  target_link_options(varve_library INTERFACE LINKER:--build-id)
endfunction()

# varve_program(NAME MAIN FOLDER)
function(varve_program name main folder)
  add_executable(${name} ${main})
  target_link_libraries(${name} PRIVATE varve_${folder})
  target_link_options(${name} PRIVATE LINKER:--build-id)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(NOT VARVE_STATIC)
    return()
  endif()

  target_sources(${name} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/fmt.cc)
  # libpq brings the system's libcrypto along, which must never bind to the copy in here.
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL,--as-needed,--gc-sections)
  # Debian has simdjson only as a shared library, so the npm package carries it in this folder.
  set_target_properties(${name} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/varve" BUILD_WITH_INSTALL_RPATH ON)
endfunction()

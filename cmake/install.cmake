# Two components: `program` and `library`.

install(TARGETS varve COMPONENT program)
install(FILES README.md LICENSE NOTICE.md TYPE DOC COMPONENT program)
install(DIRECTORY docs TYPE DOC COMPONENT program)

# install_printed(PATH ARGUMENT...): installs what the program prints as share/PATH.
function(install_printed path)
  cmake_path(GET path FILENAME name)
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/printed)
  add_custom_command(OUTPUT printed/${name} COMMAND varve ${ARGN} > printed/${name} DEPENDS varve)
  target_sources(varve_printed PRIVATE ${PROJECT_BINARY_DIR}/printed/${name})
  install(FILES ${PROJECT_BINARY_DIR}/printed/${name}
          DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/${folder} COMPONENT program)
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_target(varve_printed ALL)
  install_printed(man/man1/varve.1 man)
  install_printed(bash-completion/completions/varve completions bash)
  install_printed(zsh/vendor-completions/_varve completions zsh)
  install_printed(fish/vendor_completions.d/varve.fish completions fish)
endif()

# The licences of what NOTICE.md lists.
set(licenses DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses COMPONENT program)
install(FILES ${grammar}/../../LICENSE RENAME tree-sitter-typescript ${licenses})
install(FILES ${tree_sitter}/LICENSE RENAME tree-sitter ${licenses})
install(FILES ${tree_sitter}/lib/src/unicode/LICENSE RENAME tree-sitter-unicode OPTIONAL ${licenses})
install(FILES ${sqlite}/../../LICENSE RENAME better-sqlite3 ${licenses})
install(FILES ${simdjson}/LICENSE RENAME simdjson ${licenses})
install(FILES ${dagre}/LICENSE RENAME dagre ${licenses})
install(FILES /usr/share/common-licenses/Apache-2.0 OPTIONAL ${licenses})
foreach(library fmt ssl tomlplusplus)
  install(FILES /usr/share/doc/lib${library}-dev/copyright RENAME ${library} OPTIONAL ${licenses})
endforeach()

if(VARVE_STATIC AND system_bundle_folder)
  file(REAL_PATH ${OPENSSL_CRYPTO_LIBRARY} crypto)
  install(FILES ${crypto} DESTINATION ${system_bundle_folder} COMPONENT program)
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(varve-config-version.cmake COMPATIBILITY SameMajorVersion)
set(package DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/varve COMPONENT library)
install(TARGETS varve_library EXPORT varve-targets COMPONENT library)
install(DIRECTORY include/varve TYPE INCLUDE COMPONENT library)
install(EXPORT varve-targets NAMESPACE varve:: ${package})
install(FILES cmake/varve-config.cmake ${PROJECT_BINARY_DIR}/varve-config-version.cmake
        ${package})

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} varve program /)
set(CPACK_PACKAGE_CONTACT "The varve authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "varve reads defineModel files, appends the SQL migrations that they call for,\nand applies each exactly once.")
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libpq5, libmariadb3")
include(CPack)

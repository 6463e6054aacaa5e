if(VARVE_STATIC)
  set(OPENSSL_USE_STATIC_LIBS ON)
  find_library(SQLite3_LIBRARY libsqlite3.a REQUIRED)
endif()

find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
if(VARVE_BUILD_PROGRAM)
  find_package(CLI11 REQUIRED)
endif()

# Used as headers only, which spares every start one shared library.
find_path(VARVE_TOML_HEADERS toml++/toml.h REQUIRED)

# Headers only: the two client libraries are loaded when a server is first used.
find_path(VARVE_LIBPQ_HEADERS libpq-fe.h PATH_SUFFIXES postgresql REQUIRED)
find_path(VARVE_MARIADB_HEADERS mariadb_version.h PATH_SUFFIXES mariadb REQUIRED)

# tree-sitter, its TypeScript grammar and the diagram's layout library are npm packages, pinned by
# cmake/npm/package-lock.json. Debian 12's tree-sitter corrupts memory at a node with 65,536 children.
set(grammar_prefix ${PROJECT_BINARY_DIR}/grammar)
set(grammar ${grammar_prefix}/node_modules/tree-sitter-typescript/typescript/src)
set(tree_sitter ${grammar_prefix}/node_modules/tree-sitter/vendor/tree-sitter)
set(dagre ${grammar_prefix}/node_modules/@dagrejs/dagre)
if(NOT EXISTS ${grammar}/parser.c OR NOT EXISTS ${tree_sitter}/lib/src/lib.c OR NOT EXISTS ${dagre}/dist/dagre.min.js)
  find_program(VARVE_NPM npm REQUIRED)
  file(COPY ${CMAKE_CURRENT_LIST_DIR}/npm/ DESTINATION ${grammar_prefix})
  execute_process(
    COMMAND ${VARVE_NPM} ci --global=false --ignore-scripts --omit=peer --no-audit --no-fund --silent
    WORKING_DIRECTORY ${grammar_prefix}
    COMMAND_ERROR_IS_FATAL ANY)
endif()
add_library(varve_grammar STATIC ${grammar}/parser.c ${grammar}/scanner.c ${tree_sitter}/lib/src/lib.c)
target_include_directories(varve_grammar PRIVATE ${grammar} ${tree_sitter}/lib/src)
target_include_directories(varve_grammar SYSTEM PUBLIC ${tree_sitter}/lib/include)

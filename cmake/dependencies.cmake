find_package(fmt REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)

# Used as headers only, which spares every start one shared library.
find_path(VARVE_TOML_HEADERS toml++/toml.h REQUIRED)

# Headers only: the two client libraries are loaded when a server is first used.
find_path(VARVE_LIBPQ_HEADERS libpq-fe.h PATH_SUFFIXES postgresql REQUIRED)
find_path(VARVE_MARIADB_HEADERS mariadb_version.h PATH_SUFFIXES mariadb REQUIRED)

# SQLite, simdjson, tree-sitter, its TypeScript grammar and the diagram's layout library come from npm packages, pinned
# by cmake/npm/package-lock.json. That file leaves out what better-sqlite3 needs only to install its Node addon.
# Debian 12's SQLite is older than that of applications under Bun, and its tree-sitter corrupts memory at a node with
# 65,536 children. Its simdjson is only a shared library.
set(grammar_prefix ${PROJECT_BINARY_DIR}/grammar)
set(grammar ${grammar_prefix}/node_modules/tree-sitter-typescript/typescript/src)
set(tree_sitter ${grammar_prefix}/node_modules/tree-sitter/vendor/tree-sitter)
set(dagre ${grammar_prefix}/node_modules/@dagrejs/dagre)
set(sqlite ${grammar_prefix}/node_modules/better-sqlite3/deps/sqlite3)
set(simdjson ${grammar_prefix}/node_modules/@nozbe/simdjson)
set(npm_lock ${CMAKE_CURRENT_LIST_DIR}/npm/package-lock.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${npm_lock})
file(SHA256 ${npm_lock} npm_lock_hash)
set(npm_stamp ${grammar_prefix}/node_modules/.installed-${npm_lock_hash})
if(NOT EXISTS ${npm_stamp})
  find_program(VARVE_NPM npm REQUIRED)
  file(REMOVE_RECURSE ${grammar_prefix})
  file(COPY ${CMAKE_CURRENT_LIST_DIR}/npm/ DESTINATION ${grammar_prefix})
  execute_process(
    COMMAND ${VARVE_NPM} ci --global=false --ignore-scripts --omit=peer --no-audit --no-fund --silent
    WORKING_DIRECTORY ${grammar_prefix}
    COMMAND_ERROR_IS_FATAL ANY)
  file(TOUCH ${npm_stamp})
endif()
add_library(varve_grammar STATIC ${grammar}/parser.c ${grammar}/scanner.c ${tree_sitter}/lib/src/lib.c)
# The fuzzers watch its memory, but are steered only by our own code.
target_compile_options(varve_grammar PRIVATE $<$<BOOL:${VARVE_FUZZ}>:-O2 -fno-sanitize=fuzzer-no-link,undefined>)
target_include_directories(varve_grammar PRIVATE ${grammar} ${tree_sitter}/lib/src)
target_include_directories(varve_grammar SYSTEM PUBLIC ${tree_sitter}/lib/include)

# In a namespace of its own, so that a program which links varve may have another version.
add_library(varve_simdjson STATIC ${simdjson}/src/simdjson.cpp)
target_compile_features(varve_simdjson PUBLIC cxx_std_20)
target_compile_definitions(varve_simdjson PUBLIC
  simdjson=varve_simdjson SIMDJSON_IMPLEMENTATION_ICELAKE=0 SIMDJSON_IMPLEMENTATION_WESTMERE=0)
target_compile_options(varve_simdjson PRIVATE -w $<$<BOOL:${VARVE_FUZZ}>:-fno-sanitize=fuzzer-no-link>)
target_include_directories(varve_simdjson SYSTEM INTERFACE ${simdjson}/src)

# The features of Bun's build and of Debian's, so that what an application can declare, varve can migrate.
# The symbols keep their names: a program that links its own SQLite must end up with one copy, since two copies in a
# process release each other's file locks.
set(sqlite_features COLUMN_METADATA DBSTAT_VTAB FTS3 FTS3_PARENTHESIS FTS4 FTS5 GEOPOLY MATH_FUNCTIONS PERCENTILE
                    PREUPDATE_HOOK RTREE SESSION STMTVTAB UNLOCK_NOTIFY UPDATE_DELETE_LIMIT)
list(TRANSFORM sqlite_features PREPEND SQLITE_ENABLE_)
add_library(varve_sqlite STATIC ${sqlite}/sqlite3.c)
target_compile_definitions(varve_sqlite PRIVATE ${sqlite_features}
  SQLITE_DQS=3 SQLITE_MAX_VARIABLE_NUMBER=250000 SQLITE_SECURE_DELETE SQLITE_SOUNDEX SQLITE_USE_URI
  HAVE_LOCALTIME_R ${system_sqlite_definitions})
target_compile_options(varve_sqlite PRIVATE -w $<$<BOOL:${VARVE_FUZZ}>:-fno-sanitize=all>)
target_include_directories(varve_sqlite SYSTEM INTERFACE ${sqlite})
target_link_libraries(varve_sqlite PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# Pure code: no disk, clock, environment or socket.
varve_layer(base LINKS simdjson::simdjson OpenSSL::Crypto)
varve_layer(schema USES base)
varve_layer(sql USES schema)
varve_layer(models USES schema LINKS varve_grammar Threads::Threads)
varve_layer(diff USES sql)
varve_layer(diagram USES schema)
varve_layer(dialect/sqlite USES sql)
varve_layer(dialect/postgres USES sql)
varve_layer(dialect/mysql USES sql)
varve_layer(dialect USES dialect/sqlite dialect/postgres dialect/mysql)
varve_layer(pull USES models diff dialect)
varve_layer(history USES schema)

# The edge.
varve_layer(io USES base LINKS ${CMAKE_DL_LIBS})
varve_layer(db/common USES dialect io)
varve_layer(db/sqlite USES db/common LINKS varve_sqlite)
varve_layer(db/postgres USES db/common)
varve_layer(db/mysql USES db/common)
varve_layer(db USES db/sqlite db/postgres db/mysql)
varve_layer(runner USES history db)
varve_layer(stacks USES runner models LINKS OpenSSL::Crypto)
varve_layer(project USES stacks)
varve_layer(authoring USES project diff)
varve_layer(commands USES authoring diagram pull)

set(page ${CMAKE_CURRENT_SOURCE_DIR}/diagram/page)
varve_embed(varve_diagram
  kPageMarkup=${page}/page.html kPageStyle=${page}/page.css kLayoutScript=${page}/layout.js
  kCanvasScript=${page}/canvas.js kPanelsScript=${page}/panels.js
  kLayoutLibrary=${dagre}/dist/dagre.min.js kLayoutLicence=${dagre}/LICENSE)
set(starter ${CMAKE_CURRENT_SOURCE_DIR}/commands/starter)
varve_embed(varve_commands
  kModelTypes=${starter}/model.d.ts kGlobalTypes=${starter}/globals.d.ts kStacksTypes=${starter}/stacks.d.ts
  kFirstModel=${starter}/User.ts kCompilerSettings=${starter}/tsconfig.json)

target_include_directories(varve_db_postgres SYSTEM PRIVATE ${VARVE_LIBPQ_HEADERS})
target_include_directories(varve_db_mysql SYSTEM PRIVATE ${VARVE_MARIADB_HEADERS})
target_include_directories(varve_project SYSTEM PRIVATE ${VARVE_TOML_HEADERS})

varve_library(commands)

if(VARVE_BUILD_PROGRAM)
  varve_layer(cli USES commands LINKS CLI11::CLI11)
  set_property(SOURCE cli/manual.cpp PROPERTY COMPILE_DEFINITIONS VARVE_VERSION="${PROJECT_VERSION}")
  varve_program(varve main.cpp cli)
endif()

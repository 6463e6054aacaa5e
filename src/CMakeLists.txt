# Pure code: no disk, clock, environment or socket.
varve_layer(base HOT LINKS varve_simdjson OpenSSL::Crypto)
varve_layer(schema HOT USES base)
varve_layer(engine/capabilities USES schema)
varve_layer(sql HOT USES engine/capabilities)
varve_layer(history HOT USES schema)
varve_layer(diagram USES schema)
varve_layer(engine/common USES sql)
varve_layer(engine/sqlite/render USES engine/common)
varve_layer(engine/postgres/render USES engine/common)
varve_layer(engine/mysql/render USES engine/common)
varve_layer(engine/rules USES engine/sqlite/render engine/postgres/render engine/mysql/render)
varve_layer(diff USES engine/rules history)
varve_layer(source/typescript HOT USES engine/rules LINKS varve_grammar Threads::Threads)
varve_layer(source/sql USES engine/rules)
varve_layer(source/typescript/pull USES source/typescript)
# plan.hpp refuses to compile without this, even through another header.
target_compile_definitions(varve_source_typescript PRIVATE VARVE_TYPESCRIPT_SOURCE)

# The edge.
varve_layer(io HOT USES base LINKS ${CMAKE_DL_LIBS})
target_sources(varve_io PRIVATE io/${system}/system.cpp io/${system}/file_watcher.cpp)
varve_layer(engine/session USES engine/rules history io)
varve_layer(engine/sqlite USES engine/session LINKS varve_sqlite)
varve_layer(engine/postgres USES engine/session)
varve_layer(engine/mysql USES engine/session)
varve_layer(engine USES engine/sqlite engine/postgres engine/mysql)
varve_layer(apply USES engine diff)
varve_layer(stacks USES apply source/typescript LINKS OpenSSL::Crypto)
varve_layer(project USES stacks source/sql)
varve_layer(author USES project diff)
varve_layer(audit USES author)
varve_layer(lint USES author)
varve_layer(fleet USES project)
varve_layer(commands USES audit fleet lint diagram source/typescript/pull)

set(page ${CMAKE_CURRENT_SOURCE_DIR}/diagram/page)
varve_embed(varve_diagram
  kPageMarkup=${page}/page.html kPageStyle=${page}/page.css kLayoutScript=${page}/layout.js
  kCanvasScript=${page}/canvas.js kPanelsScript=${page}/panels.js
  kLayoutLibrary=${dagre}/dist/dagre.min.js kLayoutLicence=${dagre}/LICENSE)
set(starter ${CMAKE_CURRENT_SOURCE_DIR}/commands/starter)
varve_embed(varve_commands
  kModelTypes=${starter}/model.d.ts kGlobalTypes=${starter}/globals.d.ts kStacksTypes=${starter}/stacks.d.ts
  kFirstModel=${starter}/User.ts kFirstTable=${starter}/users.sql kCompilerSettings=${starter}/tsconfig.json)

target_include_directories(varve_engine_postgres SYSTEM PRIVATE ${VARVE_LIBPQ_HEADERS})
target_include_directories(varve_engine_mysql SYSTEM PRIVATE ${VARVE_MARIADB_HEADERS})
target_include_directories(varve_project SYSTEM PRIVATE ${VARVE_TOML_HEADERS})

varve_library(commands)

if(VARVE_BUILD_PROGRAM)
  varve_layer(cli USES commands)
  set_property(SOURCE cli/manual.cpp PROPERTY COMPILE_DEFINITIONS VARVE_VERSION="${PROJECT_VERSION}")
  varve_program(varve main.cpp cli)
endif()

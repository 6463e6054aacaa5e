# The layers are pure code, with no disk, clock, environment or socket, but for those marked as the edge.
varve_unit(core HOT LINKS varve_simdjson OpenSSL::Crypto ${CMAKE_DL_LIBS})
varve_layer(base)
varve_layer(schema USES base)
varve_layer(engine/capabilities USES schema)
varve_layer(sql USES engine/capabilities)
varve_layer(history USES schema)
# The edge.
varve_layer(io USES base)
target_sources(${unit} PRIVATE io/${system}/system.cpp io/${system}/file_watcher.cpp)

varve_unit(engines LINKS varve_sqlite)
target_include_directories(${unit} SYSTEM PRIVATE ${VARVE_LIBPQ_HEADERS} ${VARVE_MARIADB_HEADERS})
varve_layer(engine/common USES sql)
varve_layer(engine/sqlite/render USES engine/common)
varve_layer(engine/postgres/render USES engine/common)
varve_layer(engine/mysql/render USES engine/common)
varve_layer(engine/rules USES engine/sqlite/render engine/postgres/render engine/mysql/render)
# The edge.
varve_layer(engine/session USES engine/rules history io)
varve_layer(engine/sqlite USES engine/session)
varve_layer(engine/postgres USES engine/session)
varve_layer(engine/mysql USES engine/session)
varve_layer(engine USES engine/sqlite engine/postgres engine/mysql)

varve_unit(typescript HOT LINKS varve_grammar Threads::Threads)
# plan.hpp refuses to compile without this, even through another header.
target_compile_definitions(${unit} PRIVATE VARVE_TYPESCRIPT_SOURCE)
varve_layer(source/typescript USES engine/rules)

varve_unit(changes)
varve_layer(diff USES engine/rules history)
varve_layer(source/sql USES engine/rules)
varve_layer(source/typescript/pull USES source/typescript)
varve_layer(diagram USES schema)
set(page ${CMAKE_CURRENT_SOURCE_DIR}/diagram/page)
varve_embed(${unit}
  kPageMarkup=${page}/page.html kPageStyle=${page}/page.css kLayoutScript=${page}/layout.js
  kCanvasScript=${page}/canvas.js kPanelsScript=${page}/panels.js
  kLayoutLibrary=${dagre}/dist/dagre.min.js kLayoutLicence=${dagre}/LICENSE)

# From here on, all is the edge.
varve_unit(projects LINKS OpenSSL::Crypto)
target_include_directories(${unit} SYSTEM PRIVATE ${VARVE_TOML_HEADERS})
varve_layer(apply USES engine diff)
varve_layer(stacks USES apply source/typescript)
varve_layer(project USES stacks source/sql)
varve_layer(fleet USES project)

varve_unit(commands)
varve_layer(author USES project diff)
varve_layer(audit USES author)
varve_layer(lint USES author)
varve_layer(commands USES audit fleet lint diagram source/typescript/pull)
set(starter ${CMAKE_CURRENT_SOURCE_DIR}/commands/starter)
varve_embed(${unit}
  kModelTypes=${starter}/model.d.ts kGlobalTypes=${starter}/globals.d.ts kStacksTypes=${starter}/stacks.d.ts
  kFirstModel=${starter}/User.ts kFirstTable=${starter}/users.sql kCompilerSettings=${starter}/tsconfig.json)

varve_library(core engines typescript changes projects commands)

if(VARVE_BUILD_PROGRAM)
  varve_unit(cli)
  target_compile_definitions(${unit} PRIVATE VARVE_VERSION="${PROJECT_VERSION}")
  varve_layer(cli USES commands)
  varve_program(varve main.cpp cli)
endif()

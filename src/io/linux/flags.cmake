# Zig takes these only after -Wl, and not in the way that CMake would pass them.
# The cache tells one build of varve from another by this id.
set(system_link_options -Wl,--build-id)
# libpq brings the system's libcrypto along, which must never bind to the copy in here.
set(system_static_link_options -Wl,--as-needed,--gc-sections,--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  list(APPEND system_static_link_options -static-libstdc++ -static-libgcc)
endif()
set(system_sqlite_definitions HAVE_FDATASYNC)
set(OPENSSL_USE_STATIC_LIBS ${VARVE_STATIC})

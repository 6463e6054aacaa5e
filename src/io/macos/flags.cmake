set(system_link_options "")
set(system_sqlite_definitions "")
# macOS offers no libcrypto, so a package carries one in this folder.
set(system_bundle_folder lib/varve)
set(system_static_link_options -Wl,-dead_strip -Wl,-rpath,@executable_path/../${system_bundle_folder})
# Homebrew keeps these out of its common folders.
list(APPEND CMAKE_PREFIX_PATH /opt/homebrew/opt/libpq /opt/homebrew/opt/mariadb-connector-c)

# Only the headers, since cmake/fmt.cc compiles the rest. Clang 20 cannot check format strings with those of fmt 9.
add_library(fmt::fmt INTERFACE IMPORTED)
target_include_directories(fmt::fmt INTERFACE ${VARVE_TARGET_ROOT}/include)
target_compile_definitions(fmt::fmt INTERFACE FMT_CONSTEVAL=)

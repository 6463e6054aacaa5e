# tree-sitter comes with no CMake package. This file is installed too, for users of the library.
if(NOT TARGET varve::tree_sitter)
  find_library(VARVE_TREE_SITTER NAMES libtree-sitter.a tree-sitter REQUIRED)
  add_library(varve::tree_sitter UNKNOWN IMPORTED GLOBAL)
  set_target_properties(varve::tree_sitter PROPERTIES IMPORTED_LOCATION ${VARVE_TREE_SITTER})
endif()

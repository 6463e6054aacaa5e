varve_program(varve-metered metered_main.cpp cli)
foreach(function open_v2 close_v2 prepare_v2 step finalize exec serialize)
  target_link_options(varve-metered PRIVATE LINKER:--wrap=sqlite3_${function})
endforeach()

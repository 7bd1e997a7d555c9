# gdb -x rank.gdb --args t3e mpprun -n 4 ./program
# t3e loads each rank's copy of a program itself, so gdb has to be told where one of them is.
define rank
  set confirm off
  tbreak main
  run
  set var *(int *)&t3e_debugged_rank = $arg0
  tbreak t3e_debug_start
  continue
  eval "%s", (char *)&t3e_debug_command
  tbreak *(*(long *)&t3e_debug_main)
  continue
end
document rank
rank N: runs t3e until rank N of the first program enters main, and loads that rank's symbols.
end

module halo
  use mpi
contains
  subroutine exchange(from)
    integer :: from, value, ierror
    call MPI_Recv(value, 1, MPI_INTEGER, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)
  end subroutine
end module

program mistakes
  use halo
  integer :: ierror, rank, values(3)
  integer, pointer :: nowhere => null()
  character(10) :: mistake
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call get_command_argument(1, mistake)
  if (mistake == 'deadlock') call exchange(1 - rank)
  if (mistake == 'rank') call exchange(99)
  if (mistake == 'null') nowhere = 1
  if (mistake == 'bounds') values(rank + 3) = 1
  call MPI_Finalize(ierror)
  if (mistake == 'stop' .and. rank == 1) stop 7
  print '(a, i0)', 'ended ', rank
end program

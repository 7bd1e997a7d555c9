! pi [STRIPS]: the area under 4 / (1 + x * x) from 0 to 1. Each rank adds up its share of the strips.
program pi
  use mpi_f08
  implicit none
  integer :: rank, ranks, strips, i, status
  double precision :: x, mine, total, start
  character(40) :: argument

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  strips = 1000000
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, '(i40)', iostat=status) strips
    if (status /= 0 .or. strips < 1 .or. strips > 2000000000) then
      if (rank == 0) write (0, '(a)') 'usage: pi [STRIPS]'
      call MPI_Finalize()
      call exit(2)
    end if
  end if

  start = MPI_Wtime()
  mine = 0
  do i = rank + 1, strips, ranks
    x = (i - 0.5d0) / strips
    mine = mine + 4 / (1 + x * x)
  end do
  call MPI_Reduce(mine, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, 0, MPI_COMM_WORLD)

  if (rank == 0) print '(a, f12.10, a, i0, a, i0, a)', 'pi is ', total / strips, ', found by ', ranks, &
    ' ranks in ', nint((MPI_Wtime() - start) * 1d6), ' us'
  call MPI_Finalize()
end program

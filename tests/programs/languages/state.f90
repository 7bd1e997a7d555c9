! Units, common blocks, clocks and random numbers belong to the rank.
program state
  use mpi_f08
  implicit none
  integer :: rank, ranks, calls, back, total, which, values(2)
  common /counts/ calls
  data calls /0/
  real :: drawn, before, after
  character(20) :: name
  type(MPI_Request) :: requests(2)
  type(MPI_Status) :: status
  type(MPI_Comm) :: copy

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(comm=MPI_COMM_WORLD, size=ranks)
  calls = calls + 1
  total = calls
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  if (total /= ranks) error stop 'common'

  requests(1) = MPI_REQUEST_NULL
  call MPI_Irecv(values, 2, MPI_INTEGER, MPI_ANY_SOURCE, 5, MPI_COMM_WORLD, requests(2))
  call MPI_Send(buf=[rank, 9], count=2, datatype=MPI_INTEGER, dest=mod(rank + 1, ranks), tag=5, comm=MPI_COMM_WORLD)
  call MPI_Waitany(2, requests, which, status)
  if (which /= 2 .or. status%MPI_SOURCE /= values(1) .or. requests(2) /= MPI_REQUEST_NULL) error stop 'waitany'

  call MPI_Comm_dup(MPI_COMM_SELF, copy)
  call MPI_Comm_set_name(copy, 'a copy   ')
  call MPI_Comm_get_name(copy, name, back)
  if (name /= 'a copy' .or. back /= 6) error stop 'strings'
  call MPI_Sizeof([1d0, 2d0], back)
  if (back /= 8) error stop 'sizeof'

  call cpu_time(before)
  if (rank < 3) then
    write (name, '(a, i0)') 'unit', rank
    open (10, file=name)
    write (10, *) rank
  end if
  call MPI_Barrier(MPI_COMM_WORLD)
  if (rank < 3) then
    rewind (10)
    read (10, *) back
    if (back /= rank) error stop 'units'
    call random_number(drawn)
    call cpu_time(after)
    print '(a, i0, a, f10.8, 2es16.8)', 'rank ', rank, ' drew ', drawn, after - before, MPI_Wtime()
  end if
  call MPI_Finalize()
end program

! MPI for Fortran programs that run on t3e, in fixed or free form.
      integer MPI_ADDRESS_KIND, MPI_OFFSET_KIND, MPI_COUNT_KIND
      parameter (MPI_ADDRESS_KIND=8, MPI_OFFSET_KIND=8)
      parameter (MPI_COUNT_KIND=8)
      integer MPI_INTEGER_KIND, MPI_STATUS_SIZE
      parameter (MPI_INTEGER_KIND=4, MPI_STATUS_SIZE=6)
      integer MPI_SOURCE, MPI_TAG, MPI_ERROR
      parameter (MPI_SOURCE=1, MPI_TAG=2, MPI_ERROR=3)
      logical MPI_SUBARRAYS_SUPPORTED, MPI_ASYNC_PROTECTS_NONBLOCKING
      parameter (MPI_SUBARRAYS_SUPPORTED=.false.)
      parameter (MPI_ASYNC_PROTECTS_NONBLOCKING=.false.)

! The bindings know these by their addresses.
      integer MPI_BOTTOM, MPI_IN_PLACE
      integer MPI_UNWEIGHTED(1), MPI_WEIGHTS_EMPTY(1)
      common /t3e_bottom/ MPI_BOTTOM
      common /t3e_in_place/ MPI_IN_PLACE
      common /t3e_unweighted/ MPI_UNWEIGHTED
      common /t3e_weights_empty/ MPI_WEIGHTS_EMPTY

      double precision MPI_WTIME, MPI_WTICK, PMPI_WTIME, PMPI_WTICK
      external MPI_WTIME, MPI_WTICK, PMPI_WTIME, PMPI_WTICK
      integer(MPI_ADDRESS_KIND) MPI_AINT_ADD, MPI_AINT_DIFF
      external MPI_AINT_ADD, MPI_AINT_DIFF
      external MPI_NULL_COPY_FN, MPI_DUP_FN, MPI_NULL_DELETE_FN
      external MPI_COMM_NULL_COPY_FN, MPI_COMM_DUP_FN
      external MPI_TYPE_NULL_COPY_FN, MPI_TYPE_DUP_FN
      external MPI_WIN_NULL_COPY_FN, MPI_WIN_DUP_FN
      external MPI_COMM_NULL_DELETE_FN, MPI_TYPE_NULL_DELETE_FN
      external MPI_WIN_NULL_DELETE_FN


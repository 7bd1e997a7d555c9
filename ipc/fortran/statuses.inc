      integer MPI_STATUS_IGNORE(MPI_STATUS_SIZE)
      integer MPI_STATUSES_IGNORE(MPI_STATUS_SIZE, 1)
      common /t3e_status_ignore/ MPI_STATUS_IGNORE
      common /t3e_statuses_ignore/ MPI_STATUSES_IGNORE


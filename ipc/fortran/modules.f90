! The modules mpi and mpi_f08. bindings.awk writes the files *.part.

module t3e_mpi_shared
  implicit none
  interface
    subroutine MPI_F_sync_reg(buf)
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: buf
      type(*) :: buf(*)
    end subroutine
  end interface
contains
  subroutine MPI_Sizeof(x, size, ierror)
    class(*), intent(in) :: x(..)
    integer, intent(out) :: size
    integer, intent(out), optional :: ierror
    size = storage_size(x) / 8
    if (present(ierror)) ierror = 0
  end subroutine
end module

module mpi
  use t3e_mpi_shared
  implicit none
  include 'mpif.h'
  include 'interfaces.part'
end module

module mpi_f08
  use, intrinsic :: iso_c_binding, only: c_int, c_ptr
  use t3e_mpi_shared
  implicit none
  private :: c_int, c_ptr
  include 'shared.inc'
  include 'f08_types.part'
  include 'f08_constants.part'

  type, bind(C) :: MPI_Status
    integer(c_int) :: MPI_SOURCE, MPI_TAG, MPI_ERROR
    integer(c_int) :: t3e_private(MPI_STATUS_SIZE - 3)
  end type

  type(MPI_Status) :: MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE(1)
  common /t3e_status_ignore/ MPI_STATUS_IGNORE
  common /t3e_statuses_ignore/ MPI_STATUSES_IGNORE

  abstract interface
    subroutine MPI_User_function(invec, inoutvec, len, datatype)
      import
      type(c_ptr), value :: invec, inoutvec
      integer :: len
      type(MPI_Datatype) :: datatype
    end subroutine
    subroutine MPI_Comm_errhandler_function(comm, error_code)
      import
      type(MPI_Comm) :: comm
      integer :: error_code
    end subroutine
    subroutine MPI_Win_errhandler_function(win, error_code)
      import
      type(MPI_Win) :: win
      integer :: error_code
    end subroutine
    subroutine MPI_File_errhandler_function(file, error_code)
      import
      type(MPI_File) :: file
      integer :: error_code
    end subroutine
  end interface

  include 'f08_interfaces.part'
contains
  include 'f08_operators.part'

  subroutine MPI_Status_f2f08(f_status, f08_status, ierror)
    integer, intent(in) :: f_status(MPI_STATUS_SIZE)
    type(MPI_Status), intent(out) :: f08_status
    integer, intent(out), optional :: ierror
    f08_status = transfer(f_status, f08_status)
    if (present(ierror)) ierror = MPI_SUCCESS
  end subroutine

  subroutine MPI_Status_f082f(f08_status, f_status, ierror)
    type(MPI_Status), intent(in) :: f08_status
    integer, intent(out) :: f_status(MPI_STATUS_SIZE)
    integer, intent(out), optional :: ierror
    f_status = transfer(f08_status, f_status)
    if (present(ierror)) ierror = MPI_SUCCESS
  end subroutine
end module

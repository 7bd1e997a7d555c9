/* Where Open MPI keeps its extensions, such as ULFM's MPIX_ names. Here they are in <mpi.h>, as in MPICH. */
#include <mpi.h>

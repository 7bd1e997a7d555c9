#include <mpi.h>
#include <xmmintrin.h>
int main(int c, char **v)
{
    MPI_Init(&c, &v);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    _MM_SET_EXCEPTION_MASK(_MM_GET_EXCEPTION_MASK() &
                           ~(_MM_MASK_INVALID | _MM_MASK_DIV_ZERO | _MM_MASK_OVERFLOW));
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}

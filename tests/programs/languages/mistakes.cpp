#include <mpi.h>
#include <vector>

namespace solver {
struct Grid {
    void exchange()
    {
        MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    int corner() { return std::vector<int>().at(7); }
};
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc > 1)
        return solver::Grid().corner();
    solver::Grid().exchange();
}

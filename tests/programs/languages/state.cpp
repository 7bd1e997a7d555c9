// What C++ keeps for a process belongs to the rank, also while ranks switch in the middle of an exception.
#include <chrono>
#include <fstream>
#include <iostream>
#include <mpi.h>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>

static int constructed;
static struct Counter {
    Counter() { constructed++; }
} counter;
static thread_local std::string own = "rank ";

struct Waits {
    ~Waits()
    {
        MPI_Barrier(MPI_COMM_WORLD);
        if (std::uncaught_exceptions() != 1)
            std::abort();
    }
};

static void expect(bool holds, const char *what)
{
    if (!holds)
        throw std::logic_error(what);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    own += std::to_string(rank);
    try {
        try {
            Waits waits;
            throw std::runtime_error(own);
        } catch (...) {
            MPI_Barrier(MPI_COMM_WORLD);
            throw;
        }
    } catch (const std::runtime_error &error) {
        expect(error.what() == "rank " + std::to_string(rank), "another rank's exception");
    }
    expect(constructed == 1, "static constructors");

    auto start = std::chrono::steady_clock::now();
    std::this_thread::sleep_for(std::chrono::hours(1));
    expect(std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start).count() == 3600,
           "virtual time");
    if (rank < 3) {
        std::string line;
        std::ofstream(own) << own << '\n';
        std::ifstream file(own);
        expect(std::getline(file, line) && line == own, "files");
        std::cout << own << " drew " << std::random_device()() << " at " << MPI_Wtime() << std::endl;
    }
    return MPI_Finalize();
}

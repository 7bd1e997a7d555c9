/* busy [DURATION]: holds its PEs for that long, 1m by default, at no cost to the host. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <t3e.h>

static double parse_seconds(const char *text)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1},
                 {"", 1},      {"m", 60},    {"h", 3600},  {"d", 86400}};
    char *unit;
    double number = strtod(text, &unit);
    for (size_t i = 0; unit != text && i < sizeof units / sizeof *units; i++) {
        if (strcmp(unit, units[i].name) == 0)
            return number * units[i].seconds;
    }
    return -1;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double seconds = parse_seconds(argc > 1 ? argv[1] : "1m");
    if (seconds >= 0)
        t3e_compute(seconds);
    else if (rank == 0)
        fprintf(stderr, "usage: busy [DURATION], such as 250us, 1.5s, 10m or 2h\n");
    MPI_Finalize();
    return seconds >= 0 ? 0 : 2;
}

/* Times small kernels on one PE, and prints a JSON object for those that are named. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONG = 300000, SIDE = 700, ORDER = 200, TILE = 20, TURNS = 100000 };

static double a[LONG + 40], b[LONG + 80], c[LONG], square[SIDE][SIDE];
static double x[ORDER][ORDER], y[ORDER][ORDER], z[ORDER][ORDER];
static volatile double one = 1, sink;
static double started;

static void report(const char *name, double amount)
{
    printf("\"%s\": %.6g, ", name, amount / (MPI_Wtime() - started) / 1e6);
    __asm__ volatile("" : : "r"(a), "r"(b), "r"(c), "r"(square), "r"(x), "r"(y), "r"(z) : "memory");
    started = MPI_Wtime();
}

#define REPEAT(name, count, amount, statement)                                                               \
    for (int i = 0; i < (count); i++)                                                                        \
        statement;                                                                                           \
    report(name, (double)(count) * (amount))

/* In MB/s, as STREAM counts them. */
static void stream(void)
{
    double scalar = 3 * one;
    REPEAT("fill", LONG, 8, a[i] = i);
    REPEAT("copy", LONG, 16, c[i] = a[i]);
    REPEAT("scale", LONG, 16, b[i] = scalar * c[i]);
    REPEAT("add", LONG, 24, c[i] = a[i] + b[i]);
    REPEAT("triad", LONG, 24, a[i] = b[i] + scalar * c[i]);
}

/* The rest are in millions of operations a second. */
static void sweeps(void)
{
    double sum = 0;
    REPEAT("rows", SIDE, SIDE, for (int j = 0; j < SIDE; j++) sum += square[i][j]);
    REPEAT("columns", SIDE, SIDE, for (int j = 0; j < SIDE; j++) sum += square[j][i]);
    sink = sum;
}

static void multiply(int row, int column, int inner, int side)
{
    for (int i = row; i < row + side; i++) {
        for (int j = column; j < column + side; j++) {
            double sum = z[i][j];
            for (int k = inner; k < inner + side; k++)
                sum += x[i][k] * y[k][j];
            z[i][j] = sum;
        }
    }
}

static void products(void)
{
    enum { TILES = ORDER / TILE };
    REPEAT("plain", 1, 2.0 * ORDER * ORDER * ORDER, multiply(0, 0, 0, ORDER));
    REPEAT("blocked", TILES * TILES * TILES, 2.0 * TILE * TILE * TILE,
           multiply(i / TILES / TILES * TILE, i / TILES % TILES * TILE, i % TILES * TILE, TILE));
}

static void chains(void)
{
    double value = one, other = one + 1e-9, lanes[32];
    REPEAT("adds", TURNS, 1, sink = value += other);
    REPEAT("divides", TURNS, 1, sink = value /= other);
    for (int k = 0; k < 32; k++)
        lanes[k] = k;
    REPEAT("peak", TURNS, 64,
           _Pragma("GCC unroll 32") for (int k = 0; k < 32; k++) lanes[k] = lanes[k] * other + value);
    for (int k = 0; k < 32; k++)
        sink += lanes[k];
}

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void library(void)
{
    char text[64];
    REPEAT("drand48", TURNS, 1, sink = drand48());
    REPEAT("exp", TURNS, 1, sink = exp(one));
    REPEAT("pow", TURNS, 1, sink = pow(one, one));
    REPEAT("integers", 1000, 1, sink = snprintf(text, sizeof text, "%d", (int)one));
    REPEAT("reals", 1000, 1, sink = snprintf(text, sizeof text, "%g", one));
    REPEAT("qsort", 1, 4096, qsort(a, 4096, sizeof *a, compare));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } groups[] = {{"stream", stream},
                  {"sweeps", sweeps},
                  {"products", products},
                  {"chains", chains},
                  {"library", library}};
    MPI_Init(&argc, &argv);
    printf("{");
    report("start", 0);
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++) {
        for (int word = 1; word < argc; word++) {
            if (!strcmp(argv[word], groups[i].name))
                groups[i].run();
        }
    }
    printf("\"end\": 0}\n");
    return MPI_Finalize();
}

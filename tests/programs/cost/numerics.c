/* Prints the Mflop/s of some routines of BLAS, LAPACK and FFTW, as a JSON object. */
#include <cblas.h>
#include <fftw3.h>
#include <mpi.h>
#include <stdio.h>

enum { N = 600 };

void dgemv_(), dgbmv_(), dgetrf_(), dpotrf_(), dgeqrf_();

static double a[2 * N * N], b[2 * N * N], c[2 * N * N];

#define RATE(name, flops, call)                                                                              \
    do {                                                                                                     \
        double start = MPI_Wtime();                                                                          \
        call;                                                                                                \
        printf("\"%s\": %.0f, ", name, 1e-6 * (flops) / (MPI_Wtime() - start));                              \
    } while (0)

static void transform(void)
{
    fftw_plan small = fftw_plan_dft_1d(1024, (void *)a, (void *)b, FFTW_FORWARD, FFTW_MEASURE);
    fftw_plan large = fftw_plan_dft_2d(512, 512, (void *)a, (void *)c, FFTW_FORWARD, FFTW_ESTIMATE);
    for (int i = 0; i < 2048; i++)
        a[i] = 1 - i % 2;
    RATE("fft", 5.0 * 1024 * 10, fftw_execute(small));
    RATE("large_fft", 5.0 * 512 * 512 * 18, fftw_execute(large));
    printf("\"transformed\": %g, ", b[0]);
    fftw_destroy_plan(small);
    fftw_destroy_plan(large);
}

int main(void)
{
    int n = N, unit = 1, query = -1, info, pivots[N];
    double one[2] = {1}, cube = (double)N * N * N;
    MPI_Init(NULL, NULL);
    for (int i = 0; i < N; i++)
        a[i * N + i] = 2;
    printf("{");
    RATE("dgemv", 2.0 * N * N, cblas_dgemv(CblasColMajor, CblasNoTrans, N, N, 1, a, N, b, 1, 1, c, 1));
    RATE("dgemv_by_reference", 2.0 * N * N, dgemv_("N", &n, &n, one, a, &n, b, &unit, one, c, &unit));
    RATE("dgemm", 2 * cube,
         cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, a, N, b, N, 1, c, N));
    RATE("small_dgemm", 2.0 * 20 * 20 * 20,
         cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 20, 20, 20, 1, a, N, b, N, 1, c, N));
    RATE("zgemm", 8 * cube,
         cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, one, a, N, b, N, one, c, N));
    RATE("dtrsm", cube / 2,
         cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, N, N / 2, 1, a, N, b, N));
    RATE("dgetrf", 2 * cube / 3, dgetrf_(&n, &n, a, &n, pivots, &info));
    RATE("dpotrf", cube / 3, dpotrf_("L", &n, a, &n, &info));
    dgbmv_("N", &n, &n, &unit, &unit, one, a, &n, b, &unit, one, c, &unit);
    transform();
    double start = MPI_Wtime();
    dgeqrf_(&n, &n, a, &n, b, c, &query, &info);
    printf("\"query_us\": %g}\n", 1e6 * (MPI_Wtime() - start));
    return MPI_Finalize();
}

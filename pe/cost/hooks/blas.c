/* BLAS and LAPACK, as a vendor's tuned library would run them. A weight is in thirds of a flop. */
#include "pe/cost/routine.h"

enum { CALL_CYCLES = 50, MOST_SLOWDOWN = 6 };

static int64_t flops_ps(const struct routine_work *work, int64_t flops)
{
    int64_t real_flops = MIN(flops, (int64_t)1 << 48) * work->flops, rate = work->model->flop_ps_per_1000;
    return CALL_CYCLES * work->model->cycle_ps + real_flops / 1000 * rate + real_flops % 1000 * rate / 1000;
}

/* An m x k matrix times a k x n one. Copying their panels into the cache weighs on small products. */
static int64_t product_flops(const struct routine_work *work, int64_t m, int64_t n, int64_t k)
{
    return 2 * k * MIN(m * n + work->model->edge_flops * (m + n), MOST_SLOWDOWN * m * n);
}

static int64_t product_ps(const struct routine_work *work)
{
    return flops_ps(work, product_flops(work, work->m, work->n, work->k));
}

/* An m x n matrix, and a square one on either side of it. */
static int64_t sided_ps(const struct routine_work *work)
{
    int64_t side = work->is_right ? work->n : work->m;
    return flops_ps(work, product_flops(work, work->m, work->n, side) * work->weight / 6);
}

/* An n x n matrix, and an n x k one. */
static int64_t square_ps(const struct routine_work *work)
{
    return flops_ps(work, product_flops(work, work->n, work->n, work->k) * work->weight / 6);
}

static int64_t solve_ps(const struct routine_work *work)
{
    return flops_ps(work, product_flops(work, work->n, work->k, work->n));
}

/* Each element is used once, so memory sets the pace. A stride wastes the rest of each line. */
static int64_t sweep_ps(const struct routine_work *work, int64_t elements, int64_t read, int64_t written)
{
    const struct cost_model *model = work->model;
    int64_t bytes = elements * MIN(work->element_bytes * work->stride, (int64_t)1 << model->last.line_shift);
    int64_t words = elements * MAX(1, work->element_bytes / 8) * (read + 2 * written);
    int64_t busy = MAX(elements * work->flops / model->float_units + 1, words / model->load_units);
    /* A run that does not fit the first cache comes from the last, a line at a time. */
    int64_t lines = model->prices_memory && bytes * read > model->first.bytes
                        ? bytes * read >> model->first.line_shift
                        : 0;
    int64_t from_last_ps = lines * (model->last.latency_ps - model->first.latency_ps);
    int64_t from_memory_ps = traffic_ps(model, bytes * read, bytes * (read + written));
    return (CALL_CYCLES + busy) * model->cycle_ps + MAX(from_last_ps, from_memory_ps);
}

/* The weight's tens are the arrays that are touched, and its units those that are also written. */
static int64_t vector_ps(const struct routine_work *work)
{
    return sweep_ps(work, work->m * work->n, work->weight / 10, work->weight % 10);
}

static int64_t triangle_ps(const struct routine_work *work)
{
    return sweep_ps(work, work->n * (work->n + 1) / 2, work->weight / 10, work->weight % 10);
}

static int64_t band_ps(const struct routine_work *work)
{
    return sweep_ps(work, work->n * (work->k + 1), 1, 0);
}

/* A blocked factorization of an m x n matrix. The weight is that of the cube of a square one's side. */
static int64_t factor_flops(const struct routine_work *work, int64_t m, int64_t n)
{
    int64_t least = MIN(m, n), most = MAX(m, n);
    int64_t panels = MIN(6 * work->model->edge_flops, (MOST_SLOWDOWN - 1) * least);
    return least * (least + panels) * (3 * most - least) / 6 * work->weight;
}

static int64_t factor_ps(const struct routine_work *work)
{
    return flops_ps(work, factor_flops(work, work->m, work->n));
}

static int64_t factor_square_ps(const struct routine_work *work)
{
    return flops_ps(work, factor_flops(work, work->n, work->n));
}

static int64_t factor_and_solve_ps(const struct routine_work *work)
{
    return factor_square_ps(work) + solve_ps(work);
}

/* Half of the reduction to a band is matrix-vector products. The vectors about triple the flops. */
static int64_t spectrum_of(const struct routine_work *work, int64_t m, int64_t n)
{
    int64_t sweeps = MIN(m, n) * work->weight / 24 + 1;
    return flops_ps(work, factor_flops(work, m, n) * (work->wants_vectors ? 6 : 1) / 2) +
           sweeps * sweep_ps(work, m * n, 1, 0);
}

static int64_t eigenvalues_ps(const struct routine_work *work)
{
    return spectrum_of(work, work->n, work->n);
}

static int64_t singular_values_ps(const struct routine_work *work)
{
    return spectrum_of(work, work->m, work->n);
}

/* Each row waits for a divide in the one before. */
static int64_t tridiagonal_ps(const struct routine_work *work)
{
    const int64_t *latency_ps = work->model->latency_ps;
    return work->n * (work->k + 1) * (latency_ps[OP_FLOAT_DIVIDE_64] + 2 * latency_ps[OP_FLOAT_ADD]);
}

static int64_t call_ps(const struct routine_work *work)
{
    return flops_ps(work, 0);
}

/* clang-format off */
ROUTINES(blas, ROUTINE_OF_BLAS,
    {"asum nrm2 amax amin", "n.i", vector_ps, 10},
    {"scal", "na.i", vector_ps, 11},
    {"dscal sscal", "n", vector_ps, 11},
    {"dot dotu dotc dotu_sub dotc_sub", "n.i.i", vector_ps, 20},
    {"copy", "n.i.i", vector_ps, 21},
    {"axpy axpby", "na.i", vector_ps, 21},
    {"swap rot rotm", "n.i.i", vector_ps, 22},
    {"rotg rotmg lamch", "", call_ps},
    {"gemv lange", ".mn", vector_ps, 10},
    {"ger geru gerc", "mn", vector_ps, 11},
    {"lacpy", ".mn", vector_ps, 21},
    {"laset", ".mn", vector_ps, 11},
    {"symv hemv spmv hpmv", ".n", triangle_ps, 20},
    {"trmv trsv tpmv tpsv", "...n", triangle_ps, 10},
    {"syr her spr hpr syr2 her2 spr2 hpr2", ".n", triangle_ps, 11},
    {"sbmv hbmv", ".nk", band_ps},
    {"tbmv tbsv", "...nk", band_ps},
    {"gemm gemm3m", "..mnk", product_ps},
    {"symm hemm", "s.mn", sided_ps, 6},
    {"trmm trsm", "s...mn", sided_ps, 3},
    {"syrk herk", "..nk", square_ps, 3},
    {"syr2k her2k", "..nk", square_ps, 6});

ROUTINES(lapack, ROUTINE_OF_BLAS,
    {"getrf getf2", "mn", factor_ps, 2},
    {"geqrf gelqf", "mn....w", factor_ps, 4},
    {"orgqr ungqr", "mn.....w", factor_ps, 4},
    {"gels", ".mn......w", factor_ps, 4},
    {"ormqr unmqr", "s.mn.......w", sided_ps, 6},
    {"potrf", ".n", factor_square_ps, 1},
    {"trtri", "..n", factor_square_ps, 1},
    {"sytrf hetrf", ".n....w", factor_square_ps, 1},
    {"potri", ".n", factor_square_ps, 2},
    {"getri", "n....w", factor_square_ps, 4},
    {"getrs potrs sytrs hetrs", ".nk", solve_ps},
    {"trtrs", "...nk", solve_ps},
    {"gesv", "nk", factor_and_solve_ps, 2},
    {"posv", ".nk", factor_and_solve_ps, 1},
    {"sysv hesv", ".nk......w", factor_and_solve_ps, 1},
    {"gtsv ptsv", "nk", tridiagonal_ps},
    {"syev heev syevd heevd", "j.n....w", eigenvalues_ps, 4},
    {"sygv hegv sygvd hegvd", ".j.n......w", eigenvalues_ps, 8},
    {"geev", "jjn", eigenvalues_ps, 30},
    {"gesvd", "jjmn........w", singular_values_ps, 8},
    {"gesdd", "jmn........w", singular_values_ps, 8});

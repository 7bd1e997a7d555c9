/* FFTW. A plan is priced when it is made, by its size and not by the codelets that suit the host: 5 N log2 N
 * flops for complex data. A weight is in halves of that. Planning itself is taken to be FFTW_ESTIMATE's. */
#include "pe/cost/routine.h"

/* A transform has more adds than multiplies, and as many loads, so it runs far below a matrix multiply. */
enum { SLOWDOWN = 3, PLANNING_CYCLES = 50000, CALL_CYCLES = 100 };

static int64_t plan_of(const struct routine_work *work, int64_t points, int64_t count)
{
    const struct cost_model *model = work->model;
    struct meter *meter = work->meter;
    int64_t bytes = points * count * work->element_bytes * work->weight / 2;
    int64_t flops = 5 * points * log2_up(points) * count * work->weight / 2;
    int64_t passes = bytes / MAX(1, count) > model->last.bytes ? 2 : 1;
    for (int i = 0; i < MOST_PLANS && meter->plans[meter->plan_count % MOST_PLANS].address; i++)
        meter->plan_count++;
    meter->new_plan = &meter->plans[meter->plan_count++ % MOST_PLANS];
    meter->new_plan->cost_ps = CALL_CYCLES * model->cycle_ps +
                               flops * SLOWDOWN * (model->flop_ps_per_1000 / 10) / 100 +
                               traffic_ps(model, bytes, 2 * passes * bytes);
    return PLANNING_CYCLES * model->cycle_ps;
}

static int64_t plan_ps(const struct routine_work *work)
{
    return plan_of(work, work->m * work->n * work->k, 1);
}

/* n is the number of dimensions, and k that of transforms. */
static int64_t plan_any_ps(const struct routine_work *work)
{
    int64_t points = 1;
    for (int i = 0; i < work->n; i++)
        points *= MAX(1, ((const int *)work->pointer)[i]);
    return plan_of(work, points, work->k);
}

static struct priced_plan *find_plan(const struct routine_work *work)
{
    for (int i = 0; work->pointer && i < MOST_PLANS; i++) {
        if (work->meter->plans[i].address == work->pointer)
            return &work->meter->plans[i];
    }
    return NULL;
}

static int64_t execute_ps(const struct routine_work *work)
{
    const struct priced_plan *plan = find_plan(work);
    return plan ? plan->cost_ps : UNCOUNTED;
}

static int64_t call_ps(const struct routine_work *work)
{
    return CALL_CYCLES * work->model->cycle_ps;
}

static int64_t destroy_ps(const struct routine_work *work)
{
    struct priced_plan *plan = find_plan(work);
    if (plan)
        plan->address = NULL;
    return call_ps(work);
}

/* clang-format off */
ROUTINES(fftw, ROUTINE_OF_FFTW,
    {"plan_dft_1d", "n...f", plan_ps, 2},
    {"plan_dft_2d", "mn...f", plan_ps, 2},
    {"plan_dft_3d", "mnk...f", plan_ps, 2},
    {"plan_dft", "np...f", plan_any_ps, 2},
    {"plan_many_dft", "npk.........f", plan_any_ps, 2},
    {"plan_dft_r2c_1d plan_dft_c2r_1d", "n..f", plan_ps, 1},
    {"plan_dft_r2c_2d plan_dft_c2r_2d", "mn..f", plan_ps, 1},
    {"plan_dft_r2c_3d plan_dft_c2r_3d", "mnk..f", plan_ps, 1},
    {"plan_dft_r2c plan_dft_c2r", "np..f", plan_any_ps, 1},
    {"plan_many_dft_r2c plan_many_dft_c2r", "npk........f", plan_any_ps, 1},
    {"plan_r2r_1d", "n...f", plan_ps, 1},
    {"plan_r2r_2d", "mn....f", plan_ps, 1},
    {"plan_r2r_3d", "mnk.....f", plan_ps, 1},
    {"plan_r2r", "np...f", plan_any_ps, 1},
    {"plan_many_r2r", "npk.........f", plan_any_ps, 1},
    {"execute execute_dft execute_dft_r2c execute_dft_c2r execute_r2r", "p", execute_ps},
    {"destroy_plan", "p", destroy_ps},
    {"malloc free alloc_real alloc_complex cleanup", "", call_ps});

/* Reads the arguments of a library's routine, and charges for it. */
#include "pe/cost/library.h"

#include "pe/task.h"

enum { REGISTERS = 6, RESULT = 6, RETURN_ADDRESS = 7, FIRST_ON_STACK = 8 };
enum { CBLAS_RIGHT = 142, FFTW_ESTIMATE = 1 << 6, FFTW_RIGOUR = 1 << 3 | 1 << 5 };

static int64_t read_int(const struct priced_call *call, uintptr_t word)
{
    return call->is_by_reference ? *(const int32_t *)word : (int32_t)word;
}

/* In lower case. */
static int read_letter(uintptr_t word)
{
    return *(const char *)word | ' ';
}

/* False if the call only asks how much room it needs. */
static bool read_argument(const struct priced_call *call, char letter, uintptr_t *word,
                          struct routine_work *work)
{
    int64_t *size = letter == 'm' ? &work->m : letter == 'n' ? &work->n : letter == 'k' ? &work->k : NULL;
    int64_t number = size || letter == 'i' || letter == 'w' ? read_int(call, *word) : 0;
    if (size)
        *size = MAX(0, number);
    else if (letter == 'z' || letter == 'c')
        *(letter == 'z' ? &work->n : &work->m) =
            (int64_t)MIN(*word, letter == 'z' ? (size_t)1 << 36 : 1 << 24);
    else if (letter == 'i')
        work->stride = MAX(work->stride, ABS(number));
    else if (letter == 'p' || letter == 'q')
        *(letter == 'p' ? &work->pointer : &work->other) = (const void *)*word;
    else if (letter == 's')
        work->is_right = call->is_by_reference ? read_letter(*word) == 'r' : (int32_t)*word == CBLAS_RIGHT;
    else if (letter == 'j')
        work->wants_vectors |= read_letter(*word) != 'n';
    else if (letter == 'f') /* a planner that timed the host would round differently in each run */
        *word = (*word & ~(uintptr_t)FFTW_RIGOUR) | FFTW_ESTIMATE;
    return letter != 'w' || number != -1;
}

static int64_t price_ps(struct meter *meter, const struct priced_call *call, uintptr_t *frame)
{
    const struct routine *routine = call->routine;
    if (!routine || !routine->price_ps)
        return UNCOUNTED;
    struct routine_work work = {meter,           meter->model,        1,          1, 1, 1,
                                routine->weight, call->element_bytes, call->flops};
    int index = call->has_order;
    for (const char *letter = routine->arguments; *letter; letter++) {
        if (*letter == 'a' && !call->is_by_reference && call->flops == 1)
            continue; /* it is in a floating-point register */
        uintptr_t *word = frame + (index < REGISTERS ? index : index - REGISTERS + FIRST_ON_STACK);
        index++;
        if (!read_argument(call, *letter, word, &work))
            return 0;
    }
    return routine->price_ps(&work);
}

static void note_uncounted(struct meter *meter, const struct priced_call *call)
{
    for (unsigned i = 0; i < meter->uncounted_count; i++) {
        if (meter->uncounted[i] == call->number)
            return;
    }
    if (meter->uncounted_count < MOST_UNCOUNTED)
        meter->uncounted[meter->uncounted_count++] = (uint16_t)call->number;
}

static void charge(struct meter *meter, const struct priced_call *call, uintptr_t *frame)
{
    /* A program that is not priced by its instructions keeps the prices in kernel/libc/work.c. */
    if (call->function && (!meter->counter || meter->is_in_library))
        return;
    int64_t cost_ps = meter->counter ? price_ps(meter, call, frame) : UNCOUNTED;
    if (cost_ps == UNCOUNTED)
        note_uncounted(meter, call);
    meter->is_in_library = !call->function;
    meter_charge(meter, CLAMP(cost_ps, 0, (int64_t)1 << 58));
}

void *library_visit(const struct priced_call *call, uintptr_t *frame)
{
    struct meter *meter = current_task->meter;
    if (call == &library_planned) {
        struct priced_plan *plan = meter->new_plan;
        plan->address = (const void *)frame[RESULT];
        meter->new_plan = NULL;
        return meter->planner_site;
    }
    charge(meter, call, frame);
    if (call->function)
        return call->function;
    if (meter->new_plan) {
        meter->planner_site = (void *)frame[RETURN_ADDRESS];
        frame[RETURN_ADDRESS] = (uintptr_t)library_planned.entry.stub;
    }
    const struct image *image = current_task->image;
    return image->base + program_module(image->program, call->module)->offset + call->offset;
}

/* Finds unsafe sends, by running the program again on paper with no send buffered.
 *
 * Each wait for a send or a receive is a step of its rank. A step can be passed once the partner has passed
 * all the steps that came before the start of its own side of the transfer. Steps that wait for each other in
 * a cycle would be a deadlock. */
#include "ipc/check/state.h"

enum { NO_PARTNER_YET = -1, STEPS_BETWEEN_PASSES = 4096 };

struct step_record {
    struct call_record call, partner_call;
    int32_t partner;
    int64_t partner_steps;
    bool is_send;
    bool
        is_wild; /* without buffers it might have had another partner, so a cycle through it proves nothing */
};

int64_t steps_taken(const struct checked_rank *rank)
{
    return rank->first_step + (rank->steps ? rank->steps->len : 0);
}

static struct step_record *step_at(const struct checked_rank *rank, int64_t number)
{
    return &g_array_index(rank->steps, struct step_record, number - rank->first_step);
}

static struct step_record *next_step(const struct checker *checker, int32_t rank)
{
    return step_at(&checker->ranks[rank], checker->ranks[rank].passed_steps);
}

/* The ranks from `first` on wait for each other. One send is reported, and let through. */
static void break_cycle(struct checker *checker, int32_t first)
{
    struct step_record *send = NULL;
    bool is_sure = true;
    int32_t length = 0, rank = first;
    do {
        struct step_record *step = next_step(checker, rank);
        send = step->is_send && !send ? step : send;
        is_sure &= !step->is_wild;
        rank = step->partner;
        length++;
    } while (rank != first);
    if (send && is_sure && length == 1)
        report_finding(checker, "unsafe-send", &send->call, &send->partner_call,
                       "{1} works only because it was buffered: the rank sends to itself before {2}");
    else if (send && is_sure)
        report_finding(
            checker, "unsafe-send", &send->call, &next_step(checker, send->partner)->call,
            "{1} works only because it was buffered: otherwise it would wait for {2}, in a deadlock "
            "of %d ranks",
            length);
    (send ? send : next_step(checker, first))->partner_steps = 0;
}

enum mark { UNMARKED, ON_STACK, STUCK };

struct goal {
    int32_t rank;
    int64_t steps;
};

/* Takes the rank as far as it can go, and others as far as it needs them to. */
static void advance(struct checker *checker, int32_t first, struct goal *stack, uint8_t *marks)
{
    int32_t depth = 0;
    stack[depth++] = (struct goal){first, steps_taken(&checker->ranks[first])};
    marks[first] = ON_STACK;
    while (depth) {
        struct goal goal = stack[depth - 1];
        if (checker->ranks[goal.rank].passed_steps >= goal.steps) {
            marks[stack[--depth].rank] = UNMARKED;
            continue;
        }
        const struct step_record *step = next_step(checker, goal.rank);
        bool is_known = step->partner != NO_PARTNER_YET;
        if (is_known ? checker->ranks[step->partner].passed_steps >= step->partner_steps
                     : checker->steps_at_next_pass < 0) {
            checker->ranks[goal.rank].passed_steps++;
            checker->unpassed_steps--;
        } else if (!is_known || marks[step->partner] == STUCK) {
            while (depth)
                marks[stack[--depth].rank] = STUCK;
        } else if (marks[step->partner] == ON_STACK) {
            break_cycle(checker, step->partner);
            while (depth > 1)
                marks[stack[--depth].rank] = UNMARKED;
        } else {
            marks[step->partner] = ON_STACK;
            stack[depth++] = (struct goal){step->partner, step->partner_steps};
        }
    }
}

/* Steps that have been passed are dropped, so that a long run needs little memory. */
static void pass_steps(struct checker *checker)
{
    int32_t size = checker->world->size;
    g_autofree struct goal *stack = g_new(struct goal, size);
    g_autofree uint8_t *marks = g_new0(uint8_t, size);
    for (int32_t i = 0; i < size; i++) {
        if (marks[i] != STUCK)
            advance(checker, i, stack, marks);
    }
    for (struct checked_rank *rank = checker->ranks; rank < checker->ranks + size; rank++) {
        if (rank->passed_steps > rank->first_step)
            g_array_remove_range(rank->steps, 0, (unsigned)(rank->passed_steps - rank->first_step));
        rank->first_step = rank->passed_steps;
    }
    checker->steps_at_next_pass = 2 * checker->unpassed_steps + STEPS_BETWEEN_PASSES + size;
}

static struct step_record step_of(const struct checked_transfer *transfer)
{
    return (struct step_record){transfer->call,
                                transfer->partner_call,
                                transfer->is_matched ? transfer->partner : NO_PARTNER_YET,
                                transfer->partner_steps,
                                !transfer->is_receive,
                                transfer->is_wild};
}

void step_add(struct checker *checker, struct checked_transfer *transfer)
{
    struct checked_rank *rank = &checker->ranks[transfer->call.rank];
    struct step_record step = step_of(transfer);
    if (!rank->steps)
        rank->steps = g_array_new(false, false, sizeof step);
    transfer->waiting_step = transfer->is_matched ? -1 : steps_taken(rank);
    g_array_append_val(rank->steps, step);
    if (++checker->unpassed_steps > checker->steps_at_next_pass)
        pass_steps(checker);
}

void step_resolve(struct checker *checker, const struct checked_transfer *send)
{
    *step_at(&checker->ranks[send->call.rank], send->waiting_step) = step_of(send);
}

static void add_barrier_step(struct checker *checker, int32_t rank, int32_t partner)
{
    step_add(checker, &(struct checked_transfer){current_call(&checker->world->ranks[rank]),
                                                 .is_receive = true, .is_matched = true, .partner = partner,
                                                 .partner_steps = steps_taken(&checker->ranks[partner])});
}

/* Rank 0 waits for each of the others, and then they for it. */
void check_barrier(struct checker *checker)
{
    for (int32_t i = 1; i < checker->world->size; i++)
        add_barrier_step(checker, 0, i);
    for (int32_t i = 1; i < checker->world->size; i++)
        add_barrier_step(checker, i, 0);
}

/* A send that was never matched is a lost message, and here is let through. */
void steps_finish(struct checker *checker)
{
    checker->steps_at_next_pass = -1;
    pass_steps(checker);
}

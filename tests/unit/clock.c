/* The event queue against a plain model, with delays on both sides of where its wheel ends. */
#include "tests/unit/unit.h"

#include "pe/clock.h"
#include "pe/random.h"

enum { EVENTS = 60, STEPS = 200000 };

static struct event events[EVENTS], *fired;
static struct {
    time_ns when;
    int64_t order; /* 0 if not scheduled */
} model[EVENTS];

static void note(struct event *event)
{
    fired = event;
}

static int earliest(void)
{
    int best = -1;
    for (int i = 0; i < EVENTS; i++) {
        if (model[i].order && (best < 0 || model[i].when < model[best].when ||
                               (model[i].when == model[best].when && model[i].order < model[best].order)))
            best = i;
    }
    return best;
}

/* Often the very time of another event, since ties are what is easy to get wrong. */
static time_ns pick_time(struct random *random, time_ns now)
{
    static const time_ns bases[] = {0, 0, 62, 4094, 16382, 32766, 100000};
    int other = (int)random_below(random, 2 * EVENTS);
    if (other < EVENTS && model[other].order)
        return model[other].when;
    return now + bases[random_below(random, G_N_ELEMENTS(bases))] + random_below(random, 4);
}

static void events_fire_by_time_and_then_by_order_of_scheduling(G_GNUC_UNUSED void **state)
{
    struct random random = {1};
    struct clock clock;
    clock_init(&clock);
    for (int64_t step = 1; step <= STEPS; step++) {
        int i = (int)random_below(&random, EVENTS), choice = (int)random_below(&random, 8);
        if (choice < 3) {
            events[i].fire = note;
            model[i].when = pick_time(&random, clock.now);
            model[i].order = step;
            clock_schedule(&clock, &events[i], model[i].when);
        } else if (choice == 3) {
            model[i].order = 0;
            clock_cancel(&clock, &events[i]);
        } else if (choice < 6 + step / 1000 % 3 && (i = earliest()) >= 0) {
            clock_run(&clock, 1);
            assert_ptr_equal(fired, &events[i]);
            assert_int_equal(clock.now, model[i].when);
            model[i].order = 0;
        }
        assert_int_equal(clock_idle(&clock), earliest() < 0);
    }
    clock_destroy(&clock);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(events_fire_by_time_and_then_by_order_of_scheduling)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

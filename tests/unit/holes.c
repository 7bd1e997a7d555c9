/* The plan of holes against a table with a cell for each PE and each nanosecond. */
#include "tests/unit/unit.h"

#include "kernel/sched/plan.h"
#include "pe/random.h"

enum { PES = 24, JOBS = 150, LONGEST_NS = 30, CHANGES = 4000, END_NS = CHANGES + JOBS * LONGEST_NS };

struct trial {
    struct random random;
    void *plan;
    time_ns now;
    bool taken[END_NS][PES];
    struct app apps[JOBS];
    struct booking bookings[JOBS];
};

static void mark(struct trial *trial, const struct booking *booking, bool taken)
{
    for (time_ns time = MAX(trial->now, booking->start_ns); time < booking->end_ns; time++) {
        RANGES_EACH (&booking->place, pe)
            trial->taken[time][pe] = taken;
    }
}

static bool fits(const struct trial *trial, const struct app *app, time_ns start, logical_pe first)
{
    for (time_ns time = start; time < start + app->estimate_ns; time++) {
        if (memchr(&trial->taken[time][first], true, app->size))
            return false;
    }
    return true;
}

/* As start * PES + first PE, so that the least is the earliest and then the lowest. */
static int64_t first_fit(const struct trial *trial, const struct app *app)
{
    int64_t at = trial->now * PES;
    while (at % PES + app->size > PES || !fits(trial, app, at / PES, (logical_pe)(at % PES)))
        at++;
    return at;
}

static int64_t place_of(const struct booking *booking)
{
    return booking->start_ns * PES + booking->place.runs->first;
}

static void book(struct trial *trial, struct app *app, struct booking *booking)
{
    *app =
        (struct app){.size = 1 + (int32_t)random_below(&trial->random, 1 + random_below(&trial->random, PES)),
                     .estimate_ns = 1 + (time_ns)random_below(&trial->random, LONGEST_NS),
                     .wanted_base = -1,
                     .booking = booking};
    assert_true(plan_of_holes.find(trial->plan, app, TIME_NEVER, booking));
    assert_int_equal(place_of(booking), first_fit(trial, app));
    plan_of_holes.change(trial->plan, app, booking->start_ns, true);
    mark(trial, booking, true);
}

static void cancel(struct trial *trial, struct app *app)
{
    plan_of_holes.change(trial->plan, app, MAX(trial->now, app->booking->start_ns), false);
    mark(trial, app->booking, false);
    app->booking = NULL;
}

static bool improve(struct trial *trial, const struct app *app)
{
    mark(trial, app->booking, false);
    int64_t before = place_of(app->booking), best = first_fit(trial, app);
    bool moved = plan_of_holes.improve(trial->plan, app);
    assert_int_equal(moved, best / PES < before / PES);
    assert_int_equal(place_of(app->booking), moved ? best : before);
    mark(trial, app->booking, true);
    return moved;
}

TEST(every_booking_is_the_earliest_and_lowest)
{
    struct grm grm = {0};
    for (uint64_t seed = 1; seed <= 5; seed++) {
        g_autofree struct trial *trial = g_new0(struct trial, 1);
        trial->random = (struct random){seed};
        trial->plan = plan_of_holes.create(&grm, RANGES_OF(0, PES), 0);
        int moves = 0;
        for (int change = 0; change < CHANGES; change++) {
            size_t i = random_below(&trial->random, JOBS);
            if (!random_below(&trial->random, 20))
                plan_of_holes.advance(trial->plan, ++trial->now);
            if (!trial->apps[i].booking)
                book(trial, &trial->apps[i], &trial->bookings[i]);
            else if (!random_below(&trial->random, 8))
                cancel(trial, &trial->apps[i]);
            else
                moves += improve(trial, &trial->apps[i]);
        }
        assert_true(moves > 100);
        for (int i = 0; i < JOBS; i++)
            ranges_clear(&trial->bookings[i].place);
        plan_of_holes.destroy(trial->plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_booking_is_the_earliest_and_lowest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

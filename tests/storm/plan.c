#include "tests/storm/plan.h"

#include "pe/random.h"

#include <inttypes.h>

#define PICK(dice, ...)                                                                                      \
    ((const char *[]){__VA_ARGS__})[below(dice, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))]

struct dice {
    struct random random;
    struct plan *plan;
    int pool, pes, launched;
};

static int below(struct dice *dice, int bound)
{
    return (int)random_below(&dice->random, bound);
}

/* As likely in one decade as in another. */
static int spread(struct dice *dice, double least, double most)
{
    return (int)(least * pow(most / least, random_fraction(&dice->random)));
}

G_GNUC_PRINTF(2, 3) static void say(struct dice *dice, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(dice->plan->lines, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

/* Mostly an application PE, so that most faults hit a program and few halt the system. */
static int any_pe(struct dice *dice)
{
    return below(dice, below(dice, 6) ? dice->pool : dice->pes);
}

static int recent_app(struct dice *dice)
{
    int back = below(dice, 3);
    return MAX(1, dice->launched - back);
}

static void launch(struct dice *dice)
{
    const char *options = PICK(dice, "", "", "", " --restart", " --nice 10", " --time 2ms", " --time 1s");
    const char *program =
        PICK(dice, PROGRAM_FILE " messages", PROGRAM_FILE " collectives", PROGRAM_FILE " windows",
             PROGRAM_FILE " shmem", PROGRAM_FILE " files", PROGRAM_FILE " compute", "sum", "busy 5ms");
    const char *more = below(dice, 3)
                           ? ""
                           : PICK(dice, " --ppn 2", " --ppn 3 --map cyclic", " --map random",
                                  " --map box:2x2x2 --ppn 3", " --check", " --profile", " --shuffle");
    say(dice, "-mpprun -n %d%s%s %s &", spread(dice, 1, MIN(dice->pool, 24) + 1), options, more, program);
    dice->launched++;
}

static void launch_processes(struct dice *dice)
{
    say(dice, "-mpprun -n 1%s " PROGRAM_FILE " processes &", PICK(dice, "", "", " --restart", " --time 2ms"));
    dice->launched++;
}

/* Mostly with its callers, who must also cope without it. */
static void start_server(struct dice *dice)
{
    say(dice, "-servers start echo " PROGRAM_FILE " server");
    if (!below(dice, 4))
        return;
    int size = spread(dice, 1, MIN(dice->pool, 24) + 1);
    say(dice, "-mpprun -n %d%s " PROGRAM_FILE " calls &", size, PICK(dice, "", " --nice 10"));
    dice->launched++;
}

static void fault_server(struct dice *dice)
{
    say(dice, "-fault server %s",
        PICK(dice, "echo", "echo", "file", "grm", "gpm", "packet", "disk", "psched"));
}

/* A child that has called exec is on one of the first command PEs. */
static void fault_command_pe(struct dice *dice)
{
    say(dice, "-fault pe %d", dice->pool + below(dice, 4));
}

static void change_disk(struct dice *dice)
{
    int disk = below(dice, 10);
    say(dice, "-%s disk %d", PICK(dice, "fault", "fault", "repair"), disk);
}

static void tune(struct dice *dice)
{
    int app = recent_app(dice);
    if (below(dice, 2))
        say(dice, "-renice %d %d", app, below(dice, 40));
    else
        say(dice, "-%s",
            PICK(dice, "set costs.gpm_fork=1ms", "set io.seek=1ms", "step 5", "queues gpm --list"));
}

static void fault_pe(struct dice *dice)
{
    say(dice, "-fault pe %d", any_pe(dice));
}

static void fault_link(struct dice *dice)
{
    int pe = any_pe(dice);
    say(dice, "-fault link %d %s", pe, PICK(dice, "+x", "-x", "+y", "-y", "+z", "-z"));
}

static void fault_router(struct dice *dice)
{
    say(dice, "-fault router %d", any_pe(dice));
}

static void fault_memory(struct dice *dice)
{
    int length_us = spread(dice, 10, 20000);
    if (below(dice, 2))
        say(dice, "-fault memory %d %dus", any_pe(dice), length_us);
    else
        say(dice, "-fault memory %s %dus", PICK(dice, "file", "grm", "gpm", "packet", "disk"), length_us);
}

static void fault_io(struct dice *dice)
{
    say(dice, "-fault io %d", dice->pes - 1 - below(dice, 4));
}

static void kill_app(struct dice *dice)
{
    say(dice, "-kill %d", recent_app(dice));
}

static void migrate(struct dice *dice)
{
    int app = recent_app(dice);
    say(dice, "-migrate %d %d%s", app, below(dice, dice->pool), PICK(dice, "", " &"));
}

static void reboot(struct dice *dice)
{
    say(dice, "-reboot%s", PICK(dice, "", "", " &"));
}

static void repair(struct dice *dice)
{
    if (below(dice, 2))
        say(dice, "repair all");
    else
        say(dice, "-repair pe %d", any_pe(dice));
}

static void move_server(struct dice *dice)
{
    const char *server = PICK(dice, "file", "grm", "gpm", "packet", "disk", "psched", "echo");
    if (below(dice, 2))
        say(dice, "-servers move %s %d", server, dice->pes - 1 - below(dice, 4));
    else
        say(dice, "-servers split %s %d", server, 1 + below(dice, 3));
}

static void look(struct dice *dice)
{
    say(dice, "-%s", PICK(dice, "ps -a", "pools", "sar", "servers", "queues file", "route 0 3"));
}

static const struct {
    void (*act)(struct dice *dice);
    int weight;
} actions[] = {{launch, 12},          {migrate, 6},      {fault_link, 5},   {fault_pe, 3},
               {fault_memory, 3},     {kill_app, 2},     {reboot, 2},       {repair, 2},
               {fault_router, 1},     {fault_io, 1},     {move_server, 1},  {look, 1},
               {launch_processes, 4}, {start_server, 3}, {fault_server, 2}, {fault_command_pe, 1},
               {change_disk, 3},      {tune, 2}};

static void act(struct dice *dice)
{
    int total = 0;
    size_t i = 0;
    for (size_t k = 0; k < G_N_ELEMENTS(actions); k++)
        total += actions[k].weight;
    for (int draw = below(dice, total); draw >= actions[i].weight; i++)
        draw -= actions[i].weight;
    actions[i].act(dice);
}

static void choose_machine(struct dice *dice)
{
    static const struct {
        const char *name;
        int pool, pes, in_a_hundred;
    } machines[] = {{"t3e:8", 8, 28, 25},    {"t3e:16", 16, 36, 30},      {"t3e:44", 44, 64, 30},
                    {"origin", 128, 148, 5}, {"alpha21364", 128, 148, 5}, {"sn6702", 834, 880, 5}};
    size_t i = 0;
    for (int draw = below(dice, 100); draw >= machines[i].in_a_hundred; i++)
        draw -= machines[i].in_a_hundred;
    dice->plan->machine = machines[i].name;
    dice->pool = machines[i].pool;
    dice->pes = machines[i].pes;
    g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
    g_strv_builder_add_many(keys, "boot.time=2ms", "boot.server_restart=3ms", "io.disk_capacity=2M",
                            "pe.cores=3", NULL);
    g_strv_builder_add(keys,
                       PICK(dice, "network.model=message", "network.model=message", "network.model=packet"));
    g_strv_builder_add(keys, PICK(dice, "network.barrier=hardware", "network.barrier=software"));
    g_strv_builder_add(keys, PICK(dice, "sched.policy=fcfs", "sched.policy=easy", "sched.policy=conservative",
                                  "sched.policy=sjf", "sched.policy=fairshare"));
    g_strv_builder_add(keys, PICK(dice, "sched.gang=1", "sched.gang=1", "sched.gang=2", "sched.migrate=true",
                                  "sched.placement=any"));
    g_strv_builder_add(keys, PICK(dice, "pe.slice=1ms", "pe.slice=5us", "pe.slice=1us"));
    dice->plan->overrides = g_strv_builder_end(keys);
}

static void replay(struct dice *dice)
{
    GString *log = g_string_new(NULL);
    for (int job = 1, jobs = 1 + below(dice, 12); job <= jobs; job++) {
        int submit = below(dice, 3), seconds = 1 + below(dice, 4),
            size = spread(dice, 1, MIN(dice->pool, 32));
        g_string_append_printf(log, "%d %d -1 %d %d -1 -1 %d 4 -1 1 %d 1 1 1 1 -1 -1\n", job, submit, seconds,
                               size, size, job % 3);
    }
    dice->plan->log = g_string_free(log, false);
    const char *scheduling =
        PICK(dice, "", "", " --migrate", " --gang 2", " --placement any", " --policy conservative");
    say(dice, "-replay " LOG_FILE "%s%s &", scheduling,
        PICK(dice, "", "", " --checkpoint 1s --checkpoint-cost 100ms", " --mtbf 5s --repair 1s",
             " --mtbf 5s --repair 1s --recovery node"));
}

void plan_make(struct plan *plan, uint64_t seed)
{
    *plan = (struct plan){.seed = seed, .lines = g_ptr_array_new_with_free_func(g_free)};
    struct dice dice = {random_stream(seed, "storm"), plan};
    choose_machine(&dice);
    int steps = 10 + below(&dice, 30), replay_at = below(&dice, 2 * steps);
    for (int step = 0; step < steps; step++) {
        (step == replay_at ? replay : act)(&dice);
        if (below(&dice, 5))
            say(&dice, "run %dns", spread(&dice, 1e3, plan->log && !below(&dice, 4) ? 2e9 : 2e6));
    }
    /* What cannot run on the damaged machine must say why, and all of it must run on the mended one. A replay
     * that was stuck brings faults of its own until it ends, so the machine is mended twice. */
    const char *const ending[] = {"-wait",  "repair all", "reboot", "-wait", "repair all",
                                  "reboot", "wait",       "run 1s", "ps -a", "log"};
    for (size_t i = 0; i < G_N_ELEMENTS(ending); i++)
        say(&dice, "%s", ending[i]);
}

void plan_clear(struct plan *plan)
{
    g_ptr_array_unref(plan->lines);
    g_strfreev(plan->overrides);
    g_free(plan->log);
}

char *plan_script(const struct plan *plan)
{
    GString *text = g_string_new("t3ecc -O2 -g -o storm tests/programs/storm.c\n");
    if (plan->log)
        g_string_append_printf(text, "cat >" LOG_FILE " <<END\n%sEND\n", plan->log);
    g_string_append_printf(text, "t3e --seed %" PRIu64 " -m %s", plan->seed, plan->machine);
    for (char **key = plan->overrides; *key; key++)
        g_string_append_printf(text, " --set %s", *key);
    g_string_append(text, " <<END\n");
    for (unsigned i = 0; i < plan->lines->len; i++)
        g_string_append_printf(text, "%s\n", (char *)plan->lines->pdata[i]);
    return g_string_free(g_string_append(text, "END\n"), false);
}

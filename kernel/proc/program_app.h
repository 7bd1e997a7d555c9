/* An application that runs a program built by t3ecc. rank_map.h says where its ranks are. */
#pragma once

#include "ipc/world.h"
#include "kernel/proc/app.h"

/* The shell's side of a program's standard streams. */
struct terminal {
    /* `stream` is 1 or 2. */
    void (*write)(struct terminal *terminal, int stream, const char *text, size_t bytes);
    /* At most a line of standard input; 0 at its end. NULL where the program may not have it. */
    size_t (*read)(struct terminal *terminal, char *text, size_t bytes);
    void (*close)(struct terminal *terminal);
    bool exclusive; /* no other text will follow the program's */
    bool prompts;   /* someone types the input, and must first see an unfinished line */
};

struct program_app {
    struct app app;
    struct program *program; /* NULL once the application has ended for good */
    char **arguments, **environment;
    GArray *later_parts; /* see parts.h; may be NULL */
    struct terminal *terminal;
    bool strace, profiled, checked, shuffled, survives;
    time_ns local_call_ns;
    struct profile *profile; /* of its latest run, if it is profiled or traced */
    struct checker *checker; /* of its latest run, if it is checked */
    GArray *losses;          /* of its latest run, if it survives them; see losses.h */
    struct world world;      /* while it runs */

    /* Each is NULL until the program has to do with other processes. */
    struct family *family;
    struct proc *proc;
    struct memory_copy *memory_copy;
    bool is_context;   /* see context.h */
    GArray *own_trail; /* under --strace: the waypoints of its launch, and later of its exit */
};

/* Takes the program, the terminal and the request's map. Submit it next. */
struct program_app *program_app_new(const struct app *request, struct program *program,
                                    char *const *arguments, struct terminal *terminal);

static inline struct program_app *program_app_of(const struct rank *rank)
{
    return OWNER(rank->world, struct program_app, world);
}

/* The PE that a rank is on now. */
static inline struct node *rank_node(const struct rank *rank)
{
    return &program_app_of(rank)->app.machine->nodes[rank->task.pe->number];
}

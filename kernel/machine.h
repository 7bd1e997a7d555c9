/* A whole machine: hardware, the map of logical numbers, and the parts of the operating system. */
#pragma once

#include "ipc/rpc.h"
#include "kernel/ranges.h"

enum role { ROLE_APP, ROLE_CMD, ROLE_OS };
extern const char *const role_names[];

/* What the kernel knows of a physical PE. */
struct node {
    struct pe *pe;
    struct port port;
    struct server manager; /* its process manager */
    logical_pe logical;
    int32_t in_order; /* from it on, this many logical PEs are consecutive physical ones too */
    enum role role;
    bool spare;            /* a hot spare that is not yet used */
    bool broken;           /* until it is repaired */
    bool down;             /* until the first reboot at which it is not broken */
    struct node *stand_in; /* where its servers run: itself, unless it was dead at boot */
    int32_t processes;     /* on a command PE */
};

/* The first map, in which logical and physical numbers agree. */
struct layout {
    int32_t apps, commands, os;
    logical_pe first_spare;
    int32_t spares;
};

enum machine_state { MACHINE_UP, MACHINE_HALTED, MACHINE_BOOTING };

enum notice_kind {
    NOTICE_STOPPING, /* a halt or a reboot: every port is closed */
    NOTICE_MAPPED,   /* the map is new, and the boot is under way */
    NOTICE_BOOTED,
    NOTICE_SHUTDOWN, /* after NOTICE_STOPPING, for good: schedule nothing more, so that the clock falls idle
                      */
    NOTICE_PE_DOWN,
    NOTICE_REPAIR_ALL, /* a part that keeps faults of its own mends them */
    NOTICE_APP_QUEUED, /* the GRM has had its first look at it, and it must wait */
    NOTICE_APP_STARTED,
    NOTICE_APP_ENDED,       /* its PEs are still in `place`; its state is APP_QUEUED if it will run again */
    NOTICE_APP_MOVED,       /* `place` is its new one */
    NOTICE_APP_SETTLED,     /* its memory is copied, and it goes on */
    NOTICE_SERVERS_CHANGED, /* one has moved, or was split */
    NOTICE_LOGGED,
    NOTICE_SETTINGS_CHANGED, /* a part that keeps costs reads them again */
};

struct notice {
    enum notice_kind kind;
    struct node *node;
    struct app *app;
    const struct ranges *from; /* where an application that has moved was */
};

struct listener {
    void (*hear)(struct listener *listener, const struct notice *notice);
};

struct log_entry {
    time_ns when;
    const char *kind; /* "boot", "fault", "launch", ... */
    char *text;
};

/* What the shell gives a machine. */
struct machine_setup {
    struct clock *clock;
    struct params *params;
    const char *name;
    uint64_t seed;
    int32_t most_loops;
};

struct machine {
    struct clock *clock;
    struct params *params;
    char *name;
    uint64_t seed;
    struct pe_array hardware;
    struct network *network;
    struct transport *transport;

    int32_t count;
    struct node *nodes; /* by physical number */
    struct node **map;  /* by logical number */
    struct layout layout;
    int32_t pool_size; /* the application PEs are logical 0 to pool_size - 1 */
    enum machine_state state;
    struct node *halted_by;
    struct event boot;

    GQueue processes; /* of struct process_entry, oldest first */
    int64_t pids_given;

    GPtrArray *servers; /* of struct service */
    GPtrArray *parts, *listeners;
    GArray *hearers; /* the parts that hear, kept flat since a replay has several notices a job */
    GArray *log;
    struct grm *grm;
};

/* The OS PEs of the first map are the physical ones from this up. */
static inline node_id machine_first_os(const struct machine *machine)
{
    return machine->count - machine->layout.os;
}

/* A piece of the operating system. Parts are created by ascending `order`, then name, before the first boot,
 * and destroyed in reverse. Its state is `size` zeroed bytes; only `name` is required. */
struct part {
    const char *name;
    int order;
    size_t size;
    bool (*create)(struct machine *machine, void *state, GError **error); /* leaves nothing if it fails */
    void (*hear)(struct machine *machine, void *state, const struct notice *notice);
    void (*destroy)(struct machine *machine, void *state);
};

#define MACHINE_PART(id, ...)                                                                                \
    static const struct part id = {__VA_ARGS__};                                                             \
    TABLE_ROW(parts, struct part, id)

/* Takes the parameters, even on failure. The machine is up when this returns. */
struct machine *machine_new(struct machine_setup setup, GError **error);

/* Runs the clock until what was under way has failed, so cancel other events first. */
void machine_free(struct machine *machine);

/* A part's state. A search by name: keep the answer. */
void *machine_part(const struct machine *machine, const char *name);

/* Parts hear first, then listeners in order. A listener may leave while it hears. */
void machine_listen(struct machine *machine, struct listener *listener);
void machine_unlisten(struct machine *machine, struct listener *listener);
void machine_notify(struct machine *machine, struct notice notice);

G_GNUC_PRINTF(3, 4) void machine_log(struct machine *machine, const char *kind, const char *format, ...);

/* "PE 309 (5,6,1)". */
struct pe_name {
    char text[64];
};
struct pe_name node_name(const struct machine *machine, const struct node *node);

/* Where the console and its commands run: the first command PE that is up, or else any that is. */
struct node *machine_console(const struct machine *machine);

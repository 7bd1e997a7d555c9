/* The process table. It lists all that runs on the machine's PEs, and ends what a dead PE or a stop takes
 * with it. What a process does is its body's affair: a program, a job from a log, or a workload's synthetic
 * process. */
#pragma once

#include "kernel/machine.h"

/* The parent of what the console starts. */
enum { INIT_PID = 1 };

struct process_entry;

struct process_body {
    /* That PE has died, or all have stopped if it is NULL. It must leave the table. */
    void (*lose)(struct process_entry *entry, const struct node *node);
    /* A word, such as "running", for its process of that index. */
    const char *(*state)(const struct process_entry *entry, int32_t index);
    /* Asked before `lose`, perhaps several times: whether it goes on without that PE. May be NULL. */
    bool (*outlives)(struct process_entry *entry, const struct node *node);
    /* The logical_pe of each of its processes. Only one without a command PE needs it. */
    GArray *(*list_pes)(const struct process_entry *entry);
};

/* One process on a command PE, or an application's, one for each rank, with consecutive ids. */
struct process_entry {
    const struct process_body *body;
    const char *name;
    struct node *command_pe;  /* or NULL */
    const struct ranges *pes; /* without a command PE */
    int32_t first_pid;        /* 0 to be given one */
    int32_t parent_pid;       /* 0 for init */
    GList link;
};

/* Set all but the link first. */
void process_enter(struct machine *machine, struct process_entry *entry);
void process_leave(struct machine *machine, struct process_entry *entry);

/* For one that is in the table, on a command PE. */
void process_move(struct process_entry *entry, struct node *to);

enum { PIDS_AN_APPLICATION = 100000 };

/* The ids of an application's processes, which are the same in every run. */
int32_t process_first_pid(int32_t apid);

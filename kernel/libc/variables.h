/* The C library's variables, and a process's arguments and environment. They lie in the rank's own memory,
 * just above its stack. Those that t3ecc links into every program are in struct program_abi instead. */
#pragma once

#include "kernel/libc/process.h"

#include <netinet/in.h>
#include <stdalign.h>

enum { FILE_ROOM_BYTES = 384, INPUT_BUFFER_BYTES = 4096 };

struct libc_variables {
    int error_number, host_error_number, gamma_sign;
    int daylight, argp_exit_status;
    long timezone;
    char *zone_names[2], zone_name[4];
    bool is_single_threaded;
    unsigned error_count, error_once_a_line;
    const char *argp_version, *argp_bug_address;
    void *argp_version_hook, *error_name_hook, *obstack_failure_hook;
    struct in6_addr any_address, loopback_address;
    alignas(16) char standard_files[STANDARD_STREAMS][FILE_ROOM_BYTES];
    char *lists[]; /* the arguments and their text, then the environment and its */
};

static inline struct libc_variables *variables_of(const struct rank *rank)
{
    return (void *)rank->image.variables;
}

/* The environment that ranks start with: the emulator's, in the machine's time zone. For g_strfreev. */
char **environment_for_ranks(void);

/* What they take, with the buffer of standard input. It seldom changes with the environment, so that
 * addresses repeat. */
size_t variables_size(char *const *arguments, char *const *environment);

/* Returns the rank's copy of the arguments. *input_buffer is of INPUT_BUFFER_BYTES. */
char **variables_init(struct rank *rank, char *const *arguments, char *const *environment,
                      char **input_buffer);

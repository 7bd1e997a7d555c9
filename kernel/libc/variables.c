#include "kernel/libc/variables.h"

#include "kernel/libc/openmp.h"
#include "pe/loader/symbols.h"
#include "pe/pages.h"

#include <string.h>
#include <time.h>

#define IN_ABI(field, names)                                                                                 \
    SYMBOL_VARIABLE(field##_variable, names, true, offsetof(struct program_abi, field))
#define IN_IMAGE(field, names)                                                                               \
    SYMBOL_VARIABLE(field##_variable, names, false, offsetof(struct libc_variables, field))

IN_ABI(input, "stdin");
IN_ABI(output, "stdout");
IN_ABI(errors, "stderr");
IN_ABI(environment, "environ _environ __environ");
IN_ABI(optarg, "optarg");
IN_ABI(optind, "optind");
IN_ABI(opterr, "opterr");
IN_ABI(optopt, "optopt");
IN_ABI(invocation_name, "program_invocation_name __progname_full");
IN_ABI(invocation_short_name, "program_invocation_short_name __progname");
IN_IMAGE(gamma_sign, "signgam __signgam");
IN_IMAGE(daylight, "daylight __daylight");
IN_IMAGE(timezone, "timezone __timezone");
IN_IMAGE(zone_names, "tzname __tzname");
IN_IMAGE(is_single_threaded, "__libc_single_threaded");
IN_IMAGE(error_count, "error_message_count");
IN_IMAGE(error_once_a_line, "error_one_per_line");
IN_IMAGE(error_name_hook, "error_print_progname");
IN_IMAGE(argp_exit_status, "argp_err_exit_status");
IN_IMAGE(argp_version, "argp_program_version");
IN_IMAGE(argp_bug_address, "argp_program_bug_address");
IN_IMAGE(argp_version_hook, "argp_program_version_hook");
IN_IMAGE(obstack_failure_hook, "obstack_alloc_failed_handler");
IN_IMAGE(any_address, "in6addr_any");
IN_IMAGE(loopback_address, "in6addr_loopback");

/* The host's functions of dates follow the emulator's own zone, so that becomes UTC too. */
char **environment_for_ranks(void)
{
    setenv("TZ", "UTC0", true);
    tzset();
    return g_environ_setenv(g_environ_unsetenv(g_get_environ(), "TZ"), "TZ", "UTC0", true);
}

size_t variables_size(char *const *arguments, char *const *environment)
{
    enum { SPARE_BYTES = 4096, STEP_BYTES = 128 << 10 }; /* the spare is for strcat(getenv(...), ...) */
    size_t bytes = sizeof(struct libc_variables) + SPARE_BYTES + INPUT_BUFFER_BYTES;
    for (char *const *word = arguments; *word; word++)
        bytes += sizeof *word + strlen(*word) + 1;
    for (char *const *word = environment; *word; word++)
        bytes += sizeof *word + strlen(*word) + 1;
    return round_up(bytes, STEP_BYTES);
}

/* Copies a list and then its text to `list`, and returns where the next may go. */
static char **copy_list(char **list, char *const *words)
{
    char *text = (char *)(list + g_strv_length((char **)words) + 1);
    for (; *words; words++)
        text = stpcpy(*list++ = text, *words) + 1;
    return (char **)round_up((uintptr_t)text, sizeof *list);
}

char **variables_init(struct rank *rank, char *const *arguments, char *const *environment,
                      char **input_buffer)
{
    g_auto(GStrv) with_openmp = openmp_environment(rank, environment);
    environment = with_openmp ? with_openmp : environment;
    enum { USAGE_STATUS = 64 };
    struct libc_variables *own = variables_of(rank);
    const struct program_abi *abi = &rank->image.abi;
    own->zone_names[0] = own->zone_names[1] = strcpy(own->zone_name, "UTC");
    own->is_single_threaded = true;
    own->argp_exit_status = USAGE_STATUS;
    own->loopback_address = in6addr_loopback;
    *abi->environment = copy_list(own->lists, arguments);
    copy_list(*abi->environment, environment);
    *abi->invocation_name = own->lists[0];
    *abi->invocation_short_name = basename(own->lists[0]);
    *input_buffer = rank->image.variables + rank->image.variable_bytes - INPUT_BUFFER_BYTES;
    return own->lists;
}

LIBC(int *, errno_location, (void))
{
    return current_task->gate.error_number;
}

LIBC(int *, h_errno_location, (void))
{
    return &variables_of(current_rank())->host_error_number;
}

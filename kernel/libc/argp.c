/* argp. The host's does the parsing, and while it does it has the rank's variables, its output is collected
 * for the rank's streams, and its exit is the rank's. It reaches the program's parsers through upcalls. */
#include "kernel/libc/variables.h"

#include <argp.h>
#include <string.h>

enum { MOST_PARSERS = 8, MOST_CHILDREN = 2 * MOST_PARSERS };

/* A copy of the program's tree of parsers, in which each is one of `relays`. */
struct argp_tree {
    struct argp nodes[MOST_PARSERS];
    argp_parser_t parsers[MOST_PARSERS];
    struct argp_child children[MOST_CHILDREN];
    int node_count, child_count;
};

/* While the host's argp runs, which never yields: its streams, and the emulator's own. */
static struct {
    FILE *file, *emulators;
    char *text;
    size_t bytes;
} streams[2];

static void *variable(const char *name)
{
    const struct image *image = &current_rank()->image;
    return image_symbol(image, image->started, name);
}

static void leave_host(void)
{
    char *texts[2];
    stdout = streams[0].emulators;
    stderr = streams[1].emulators;
    for (int i = 0; i < 2; i++) {
        fclose(g_steal_pointer(&streams[i].file));
        texts[i] = t3e_libc_strdup(streams[i].text);
        free(streams[i].text);
    }
    const struct program_abi *abi = &current_rank()->image.abi;
    for (int i = 0; i < 2; i++) {
        fputs(texts[i] ? texts[i] : "", i ? *abi->errors : *abi->output);
        t3e_libc_free(texts[i]);
    }
}

static bool catches_exit;

static void catch_exit(int status, G_GNUC_UNUSED void *unused)
{
    catches_exit = false;
    if (!streams[0].file)
        return;
    leave_host();
    t3e_libc_exit(status);
}

static void show_version(FILE *stream, struct argp_state *state);

static void enter_host(struct argp_state *state)
{
    argp_program_version = *(const char **)variable("argp_program_version");
    argp_program_bug_address = *(const char **)variable("argp_program_bug_address");
    argp_err_exit_status = *(int *)variable("argp_err_exit_status");
    argp_program_version_hook = *(void **)variable("argp_program_version_hook") ? show_version : NULL;
    if (!catches_exit)
        catches_exit = on_exit(catch_exit, NULL) == 0;
    for (int i = 0; i < 2; i++) {
        streams[i].emulators = i ? stderr : stdout;
        streams[i].file = open_memstream(&streams[i].text, &streams[i].bytes);
    }
    stdout = streams[0].file;
    stderr = streams[1].file;
    if (state) {
        state->out_stream = stdout;
        state->err_stream = stderr;
    }
}

static void return_to_program(struct argp_state *state)
{
    leave_host();
    if (state) {
        state->out_stream = *current_rank()->image.abi.output;
        state->err_stream = *current_rank()->image.abi.errors;
    }
}

static void show_version(G_GNUC_UNUSED FILE *stream, struct argp_state *state)
{
    return_to_program(state);
    UPCALL(*(void **)variable("argp_program_version_hook"), WORD(state->out_stream), WORD(state));
    enter_host(state);
}

static error_t relay(int index, int key, char *value, struct argp_state *state)
{
    return_to_program(state);
    error_t result =
        (error_t)UPCALL(current_process()->argp->parsers[index], WORD(key), WORD(value), WORD(state));
    enter_host(state);
    return result;
}

#define RELAY(index)                                                                                         \
    static error_t relay_##index(int key, char *value, struct argp_state *state)                             \
    {                                                                                                        \
        return relay(index, key, value, state);                                                              \
    }
/* clang-format off */
RELAY(0) RELAY(1) RELAY(2) RELAY(3) RELAY(4) RELAY(5) RELAY(6) RELAY(7)
static const argp_parser_t relays[MOST_PARSERS] = {relay_0, relay_1, relay_2, relay_3, relay_4, relay_5, relay_6, relay_7};
/* clang-format on */

/* Filters of the help's text are left out. */
static const struct argp *copy_tree(struct argp_tree *tree, const struct argp *node)
{
    int index = tree->node_count++, count = 0;
    while (node->children && node->children[count].argp)
        count++;
    if (index == MOST_PARSERS || tree->child_count + count >= MOST_CHILDREN)
        crash_now(SIGSYS, "argp is refused more than 8 parsers");
    struct argp_child *children = &tree->children[tree->child_count];
    tree->child_count += count + 1;
    tree->parsers[index] = node->parser;
    tree->nodes[index] = (struct argp){node->options, node->parser ? relays[index] : NULL, node->args_doc,
                                       node->doc, count ? children : NULL};
    for (int i = 0; i < count; i++) {
        children[i] = node->children[i];
        children[i].argp = copy_tree(tree, node->children[i].argp);
    }
    return &tree->nodes[index];
}

LIBC(error_t, argp_parse,
     (const struct argp *root, int count, char **words, unsigned flags, int *end, void *input))
{
    struct process *process = current_process();
    struct argp_tree tree = {0}, *outer = process->argp;
    const struct argp *copy = root ? copy_tree(&tree, root) : NULL;
    process->argp = &tree;
    enter_host(NULL);
    error_t result = argp_parse(copy, count, words, flags, end, input);
    leave_host();
    process->argp = outer;
    return result;
}

static FILE *host_stream(const FILE *stream)
{
    return stream == *current_rank()->image.abi.errors ? stderr : stdout;
}

LIBC(void, argp_help, (const struct argp *root, FILE *stream, unsigned flags, char *name))
{
    struct argp_tree tree = {0};
    const struct argp *copy = copy_tree(&tree, root);
    enter_host(NULL);
    argp_help(copy, host_stream(stream), flags, name);
    leave_host();
}

LIBC(void, argp_state_help, (struct argp_state * state, FILE *stream, unsigned flags))
{
    enter_host(state);
    argp_state_help(state, host_stream(stream), flags);
    return_to_program(state);
}

LIBC(void, argp_usage, (struct argp_state * state))
{
    t3e_libc_argp_state_help(state, *current_rank()->image.abi.errors, ARGP_HELP_STD_USAGE);
}

enum { MESSAGE_BYTES = 1024 };

LIBC(void, argp_error, (struct argp_state * state, const char *format, ...))
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    enter_host(state);
    argp_error(state, "%s", text);
    return_to_program(state);
}

LIBC(void, argp_failure, (struct argp_state * state, int status, int cause, const char *format, ...))
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format ? format : "", arguments);
    va_end(arguments);
    enter_host(state);
    argp_failure(state, status, cause, format ? "%s" : NULL, text);
    return_to_program(state);
}

/* Console commands. A command builds one JSON result, from which its text is drawn; help and completion come
 * from its row. */
#pragma once

#include "shell/session.h"

#include <jansson.h>

struct option_row {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* its name in help, which also guides completion; NULL for a flag */
    const char *help;
};

#define OPTIONS(...) ((const struct option_row[]){__VA_ARGS__, {0}})

struct command {
    const char *name; /* one word or two */
    /* Such as "APID [BASE]". Brackets and "..." give the number allowed, and the names guide completion. */
    const char *operands;
    const char *group, *summary, *details;
    const struct option_row *options;
    bool options_first;    /* words after the first operand are not its options */
    bool needs_no_machine; /* or boots one itself */

    /* Checks everything, then acts. To wait for the clock, it sets call->pending. */
    bool (*run)(struct call *call, GError **error);
    bool (*ready)(const struct call *call);
    /* Once ready, or with call->cut_short if it never will be. */
    bool (*finish)(struct call *call, GError **error);
    double (*progress)(const struct call *call); /* from 0 to 1 */
    void (*release)(struct call *call);          /* frees call->state, if that is set */
    bool only_waits;      /* so Ctrl-C ends it, rather than putting it in the background */
    bool answers_at_once; /* even with '&', the console waits until it is ready */

    /* Prints the result of a call that succeeded. */
    void (*show)(const struct call *call, const json_t *result);
};

#define COMMAND(id, ...)                                                                                     \
    static const struct command id = {__VA_ARGS__};                                                          \
    TABLE_ROW(commands, struct command, id)

struct call {
    struct session *session;
    const struct command *command; /* NULL if the words name none; `error` then says so */
    char *word, *origin;           /* its first word; "FILE:LINE" or NULL */
    char **words, **operands;
    int operand_count;
    char ***values; /* by option */
    bool background, may_fail;

    json_t *result;
    GError *error;
    int status; /* to fail with, where that is not the error's code */
    bool pending, detached, cut_short;
    struct app *app;    /* one whose end this call reports */
    struct event timer; /* for the command's own use; cancelled when the call is freed */
    GList deferred;     /* its link among the session's, which has data until its time comes */
    void *state;
};

/* Sorted by name and ended by NULL. Free only the array. */
const struct command **commands_sorted(void);

/* The command that the first one or two words name, or NULL. */
const struct command *command_find(char *const *words);

/* Never NULL: wrong usage is in its `error`. */
struct call *call_new(struct session *session, char *const *words, bool background, const char *origin);
void call_free(struct call *call);

/* The last value given, or NULL. */
const char *option_text(const struct call *call, const char *name);
bool option_given(const struct call *call, const char *name);

/* Every value given, ended by NULL; or NULL. */
char **option_values(const struct call *call, const char *name);

/* These leave *value as it is where the option is absent. */
bool option_integer(const struct call *call, const char *name, int64_t least, int64_t most, int64_t *value,
                    GError **error);
bool option_number(const struct call *call, const char *name, double least, double most, double *value,
                   GError **error);
bool option_duration(const struct call *call, const char *name, time_ns *value, GError **error);
bool option_size(const struct call *call, const char *name, int64_t *value, GError **error);

/* Likewise. `choices` is as "a|b|c", and the value is an index among them. */
bool option_choice(const struct call *call, const char *name, const char *choices, int *value,
                   GError **error);

/* A machine's parameters. Each is declared with PARAM beside the code that it governs, and is the key
 * SECTION.KEY of machine files and --set. Values are checked when set, so reading one cannot fail. Reading is
 * slow: do it once, at boot or launch. */
#pragma once

#include "pe/clock.h"

enum param_type { PARAM_INTEGER, PARAM_NUMBER, PARAM_DURATION, PARAM_SIZE, PARAM_CHOICE, PARAM_TEXT };

struct param {
    const char *name; /* "section.key", or "section.*" where users choose the keys */
    enum param_type type;
    const char *initial; /* the default, as a user would write it; "auto" also allows that word */
    const char *help;
    int64_t least, most; /* bounds of the numeric types; `most` of 0 means a generous default */
    const char *choices; /* "a|b|c" */
};

#define PARAM(id, ...)                                                                                       \
    static const struct param id = {__VA_ARGS__};                                                            \
    TABLE_ROW(params, struct param, id)

enum { PARAM_AUTO = -1 };

struct params;

struct params *params_new(void);
void params_free(struct params *params);

/* `origin` is "FILE:LINE" or "--set", and opens any later error about this value. Names ignore case. */
bool params_set(struct params *params, const char *name, const char *value, const char *origin,
                GError **error);

/* By name; an undeclared name is a bug. A choice is returned as its declaration spells it. */
const char *params_text(const struct params *params, const char *name);
int64_t params_integer(const struct params *params, const char *name); /* integers, durations and sizes */
double params_number(const struct params *params, const char *name);
bool params_is(const struct params *params, const char *name, const char *text);

/* Puts "ORIGIN: NAME: " before *error, for a value that is wrong beside others. Returns false. */
bool params_blame(const struct params *params, const char *name, GError **error);

/* The names in force that start with `prefix`, sorted and ended by NULL. Free only the array. */
const char **params_names(const struct params *params, const char *prefix);

/* The declaration that governs a name, or NULL. */
const struct param *param_find(const char *name);

/* The place of a word among "a|b|c", in any letter case, or -1. */
int choice_index(const char *choices, const char *word);

/* Free the result. */
char *choice_name(const char *choices, int index);

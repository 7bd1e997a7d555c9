/* What reaches the user: results, notes, colour, and help in reading results. */
#pragma once

#include "shell/command.h"

#include <stdio.h>

enum { SCREEN_COLUMNS = 80 };

/* As one line of JSON, or as the command's text or its error. */
void output_result(const struct call *call);

/* A line on standard error. */
G_GNUC_PRINTF(1, 2) void output_note(const char *format, ...);

/* While the past is run again, results, notes and programs' output are not shown. */
extern bool output_is_muted;

/* A script's line, as if it were typed. */
void output_echo(const char *line);

/* Breaks at spaces to fit the screen. The cursor is at column `at`; later lines are indented by `indent`. */
void output_wrapped(FILE *stream, const char *text, int at, int indent);

/* Prints exactly that many characters: spaces fill up, and a + ends text that is cut. */
void output_column(const char *text, int width);

/* Whether standard output is a terminal that wants colour. */
bool output_has_colour(void);

/* The escape sequence, or "" without colour. */
#define STYLE(code) (output_has_colour() ? "\033[" code "m" : "")

/* Any bytes as a JSON string. NULL gives null. */
json_t *json_text(const char *text);

static inline void set_integer(json_t *object, const char *key, int64_t value)
{
    json_object_set_new(object, key, json_integer(value));
}

static inline long long get_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static inline double get_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* "" where it is absent or null. */
static inline const char *get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* A `show` for commands whose whole text is the sentence in the key "message". */
void show_message(const struct call *call, const json_t *result);
G_GNUC_PRINTF(2, 3) void set_message(struct call *call, const char *format, ...);

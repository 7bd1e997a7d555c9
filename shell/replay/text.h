/* A log's text, in memory, and its lines. */
#pragma once

#include "pe/base.h"

enum { MOST_LOG_BYTES = 1 << 30, MOST_LINE_BYTES = 1 << 20 };

struct text_limit {
    size_t bytes;
    const char *cure; /* for a longer file */
};
#define LOG_LIMIT ((struct text_limit){MOST_LOG_BYTES, "replay a part of it"})

struct text {
    const char *path; /* for messages */
    char *bytes;      /* ended by its only NUL */
    size_t length;
    struct text_limit limit;
};

/* Plain or gzipped, and without its byte-order mark; "-" is standard input. */
bool text_read(struct text *text, const char *path, struct text_limit limit, GError **error);
void text_clear(struct text *text);
#define AUTO_TEXT __attribute__((cleanup(text_clear))) struct text

/* Set `rest` to a text's bytes, and call line_next for each line. A copy keeps its place. */
struct line {
    const char *rest;
    const char *start, *end; /* without the LF, CR or CRLF */
    int32_t number;
};

bool line_next(struct line *line);

/* A short piece of a user's text that is safe on a terminal. */
char *text_excerpt(const char *start, const char *end);

/* Numbers, durations and sizes as users type and read them. A parser's error quotes the text. */
#pragma once

#include "pe/clock.h"

/* Decimal or 0x hexadecimal, from `least` to `most`. */
bool parse_integer(const char *text, int64_t least, int64_t most, int64_t *value, GError **error);

/* A finite decimal number from `least` to `most`. */
bool parse_number(const char *text, double least, double most, double *value, GError **error);

/* 40ns, 250us, 3ms, 1.5s, 10m, 2h or 7d, up to TIME_LIMIT. Only 0 may go without a unit. */
bool parse_duration(const char *text, time_ns *value, GError **error);

/* Bytes, or K, M, G or T in powers of 1,024. */
bool parse_size(const char *text, int64_t *bytes, GError **error);

/* FIRST-LAST, or one number, within 0..most. */
bool parse_range(const char *text, int64_t most, int64_t *first, int64_t *last, GError **error);

/* Returned by value, so that `duration_text(t).text` can stand among printf's arguments. */
struct short_text {
    char text[32];
};

/* Three or four digits in the unit that suits, such as 4.93us or 2.5h. */
struct short_text duration_text(time_ns duration);
struct short_text size_text(int64_t bytes);

/* With thousands separators. */
struct short_text count_text(int64_t count);

/* "; did you mean 'NAME'?" for the one of `names` (ended by NULL) that `typed` most resembles, or "". */
char *did_you_mean(const char *typed, const char *const *names);

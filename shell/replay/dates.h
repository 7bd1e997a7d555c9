/* Dates as logs and spreadsheets write them. A date is read as it stands, in no time zone. */
#pragma once

#include "pe/clock.h"

enum date_order { ORDER_UNKNOWN, ORDER_DAY_FIRST, ORDER_MONTH_FIRST };

struct date {
    int64_t seconds;       /* since 1970 */
    enum date_order shows; /* the order, where only one reading is a date */
    bool ambiguous;        /* both are, and `order` did not decide */
    bool lacks_seconds;
};

/* 2024-01-31, 2024/01/31, 31.01.2024, 31 Jan 2024, 1/31/2024 or 31/1/24, then perhaps a time of day. */
bool date_parse(const char *text, enum date_order order, struct date *date);

/* As 2024-01-31T12:00:00. */
char *date_text(int64_t seconds);

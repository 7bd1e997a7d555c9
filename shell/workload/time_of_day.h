/* Times as an operator writes them. */
#pragma once

#include "pe/units.h"
#include "shell/command.h"

/* 09:00, 9:00:30, 5:30pm, or a duration since midnight. Hours may run past 24. */
bool parse_time_of_day(const char *text, time_ns *time, GError **error);

/* HH:MM, rounded down. */
struct short_text time_of_day_text(time_ns time);

/* Reads --from and --until as such times, leaving the value of one that is absent. */
bool option_window(const struct call *call, time_ns *from, time_ns *until, GError **error);

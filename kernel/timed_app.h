/* An application that only holds its PEs for a known time, as a job in a log does. */
#pragma once

#include "kernel/app.h"

struct timed_app {
    struct app app;
    time_ns run_ns;
    struct event timer;
};

/* Fill in the rest of the request, and submit it. */
struct timed_app *timed_app_new(int32_t size, time_ns run_ns);

/* A program of the host's that answers each line on its standard input with one on its standard output. Its
 * standard error is ours. */
#pragma once

#include "pe/clock.h"

struct coprocess {
    GPid pid; /* 0 if there is none */
    int socket;
    time_ns patience_ns; /* for one answer, by the host's clock */
    GString *received;
};

bool coprocess_start(struct coprocess *process, const char *path, time_ns patience_ns, GError **error);

/* Both lines are without their ends, and the answer lasts until the next question. NULL if the program has
 * ended or is silent for too long. */
const char *coprocess_ask(struct coprocess *process, const char *question, GError **error);

/* Closes its input, and kills it unless it soon exits. Does nothing to one that is zeroed. */
void coprocess_stop(struct coprocess *process);

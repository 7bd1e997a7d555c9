/* mpprun's options for faults, which are replay's, and what its result says of them. */
#pragma once

#include "kernel/proc/program_app.h"
#include "shell/command.h"

/* Reads and checks the options. If they ask for faults, call->state is set. */
bool program_faults_read(struct call *call, GError **error);

/* Once the application is submitted; and to stop them and add to the result. Neither needs a call->state. */
void program_faults_start(struct call *call);
void program_faults_finish(struct call *call, const struct program_app *own);

void program_faults_release(struct call *call);
void program_faults_show(const json_t *result);

/* PEs, applications and times, as users name them and as results show them. */
#pragma once

#include "kernel/proc/app.h"

#include <jansson.h>

/* A logical number, X,Y,Z, or a server's name. NULL on failure. */
struct node *parse_pe(const struct machine *machine, const char *text, GError **error);

/* NULL on failure. */
struct app *parse_apid(const struct machine *machine, const char *text, GError **error);

/* Fails if virtual time never gets there. */
bool check_time(time_ns when, GError **error);

/* Add an application's keys, or a PE's x, y and z, to the object, and return it. */
json_t *add_app(json_t *object, const struct app *app);
json_t *add_position(json_t *object, const struct machine *machine, const struct node *node);

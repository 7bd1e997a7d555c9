/* The parts of the netsim command. */
#pragma once

#include "shell/output.h"
#include "torus/traffic/experiment.h"

enum { MOST_PACKET_FLITS = 4096, MOST_LOADS = 200 };

struct study {
    struct experiment experiment;
    struct call *call;
    const struct machine *machine; /* NULL where the user named a topology */
    struct topology *own_topology;
    bool *absent;  /* by node: cut off by faults */
    GArray *loads; /* of double; empty to search for saturation */
    const char *routing_name, *traffic_name;
};

/* Checks the call's options and fills in a zeroed study. Clear it, also after a failure. */
bool study_prepare(struct study *study, struct call *call, GError **error);
void study_clear(struct study *study);

/* Appends a point to `results` for each load in turn, up to one that fails or is interrupted. */
bool study_measure(const struct study *study, const double *loads, int count, json_t *results,
                   GError **error);

json_t *point_json(const struct study *study, const struct measurement *measurement);

void netsim_show(const struct call *call, const json_t *result);

/* Latency against load, for the stable points. Prints nothing if they are fewer than three. */
void curve_show(const json_t *points);

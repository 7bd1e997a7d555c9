/* The most that can flow through a directed graph whose arcs each carry one unit. */
#pragma once

#include "pe/base.h"

struct flow *flow_new(int32_t vertices, int32_t most_arcs);
void flow_free(struct flow *flow);
void flow_add_arc(struct flow *flow, int32_t from, int32_t to);
int64_t flow_maximize(struct flow *flow, int32_t source, int32_t sink);

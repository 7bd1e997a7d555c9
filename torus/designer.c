#include "torus/designer.h"

#include <math.h>

/* So that a quotient that is whole on paper is not rounded past. */
static const double SLACK = 1e-9;

static int32_t divide_up(int32_t a, int32_t b)
{
    return (a + b - 1) / b;
}

int32_t design_cores(int32_t switches, int32_t up, int32_t core_ports)
{
    return divide_up(up, MIN(core_ports / switches, up));
}

struct design design_tree(int32_t nodes, int32_t edge_ports, int32_t core_ports, double blocking)
{
    if (nodes <= edge_ports)
        return (struct design){.edge_switches = 1, .down = nodes, .cables = nodes};
    int32_t most_down = (int32_t)floor(edge_ports * blocking / (1 + blocking) + SLACK);
    int32_t edges = divide_up(nodes, most_down);
    struct design design = {
        .edge_switches = edges, .down = divide_up(nodes, edges), .up = edge_ports - most_down};
    if (edges <= core_ports) {
        int32_t spread_up = (int32_t)ceil(design.down / blocking - SLACK);
        if (design_cores(edges, spread_up, core_ports) < design_cores(edges, design.up, core_ports))
            design.up = spread_up;
        design.bundle = MIN(core_ports / edges, design.up);
        design.core_switches = design_cores(edges, design.up, core_ports);
    }
    design.cables = nodes + (int64_t)edges * design.up;
    return design;
}

struct wide_cables design_wide_cables(struct design design)
{
    struct wide_cables cables = {divide_up(design.bundle, LINKS_A_12X_CABLE)};
    for (int32_t core = 0; core < design.core_switches; core++) {
        int32_t links = divide_up(design.up - core, design.core_switches);
        cables.total += (int64_t)design.edge_switches * divide_up(links, LINKS_A_12X_CABLE);
    }
    return cables;
}

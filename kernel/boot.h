/* Booting, stopping, and the death and repair of PEs. */
#pragma once

#include "kernel/machine.h"

/* Opens the ports of the PEs that are up. */
void machine_boot(struct machine *machine);

/* Ends what runs and closes every port. Queued applications stay queued. */
void machine_stop(struct machine *machine, enum machine_state state);

/* Stops the machine and computes the map at once; NOTICE_BOOTED follows after boot.time. */
void machine_reboot(struct machine *machine);

/* The CPU dies where it is, and its router goes on. A dead OS PE halts the machine. `cause` is for the log,
 * such as "panicked". */
void machine_fault_pe(struct machine *machine, struct node *node, const char *cause);

/* It is back at the next reboot. */
void machine_repair_pe(struct machine *machine, struct node *node);

/* Fails, with the cure, while the machine is halted. */
bool machine_check_alive(const struct machine *machine, GError **error);

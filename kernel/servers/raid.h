/* RAID-5. Consecutive disks form a group, which spends one disk's worth on parity, so that the blocks of any
 * one member can be worked out from all the others. With one disk out, each request for it therefore occupies
 * the rest of its group. With two, the group's data is out of reach. */
#pragma once

#include "kernel/servers/io_nodes.h"

struct raid_group {
    int32_t first, count; /* of disks */
};

struct raid_group raid_group_of(const struct io *io, int32_t disk);

/* Its disks that are dead, or not yet rebuilt. */
int32_t raid_disks_out(const struct io *io, struct raid_group group);

/* What all the groups hold, without their parity. */
int64_t raid_capacity_bytes(const struct io *io);

/* Both log the change. A disk that is mended is rebuilt from the rest of its group; but if the group has
 * failed there is nothing to rebuild it from, and it is back at once with what it held. */
void raid_fail_disk(struct io *io, int32_t disk);
void raid_repair_disk(struct io *io, int32_t disk);

/* For a machine that stops for good. */
void raid_stop_rebuilding(struct io *io);

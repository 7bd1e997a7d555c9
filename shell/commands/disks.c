/* fault disk and repair disk. */
#include "kernel/servers/raid.h"
#include "pe/units.h"
#include "shell/output.h"

static bool change_disk(struct call *call, bool dies, GError **error)
{
    struct io *io = machine_part(call->session->machine, "io");
    int64_t number;
    if (!parse_integer(call->operands[0], 0, io->disk_count - 1, &number, error))
        return false;
    int32_t disk = (int32_t)number;
    enum disk_state state = io->disks[disk].state;
    if ((state == DISK_DEAD) == dies)
        return fail(error, "disk %d is %s", disk,
                    dies               ? "dead already"
                    : state == DISK_UP ? "not dead"
                                       : "being rebuilt already");
    (dies ? raid_fail_disk : raid_repair_disk)(io, disk);
    struct raid_group group = raid_group_of(io, disk);
    int32_t out = raid_disks_out(io, group);
    bool has_failed = out > MIN(1, group.count - 1);
    json_object_update_new(call->result, json_pack("{s:i, s:s, s:s}", "disk", disk, "state",
                                                   disk_state_names[io->disks[disk].state], "group",
                                                   has_failed ? "failed"
                                                   : out      ? "degraded"
                                                              : "up"));
    set_message(call, "Disk %d is %s. Its group, disks %d-%d, %s.", disk,
                disk_state_names[io->disks[disk].state], group.first, group.first + group.count - 1,
                has_failed ? "has failed, and gives EIO"
                : out      ? "is degraded, and slower"
                           : "is whole");
    return true;
}

static bool run_fault(struct call *call, GError **error)
{
    return change_disk(call, true, error);
}

static bool run_repair(struct call *call, GError **error)
{
    return change_disk(call, false, error);
}

COMMAND(fault_disk, "fault disk", "N", "Faults", "Kill a disk",
        "Disks are numbered from 0, in RAID-5 groups of io.raid_group. One dead disk slows its group; with a "
        "second, "
        "the group gives EIO.",
        .run = run_fault, .show = show_message);

COMMAND(repair_disk, "repair disk", "N", "Faults", "Replace a dead disk",
        "It is rebuilt from the rest of its group while they go on working; 'iostat' shows how far that is.",
        .run = run_repair, .show = show_message);

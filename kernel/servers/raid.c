#include "kernel/servers/raid.h"

#include "kernel/servers/file_server.h"

#include <math.h>

/* A single disk that is left over joins the group before it. */
struct raid_group raid_group_of(const struct io *io, int32_t disk)
{
    int32_t size = io->group_size, first = disk / size * size;
    if (first && first == io->disk_count - 1)
        first -= size;
    int32_t left = io->disk_count - first;
    return (struct raid_group){first, left <= size + 1 ? left : size};
}

int32_t raid_disks_out(const struct io *io, struct raid_group group)
{
    int32_t out = 0;
    for (int32_t i = 0; i < group.count; i++)
        out += io->disks[group.first + i].state != DISK_UP;
    return out;
}

int64_t raid_capacity_bytes(const struct io *io)
{
    int64_t disks = 0;
    for (struct raid_group group = {0}; group.first + group.count < io->disk_count;) {
        group = raid_group_of(io, group.first + group.count);
        disks += MAX(1, group.count - 1);
    }
    return disks * io->disk_capacity_bytes;
}

/* One stripe at a time: every other member reads it and the new disk writes it. Programs' requests that
 * arrive meanwhile go before the next stripe, so load slows a rebuild and a rebuild slows the load. */
static void rebuild_stripe(struct event *event)
{
    struct disk *disk = OWNER(event, struct disk, rebuild);
    struct io *io = disk->io;
    struct clock *clock = io->machine->clock;
    int32_t number = (int32_t)(disk - io->disks);
    int64_t bytes = MIN(FILE_STRIPE_BYTES, io->disk_capacity_bytes - disk->rebuilt_bytes);
    if (!bytes) {
        disk->state = DISK_UP;
        machine_log(io->machine, "repair", "disk %d is rebuilt", number);
        return;
    }
    struct raid_group group = raid_group_of(io, number);
    time_ns end = clock->now, length = io->seek_ns + llround((double)bytes * io->disk_ns_per_byte);
    for (int32_t i = 0; i < group.count; i++) {
        time_ns free_ns = device_use(&io->disks[group.first + i].device, clock->now, length);
        end = MAX(end, free_ns);
    }
    disk->rebuilt_bytes += bytes;
    clock_schedule(clock, event, end);
}

/* A rebuild goes on only while all the other members are up. */
static void review_rebuilds(struct io *io, struct raid_group group)
{
    struct clock *clock = io->machine->clock;
    for (int32_t i = 0; i < group.count; i++) {
        struct disk *disk = &io->disks[group.first + i];
        disk->io = io;
        disk->rebuild.fire = rebuild_stripe;
        if (disk->state != DISK_REBUILDING || raid_disks_out(io, group) > 1)
            clock_cancel(clock, &disk->rebuild);
        else if (!event_scheduled(&disk->rebuild))
            clock_schedule(clock, &disk->rebuild, clock->now);
    }
}

void raid_fail_disk(struct io *io, int32_t disk)
{
    io->disks[disk].state = DISK_DEAD;
    review_rebuilds(io, raid_group_of(io, disk));
    machine_log(io->machine, "fault", "disk %d is dead", disk);
}

void raid_repair_disk(struct io *io, int32_t disk)
{
    struct raid_group group = raid_group_of(io, disk);
    bool can_rebuild = raid_disks_out(io, group) == 1 && group.count > 1;
    io->disks[disk].state = can_rebuild ? DISK_REBUILDING : DISK_UP;
    io->disks[disk].rebuilt_bytes = 0;
    review_rebuilds(io, group);
    machine_log(io->machine, "repair", "disk %d is %s", disk,
                can_rebuild ? "replaced, and being rebuilt" : "mended");
}

void raid_stop_rebuilding(struct io *io)
{
    for (int32_t i = 0; i < io->disk_count; i++)
        clock_cancel(io->machine->clock, &io->disks[i].rebuild);
}

#include "ipc/watch/watch.h"

#include "ipc/check/order.h"
#include "ipc/watch/profile.h"
#include "pe/loader/places.h"
#include "pe/names.h"

PARAM(shuffle_delay, "mpi.shuffle_delay", PARAM_DURATION, "10ms",
      "The longest that mpprun --shuffle holds a message back", .least = 1, .most = HOUR);

struct stamp {
    struct chain link;
    struct path *path;
    struct knowledge knowledge;
};

static void stamp_free(struct stamp *stamp)
{
    list_remove(&stamp->link);
    path_release(stamp->path);
    knowledge_release(&stamp->knowledge);
    g_free(stamp);
}

/* Half of the messages are late, as often by microseconds as by milliseconds. */
static time_ns draw_delay(struct watch *watch)
{
    if (random_below(&watch->random, 2))
        return 0;
    time_ns most_ns = watch->most_delay_ns >> random_below(&watch->random, 12);
    return (time_ns)(random_next(&watch->random) % (uint64_t)(most_ns + 1));
}

static time_ns stamp_message(struct tap *tap, const struct endpoint *from, struct message *message,
                             time_ns when)
{
    struct watch *watch = OWNER(tap, struct watch, tap);
    const struct rank *rank = OWNER(from, const struct rank, endpoint);
    struct stamp *stamp = message->stamp = g_new0(struct stamp, 1);
    list_append(&watch->stamps, &stamp->link);
    if (watch->profile)
        stamp->path = profile_path_to_send(watch->profile, rank, when);
    if (watch->checker)
        stamp->knowledge = order_tell(watch->checker, rank->number);
    return when + (watch->shuffles ? draw_delay(watch) : 0);
}

static void deliver_stamped(struct tap *tap, struct message *message, struct endpoint *to)
{
    struct watch *watch = OWNER(tap, struct watch, tap);
    struct stamp *stamp = g_steal_pointer(&message->stamp);
    if (watch->checker)
        order_hear(watch->checker, OWNER(to, struct rank, endpoint)->number, &stamp->knowledge);
    if (watch->profile)
        watch->profile->cause = stamp->path;
    message->deliver(message, to);
    if (watch->profile)
        watch->profile->cause = NULL;
    stamp_free(stamp);
}

static void close_watch(struct cleanup *cleanup)
{
    struct watch *watch = OWNER(cleanup, struct watch, cleanup);
    for (struct chain *next, *link = watch->stamps.next; link != &watch->stamps; link = next) {
        next = link->next;
        stamp_free(OWNER(link, struct stamp, link));
    }
    g_hash_table_unref(watch->places);
    watch->world->watch = NULL;
    g_free(watch);
}

void watch_open(struct world *world, struct profile *profile, struct checker *checker, const uint64_t *seed)
{
    struct watch *watch = world->watch = g_new(struct watch, 1);
    *watch = (struct watch){.tap = {stamp_message, deliver_stamped},
                            .world = world,
                            .profile = profile,
                            .checker = checker,
                            .shuffles = seed != NULL,
                            .random = random_stream(seed ? *seed : 0, "shuffle"),
                            .most_delay_ns = params_integer(world->params, "mpi.shuffle_delay"),
                            .places = g_hash_table_new(NULL, NULL)};
    list_init(&watch->stamps);
    world_on_destroy(world, &watch->cleanup, close_watch);
}

const struct image *site_image(const struct world *world, site_offset site)
{
    const struct rank *rank = world->ranks;
    while (rank->program_number != (int32_t)(site >> SITE_OFFSET_BITS))
        rank++;
    return &rank->image;
}

const char *watch_place(const struct world *world, site_offset site)
{
    const char *place = site ? g_hash_table_lookup(world->watch->places, (void *)site) : "";
    if (!place) {
        const struct image *image = site_image(world, site);
        g_autofree char *name =
            image_name_place(image, (const char *)((uintptr_t)image->base + (site & SITE_OFFSET_MASK) - 1));
        place = name_intern(name);
        g_hash_table_insert(world->watch->places, (void *)site, (void *)place);
    }
    return place;
}

void watch_enter(struct rank *rank, const char *call, bool system)
{
    const struct watch *watch = rank->world->watch;
    if (watch->profile)
        profile_enter(watch->profile, rank, call, system);
    if (watch->checker)
        check_enter(rank, call);
}

void watch_block(struct rank *rank)
{
    struct profile *profile = rank->world->watch->profile;
    if (profile)
        profile->ranks[rank->number].blocked_ns = task_now(&rank->task);
}

void watch_overrun(struct task *task)
{
    struct rank *rank = OWNER(task, struct rank, task);
    if (rank->world->watch->profile)
        profile_sample(rank->world->watch->profile, rank);
}

void watch_wake(struct rank *rank)
{
    if (rank->world->watch->profile)
        profile_wake(rank->world->watch->profile, rank);
}

void watch_end(struct rank *rank)
{
    if (rank->world->watch->profile)
        profile_close(rank->world->watch->profile, rank);
}

void watch_meeting(struct world *world, bool is_barrier)
{
    if (world->watch->profile)
        profile_meeting(world->watch->profile, world);
    if (world->watch->checker)
        order_meeting(world->watch->checker);
    if (world->watch->checker && is_barrier)
        check_barrier(world->watch->checker);
}

void watch_data(struct rank *from, int32_t to, int64_t bytes)
{
    if (from->world->watch->profile)
        profile_data(from->world->watch->profile, from, to, bytes);
}

void watch_peer(struct rank *rank, int32_t peer, int32_t tag)
{
    struct profile *profile = rank->world->watch->profile;
    if (profile) {
        profile->ranks[rank->number].peer = peer;
        profile->ranks[rank->number].tag = tag;
    }
}

#include "ipc/check/state.h"

struct tick_vector {
    int64_t references;
    int64_t ticks[];
};

int64_t knowledge_of(const struct knowledge *knowledge, int32_t rank)
{
    if (rank == knowledge->rank)
        return knowledge->tick;
    return knowledge->others ? knowledge->others->ticks[rank] : 0;
}

void knowledge_release(struct knowledge *knowledge)
{
    if (knowledge->others && !--knowledge->others->references)
        g_free(knowledge->others);
    knowledge->others = NULL;
}

struct knowledge order_tell(struct checker *checker, int32_t rank)
{
    struct knowledge *own = &checker->ranks[rank].knowledge;
    if (own->others)
        own->others->references++;
    return *own;
}

/* Its vector, which is copied first if others share it. */
static int64_t *ticks_to_change(struct knowledge *own, int32_t size)
{
    if (!own->others || own->others->references > 1) {
        size_t bytes = sizeof *own->others + size * sizeof(int64_t);
        struct tick_vector *copy = own->others ? g_memdup2(own->others, bytes) : g_malloc0(bytes);
        knowledge_release(own);
        copy->references = 1;
        own->others = copy;
    }
    return own->others->ticks;
}

static void merge(struct knowledge *own, struct tick_vector *told, int32_t size)
{
    bool knows_more = false, knows_less = !own->others;
    for (int32_t i = 0; own->others && i < size; i++) {
        knows_more |= own->others->ticks[i] > told->ticks[i];
        knows_less |= own->others->ticks[i] < told->ticks[i];
    }
    if (!knows_more) {
        told->references++;
        knowledge_release(own);
        own->others = told;
    } else if (knows_less) {
        int64_t *ticks = ticks_to_change(own, size);
        for (int32_t i = 0; i < size; i++)
            ticks[i] = MAX(ticks[i], told->ticks[i]);
    }
}

void order_hear(struct checker *checker, int32_t rank, const struct knowledge *told)
{
    struct knowledge *own = &checker->ranks[rank].knowledge;
    if (told->others && told->others != own->others)
        merge(own, told->others, checker->world->size);
    if (told->tick > knowledge_of(own, told->rank))
        ticks_to_change(own, checker->world->size)[told->rank] = told->tick;
}

void order_meeting(struct checker *checker)
{
    int32_t size = checker->world->size;
    struct knowledge all = {.rank = -1};
    for (int32_t i = 0; i < size; i++) {
        if (checker->ranks[i].knowledge.tick)
            ticks_to_change(&all, size)[i] = checker->ranks[i].knowledge.tick;
    }
    for (int32_t i = 0; all.others && i < size; i++) {
        knowledge_release(&checker->ranks[i].knowledge);
        checker->ranks[i].knowledge.others = all.others;
        all.others->references++;
    }
    knowledge_release(&all);
}

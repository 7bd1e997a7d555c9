/* The checker's life, and its list of findings. */
#include "ipc/check/state.h"
#include "ipc/check/variables.h"

static unsigned hash_finding(const void *key)
{
    const struct finding *finding = key;
    return (unsigned)(finding->sites[0] * 31 + finding->sites[1]);
}

static gboolean are_alike(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    return a->sites[0] == b->sites[0] && a->sites[1] == b->sites[1] && g_str_equal(a->kind, b->kind);
}

static void free_finding(void *data)
{
    struct finding *finding = data;
    g_hash_table_unref(finding->ranks);
    g_free(finding->text);
    g_free(finding);
}

struct checker *checker_new(struct world *world)
{
    struct checker *checker = g_new(struct checker, 1);
    *checker =
        (struct checker){.world = world,
                         .findings = g_ptr_array_new_with_free_func(free_finding),
                         .finding_table = g_hash_table_new(hash_finding, are_alike),
                         .collectives = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                         .variables = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)variables_free),
                         .stacks = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         .ranks = g_new0(struct checked_rank, world->size)};
    list_init(&checker->unreceived);
    for (int32_t i = 0; i < world->size; i++) {
        checker->ranks[i].knowledge.rank = i;
        list_init(&checker->ranks[i].active);
    }
    return checker;
}

void checker_finish(struct checker *checker)
{
    const struct world *world = checker->world;
    steps_finish(checker);
    if (!world->living && !world->survival) {
        find_lost_messages(checker);
        find_unfinalized(checker);
    }
    for (struct checked_rank *rank = checker->ranks; rank < checker->ranks + world->size; rank++) {
        knowledge_release(&rank->knowledge);
        g_free(rank->wildcards.items);
        g_free(rank->accesses.items);
        g_clear_pointer(&rank->lent, g_array_unref);
        g_clear_pointer(&rank->handles, g_array_unref);
        g_clear_pointer(&rank->steps, g_array_unref);
    }
    g_clear_pointer(&checker->ranks, g_free);
    g_hash_table_remove_all(checker->variables);
    checker->world = NULL;
}

void checker_free(struct checker *checker)
{
    g_hash_table_unref(checker->stacks);
    g_hash_table_unref(checker->variables);
    g_hash_table_unref(checker->collectives);
    g_hash_table_unref(checker->finding_table);
    g_ptr_array_unref(checker->findings);
    g_free(checker);
}

const GPtrArray *checker_findings(const struct checker *checker)
{
    return checker->findings;
}

static void name_call(const struct checker *checker, GString *text, const char *mark,
                      const struct call_record *call)
{
    const char *place = watch_place(checker->world, call->site);
    g_autofree char *name = g_strdup_printf("rank %d's %s%s%s%s", call->rank, call->name, *place ? " (" : "",
                                            place, *place ? ")" : "");
    g_string_replace(text, mark, name, 1);
}

void report_finding(struct checker *checker, const char *kind, const struct call_record *first,
                    const struct call_record *second, const char *format, ...)
{
    struct finding like = {kind, first->rank, .sites = {first->site, second ? second->site : 0}};
    struct finding *finding = g_hash_table_lookup(checker->finding_table, &like);
    if (!finding) {
        GString *text = g_string_new(NULL);
        va_list arguments;
        va_start(arguments, format);
        g_string_vprintf(text, format, arguments);
        va_end(arguments);
        name_call(checker, text, "{1}", first);
        if (second)
            name_call(checker, text, "{2}", second);
        like.text = g_string_free(text, false);
        like.ranks = g_hash_table_new(NULL, NULL);
        finding = g_memdup2(&like, sizeof like);
        g_hash_table_add(checker->finding_table, finding);
        g_ptr_array_add(checker->findings, finding);
    }
    finding->count++;
    g_hash_table_add(finding->ranks, GINT_TO_POINTER(first->rank));
}

void check_enter(struct rank *rank, const char *call)
{
    struct checked_rank *own = checked_rank(rank);
    own->operand_count = 0;
    if (!own->init.name && g_str_has_prefix(call, "MPI_Init") && !g_str_equal(call, "MPI_Initialized"))
        own->init = (struct call_record){rank->number, call,
                                         site_of(rank, rank_call_site(rank, rank->task.gate.call))};
    if (own->has_open_accesses &&
        (g_str_has_prefix(call, "MPI_Win_") || g_str_has_prefix(call, "MPI_Wait") ||
         g_str_has_prefix(call, "MPI_Test") || g_str_has_prefix(call, "MPI_Request_")))
        complete_accesses(rank);
}

void *ring_add(struct ring *ring, size_t item_bytes)
{
    if (ring->count < RING_ITEMS && !(ring->count & (ring->count - 1)))
        ring->items = g_realloc_n(ring->items, MAX(1, 2 * ring->count), item_bytes);
    return (char *)ring->items + ring->count++ % RING_ITEMS * item_bytes;
}

/* Teams, active sets and contexts. A handle is an index into its rank's table, and is never used again. */
#include "ipc/shmem/access.h"
#include "ipc/shmem/collectives.h"

static void *add(GPtrArray *table, const void *entry, size_t bytes)
{
    g_ptr_array_add(table, g_memdup2(entry, bytes));
    return GUINT_TO_POINTER(table->len - 1);
}

static void *entry_of(struct shmem_rank *sh, const GPtrArray *table, const void *handle, const char *kind)
{
    if ((uintptr_t)handle >= table->len || !table->pdata[(uintptr_t)handle])
        sh_fail(sh, "the %s is invalid, or was destroyed", kind);
    return table->pdata[(uintptr_t)handle];
}

static shmem_ctx_t add_context(struct shmem_rank *sh, shmem_team_t team)
{
    struct sh_context context = {sh, team, sh_team(sh, team)->set};
    return add(sh->contexts, &context, sizeof context);
}

/* The ranks on its PE. A team has one stride, so ranks that are mapped irregularly each stand alone. */
static struct sh_set sharing_set(const struct rank *rank)
{
    int32_t first = rank->first_on_pe, span = rank->last_on_pe - first, size = rank->task.sharers;
    int32_t stride = size > 1 ? span / (size - 1) : 1;
    for (int32_t i = 1; i < size; i++) {
        if (rank->world->ranks[first + i * stride].first_on_pe != first)
            return (struct sh_set){rank->number, 1, 1, 0};
    }
    return (struct sh_set){first, stride, size, (rank->number - first) / stride};
}

void sh_teams_open(struct shmem_rank *sh)
{
    int32_t me = sh->rank->number;
    sh->teams = g_ptr_array_new_with_free_func(g_free);
    sh->contexts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(sh->teams, NULL);
    g_ptr_array_add(sh->contexts, NULL);
    add(sh->teams, &(struct sh_team){{0, 1, sh->rank->world->size, me}}, sizeof(struct sh_team));
    add(sh->teams, &(struct sh_team){sharing_set(sh->rank)}, sizeof(struct sh_team));
    sh->standard = sh_context(sh, add_context(sh, SHMEM_TEAM_WORLD));
}

struct sh_team *sh_team(struct shmem_rank *sh, shmem_team_t handle)
{
    return handle == SHMEM_TEAM_INVALID ? NULL : entry_of(sh, sh->teams, handle, "team");
}

struct sh_context *sh_context(struct shmem_rank *sh, shmem_ctx_t handle)
{
    return entry_of(sh, sh->contexts, handle, "context");
}

/* -1 if it is no member. */
static int32_t place_in(const struct sh_set *set, int32_t rank)
{
    int32_t distance = rank - set->start, place = distance / set->stride;
    return distance % set->stride == 0 && place >= 0 && place < set->size ? place : -1;
}

/* False unless those are distinct members of the parent. */
static bool subset(const struct sh_set *parent, int64_t start, int64_t stride, int64_t size,
                   struct sh_set *set)
{
    stride = size == 1 ? 1 : stride;
    int64_t last = start + stride * (size - 1);
    if (size < 1 || !stride || MIN(start, last) < 0 || MAX(start, last) >= parent->size)
        return false;
    *set = (struct sh_set){sh_member(parent, start), size == 1 ? 1 : parent->stride * stride, size};
    set->me = place_in(set, sh_member(parent, parent->me));
    return true;
}

struct sh_set sh_active_set(struct shmem_rank *sh, int start, int log_stride, int size)
{
    struct sh_set set;
    if (log_stride < 0 || log_stride > 30 || !subset(&sh->standard->set, start, 1 << log_stride, size, &set))
        sh_fail(sh, "the active set (start %d, log stride %d, size %d) is not within PEs 0 to %d", start,
                log_stride, size, sh->rank->world->size - 1);
    if (set.me < 0)
        sh_fail(sh, "it is not in the active set (start %d, log stride %d, size %d)", start, log_stride,
                size);
    return set;
}

static bool split(struct shmem_rank *sh, const struct sh_team *parent, int start, int stride, int size,
                  const shmem_team_config_t *config, long mask, shmem_team_t *handle)
{
    struct sh_team team = {0};
    if (mask & ~SHMEM_TEAM_NUM_CONTEXTS || (mask && !config) ||
        !subset(&parent->set, start, stride, size, &team.set))
        return false;
    team.contexts = mask ? config->num_contexts : 0;
    if (team.set.me >= 0)
        *handle = add(sh->teams, &team, sizeof team);
    return true;
}

int shmem_team_split_strided(shmem_team_t parent_team, int start, int stride, int count,
                             const shmem_team_config_t *config, long config_mask, shmem_team_t *new_team)
{
    struct shmem_rank *sh = SH_CALL();
    const struct sh_team *parent = sh_team(sh, parent_team);
    *new_team = SHMEM_TEAM_INVALID;
    if (!parent)
        return -1;
    sh_sync(sh, &parent->set);
    return split(sh, parent, start, stride, count, config, config_mask, new_team) ? 0 : -1;
}

int shmem_team_split_2d(shmem_team_t parent_team, int xrange, const shmem_team_config_t *xaxis_config,
                        long xaxis_mask, shmem_team_t *xaxis_team, const shmem_team_config_t *yaxis_config,
                        long yaxis_mask, shmem_team_t *yaxis_team)
{
    struct shmem_rank *sh = SH_CALL();
    const struct sh_team *parent = sh_team(sh, parent_team);
    *xaxis_team = *yaxis_team = SHMEM_TEAM_INVALID;
    if (!parent || xrange < 1)
        return -1;
    sh_sync(sh, &parent->set);
    int size = parent->set.size, width = MIN(xrange, size);
    int x = parent->set.me % width, row = parent->set.me - x;
    bool done = split(sh, parent, row, 1, MIN(width, size - row), xaxis_config, xaxis_mask, xaxis_team) &&
                split(sh, parent, x, width, (size - x - 1) / width + 1, yaxis_config, yaxis_mask, yaxis_team);
    return done ? 0 : -1;
}

static void destroy_context(struct shmem_rank *sh, shmem_ctx_t handle)
{
    sh_quiet(sh_context(sh, handle));
    g_clear_pointer(&sh->contexts->pdata[(uintptr_t)handle], g_free);
}

void shmem_team_destroy(shmem_team_t team)
{
    struct shmem_rank *sh = SH_CALL();
    if (!sh_team(sh, team))
        return;
    if (team == SHMEM_TEAM_WORLD || team == SHMEM_TEAM_SHARED)
        sh_fail(sh, "a predefined team cannot be destroyed");
    for (uintptr_t i = 0; i < sh->contexts->len; i++) {
        const struct sh_context *context = sh->contexts->pdata[i];
        if (context && context->team == team)
            destroy_context(sh, (shmem_ctx_t)i);
    }
    g_clear_pointer(&sh->teams->pdata[(uintptr_t)team], g_free);
}

int shmem_team_my_pe(shmem_team_t team)
{
    const struct sh_team *own = sh_team(SH_CALL(), team);
    return own ? own->set.me : -1;
}

int shmem_team_n_pes(shmem_team_t team)
{
    const struct sh_team *own = sh_team(SH_CALL(), team);
    return own ? own->set.size : -1;
}

int shmem_team_get_config(shmem_team_t team, long config_mask, shmem_team_config_t *config)
{
    const struct sh_team *own = sh_team(SH_CALL(), team);
    if (!own || config_mask & ~SHMEM_TEAM_NUM_CONTEXTS || (config_mask && !config))
        return -1;
    if (config_mask)
        config->num_contexts = own->contexts;
    return 0;
}

int shmem_team_translate_pe(shmem_team_t src_team, int src_pe, shmem_team_t dest_team)
{
    struct shmem_rank *sh = SH_CALL();
    const struct sh_team *from = sh_team(sh, src_team), *to = sh_team(sh, dest_team);
    if (!from || !to || src_pe < 0 || src_pe >= from->set.size)
        return -1;
    return place_in(&to->set, sh_member(&from->set, src_pe));
}

/* A load or store cannot cross the network, so only the objects of SHMEM_TEAM_SHARED have a pointer. */
static void *pointer_to(struct shmem_rank *sh, shmem_team_t team, const void *address, int pe)
{
    const struct sh_team *own = sh_team(sh, team);
    if (!own || pe < 0 || pe >= own->set.size)
        return NULL;
    int32_t rank = sh_member(&own->set, pe);
    if (place_in(&sh_team(sh, SHMEM_TEAM_SHARED)->set, rank) < 0)
        return NULL;
    struct shmem_rank *other = &sh->all->ranks[rank];
    if (other != sh && !other->is_pointed_at) {
        task_sync(&sh->rank->task);
        other->is_pointed_at = true;
        if (other->rank->watched)
            rank_wake(other->rank);
    }
    return sh_find(sh, address, 1, rank);
}

void *shmem_ptr(const void *dest, int pe)
{
    return pointer_to(SH_CALL(), SHMEM_TEAM_WORLD, dest, pe);
}

void *shmem_team_ptr(shmem_team_t team, const void *dest, int pe)
{
    return pointer_to(SH_CALL(), team, dest, pe);
}

static int create_context(struct shmem_rank *sh, shmem_team_t team, long options, shmem_ctx_t *handle)
{
    bool possible =
        sh_team(sh, team) && !(options & ~(SHMEM_CTX_SERIALIZED | SHMEM_CTX_PRIVATE | SHMEM_CTX_NOSTORE));
    *handle = possible ? add_context(sh, team) : SHMEM_CTX_INVALID;
    return possible ? 0 : -1;
}

int shmem_ctx_create(long options, shmem_ctx_t *ctx)
{
    return create_context(SH_CALL(), SHMEM_TEAM_WORLD, options, ctx);
}

int shmem_team_create_ctx(shmem_team_t team, long options, shmem_ctx_t *ctx)
{
    return create_context(SH_CALL(), team, options, ctx);
}

void shmem_ctx_destroy(shmem_ctx_t ctx)
{
    struct shmem_rank *sh = SH_CALL();
    if (ctx == SHMEM_CTX_DEFAULT)
        sh_fail(sh, "the default context cannot be destroyed");
    if (ctx != SHMEM_CTX_INVALID)
        destroy_context(sh, ctx);
}

int shmem_ctx_get_team(shmem_ctx_t ctx, shmem_team_t *team)
{
    struct shmem_rank *sh = SH_CALL();
    *team = ctx == SHMEM_CTX_INVALID ? SHMEM_TEAM_INVALID : sh_context(sh, ctx)->team;
    return ctx == SHMEM_CTX_INVALID ? -1 : 0;
}

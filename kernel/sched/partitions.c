/* A site's partitions, from the machine's parameters. */
#include "kernel/sched/site.h"
#include "pe/names.h"
#include "pe/units.h"

#include <string.h>

PARAM(section, "partitions.*", PARAM_TEXT, NULL,
      "Its PEs, as 0-63,96-127, then any of time=2h, priority=N (or tier=N and factor=N) and default");
PARAM(unit, "site.pe", PARAM_CHOICE, "processor",
      "What a PE stands for; as a node or a core, a replay fits each job's CPUs, memory and GPUs to it",
      .choices = "processor|node|core");
PARAM(resources, "site.resources", PARAM_TEXT, "",
      "What the application PEs have in all, as nodes=4 cpus=128 memory=1T gpus=8; a partition takes the "
      "same words");
PARAM(unmodelled, "site.unmodelled", PARAM_TEXT, "",
      "The site's scheduling settings that t3e does not model");

static void clear_partition(void *partition)
{
    ranges_clear(&((struct partition *)partition)->pes);
}

static bool read_priority(struct partition *partition, const char *key, const char *value, GError **error)
{
    int64_t number;
    if (!parse_integer(value, 0, 65535, &number, error))
        return false;
    partition->tier = g_str_equal(key, "factor") ? partition->tier : (int32_t)number;
    partition->factor = g_str_equal(key, "tier") ? partition->factor : (int32_t)number;
    return true;
}

#define MOST_COUNTED 1e12

static bool read_attribute(struct partition *partition, const char *key, const char *value, GError **error)
{
    int64_t bytes;
    if (g_str_equal(key, "nodes"))
        return parse_number(value, 0, MOST_COUNTED, &partition->nodes, error);
    if (g_str_equal(key, "cpus"))
        return parse_number(value, 0, MOST_COUNTED, &partition->cpus, error);
    if (g_str_equal(key, "gpus"))
        return parse_number(value, 0, MOST_COUNTED, &partition->gpus, error);
    if (g_str_equal(key, "time"))
        return parse_duration(value, &partition->limit_ns, error);
    if (g_str_equal(key, "priority") || g_str_equal(key, "tier") || g_str_equal(key, "factor"))
        return read_priority(partition, key, value, error);
    if (!g_str_equal(key, "memory"))
        return fail(error, "'%s' is not one of time, priority, tier, factor, nodes, cpus, memory and gpus",
                    key);
    if (!parse_size(value, &bytes, error))
        return false;
    partition->memory_mb = (double)bytes / (1 << 20);
    return true;
}

static bool read_word(struct partition *partition, char *word, int32_t pool_size, GError **error)
{
    char *value = strchr(word, '=');
    g_autofree char *key = g_ascii_strdown(word, value ? value - word : -1);
    int64_t first, last;
    if (value)
        return read_attribute(partition, key, value + 1, error);
    if (g_str_equal(key, "default"))
        partition->is_default = true;
    else if (g_str_equal(key, "all"))
        ranges_add(&partition->pes, (struct range){0, pool_size});
    else if (parse_range(word, pool_size - 1, &first, &last, error))
        ranges_add(&partition->pes, (struct range){(int32_t)first, (int32_t)(last - first + 1)});
    else
        return false;
    return true;
}

static bool read_words(struct partition *partition, const char *text, int32_t pool_size, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, ", \t", -1);
    for (char **word = words; *word; word++) {
        if (**word && !read_word(partition, *word, pool_size, error))
            return false;
    }
    return true;
}

static bool add_partition(struct site *site, const char *name, const char *text, int32_t pool_size,
                          GError **error)
{
    g_array_append_vals(site->partitions,
                        &(struct partition){name_intern(name), .tier = 1, .factor = 1, .pool = -1}, 1);
    struct partition *all = (struct partition *)site->partitions->data,
                     *partition = all + site->partitions->len - 1;
    if (!read_words(partition, text, pool_size, error))
        return false;
    for (const struct partition *other = all; other < partition; other++) {
        if (other->is_default && partition->is_default)
            return fail(error, "%s is the default already", other->name);
    }
    return partition->pes.total || fail(error, "give its PEs, as in 0-63");
}

static void spread_pool(GArray *partitions, struct partition *from, int32_t pool)
{
    from->pool = pool;
    for (unsigned i = 0; i < partitions->len; i++) {
        struct partition *other = &g_array_index(partitions, struct partition, i);
        if (other->pool < 0 && ranges_overlap(&other->pes, &from->pes))
            spread_pool(partitions, other, pool);
    }
}

bool site_load(struct site *site, const struct params *params, int32_t pool_size, GError **error)
{
    *site = (struct site){.partitions = g_array_new(false, false, sizeof(struct partition)),
                          .pool = -1,
                          .reservations = g_array_new(false, false, sizeof(struct reservation)),
                          .holdings = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          .wanted_ns = TIME_NEVER};
    g_array_set_clear_func(site->partitions, clear_partition);
    if (!read_words(&site->whole, params_text(params, "site.resources"), pool_size, error))
        return params_blame(params, "site.resources", error);
    ranges_add(&site->whole.pes, (struct range){0, pool_size});
    g_autofree const char **keys = params_names(params, "partitions.");
    for (const char **key = keys; *key; key++) {
        if (!add_partition(site, *key + strlen("partitions."), params_text(params, *key), pool_size, error))
            return params_blame(params, *key, error);
    }
    for (unsigned i = 0; i < site->partitions->len; i++) {
        struct partition *partition = &g_array_index(site->partitions, struct partition, i);
        site->fallback = partition->is_default ? partition : site->fallback;
        site->tiered |= partition->tier != 1;
        if (partition->pool < 0)
            spread_pool(site->partitions, partition, site->pools++);
    }
    return true;
}

void site_clear(struct site *site)
{
    g_array_unref(site->partitions);
    g_array_unref(site->reservations);
    g_hash_table_unref(site->holdings);
    ranges_clear(&site->whole.pes);
}

const struct partition *site_find_partition(const struct site *site, const char *name)
{
    for (unsigned i = 0; i < site->partitions->len; i++) {
        if (g_ascii_strcasecmp(g_array_index(site->partitions, struct partition, i).name, name) == 0)
            return &g_array_index(site->partitions, struct partition, i);
    }
    return NULL;
}

#include "kernel/slurm/conf.h"

#include "kernel/ranges.h"
#include "kernel/slurm/conf_lines.h"
#include "pe/hostlist.h"
#include "pe/units.h"

#include <string.h>

enum { MOST_SITE_PES = 1 << 19, MOST_HOSTS = 1 << 19, MOST_VISITS = 10000000 };

struct host {
    struct range pes; /* none if it is out of service */
    int64_t cpus, memory_mb, gpus;
    const char *features;
};

struct conf {
    struct params *params;
    GPtrArray *lines;
    GHashTable *hosts;  /* name -> struct host */
    GPtrArray *ordered; /* the same, as they were defined */
    GPtrArray *unmodelled;
    bool whole_nodes, counts_memory;
    int32_t pes;
    int64_t visits; /* of hosts, on behalf of partitions */
};

bool slurm_conf_recognize(const char *text)
{
    return g_regex_match_simple("^[ \\t]*((NodeName|PartitionName|ClusterName|SlurmctldHost|ControlMachine)[ "
                                "\\t]*=|Include[ \\t]+[^=\\s])",
                                text, G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool is(const char *text, const char *word)
{
    return text && g_ascii_strcasecmp(text, word) == 0;
}

static bool is_of(const struct conf_line *line, const char *kind)
{
    return is(line->keys->pdata[0], kind);
}

static bool matches(const char *pattern, const char *text)
{
    return text && g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

static const char *own_value(const struct conf_line *line, const char *key)
{
    for (unsigned i = line->keys->len; i--;) {
        if (is(line->keys->pdata[i], key))
            return line->values->pdata[i];
    }
    return NULL;
}

/* A line of nodes or a partition, with the DEFAULT lines of its kind above it, the latest last. */
struct entry {
    const struct conf_line *line;
    GPtrArray *defaults;
};

static const char *value_of(struct entry entry, const char *key)
{
    const char *value = own_value(entry.line, key);
    for (unsigned i = entry.defaults->len; !value && i--;)
        value = own_value(entry.defaults->pdata[i], key);
    return value;
}

static bool is_entry(const struct conf_line *line)
{
    return is_of(line, "NodeName") || is_of(line, "PartitionName") || is_of(line, "NodeSet");
}

/* The last value of a setting of the whole cluster, or NULL. */
static const char *setting(const struct conf *conf, const char *key, const char **origin)
{
    for (unsigned i = conf->lines->len; i--;) {
        const struct conf_line *line = conf->lines->pdata[i];
        if (is_entry(line) || !own_value(line, key))
            continue;
        if (origin)
            *origin = line->origin;
        return own_value(line, key);
    }
    return NULL;
}

static void note_unmodelled(struct conf *conf, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(conf->unmodelled, name, g_str_equal, NULL))
        g_ptr_array_add(conf->unmodelled, g_strdup(name));
}

static void list_unmodelled(struct conf *conf)
{
    static const char cluster[] = "^(Preempt|SchedulerParameters|SchedulerTimeSlice|Priority(Flags|"
                                  "Parameters|SiteFactor|UsageReset|WeightAssoc|WeightTRES)|"
                                  "FairShare|AccountingStorageEnforce|OverTimeLimit|Topology|Licenses|"
                                  "JobSubmitPlugins|(Def|Max)(Mem|Cpu)Per|"
                                  "SuspendTime$|DownNodes|DependencyParameters|MaxJobCount)";
    static const char nodes[] = "^(Weight|Features?|CoreSpecCount|CpuSpecList|MemSpecLimit)$";
    static const char partition[] =
        "^(?!(PartitionName|Nodes|Default|MaxTime|Priority|PriorityTier|PriorityJobFactor|Hidden)$)";
    for (unsigned i = 0; i < conf->lines->len; i++) {
        const struct conf_line *line = conf->lines->pdata[i];
        const char *pattern = is_of(line, "NodeName")        ? nodes
                              : is_of(line, "PartitionName") ? partition
                                                             : cluster;
        for (unsigned k = 0; k < line->keys->len; k++) {
            if (matches(pattern, line->keys->pdata[k]) &&
                !matches("^(|no|off|none|up|all|unlimited|infinite|\\w+/none)$", line->values->pdata[k]))
                note_unmodelled(conf, line->keys->pdata[k]);
        }
    }
}

/* Leaves *value as it is where the key is absent. */
static bool read_count(struct entry entry, const char *key, int64_t least, int64_t most, int64_t *value,
                       GError **error)
{
    const char *text = value_of(entry, key);
    if (!text || parse_integer(text, least, most, value, error))
        return true;
    g_prefix_error(error, "%s: ", key);
    return false;
}

/* From "gpu:a100:4(S:0-1),gpu:2,nic:1". */
static int64_t count_gpus(const char *resources)
{
    g_auto(GStrv) items = g_regex_split_simple("\\([^)]*\\),?|,", resources ? resources : "", 0, 0);
    int64_t total = 0;
    for (char **item = items; *item; item++) {
        int64_t count = 1;
        if (!matches("^gpu(:|$)", *item))
            continue;
        if (strchr(*item, ':'))
            parse_integer(strrchr(*item, ':') + 1, 0, 1 << 20, &count, NULL);
        total += count;
    }
    return total;
}

/* CPUs counts threads, unless it is just the number of cores. */
static bool describe_host(const struct conf *conf, struct entry entry, struct host *host, GError **error)
{
    int64_t boards = 1, sockets = 1, cores = 1, threads = 1, cpus = 0;
    if (!read_count(entry, "Boards", 1, 1024, &boards, error) ||
        !read_count(entry, "Sockets", 1, 65535, &sockets, error) ||
        !read_count(entry, "SocketsPerBoard", 1, 65535, &sockets, error) ||
        !read_count(entry, "CoresPerSocket", 1, 65535, &cores, error) ||
        !read_count(entry, "ThreadsPerCore", 1, 1024, &threads, error) ||
        !read_count(entry, "Procs", 1, 65535, &cpus, error) ||
        !read_count(entry, "CPUs", 1, 65535, &cpus, error) ||
        !read_count(entry, "RealMemory", 0, 1 << 30, &host->memory_mb, error))
        return false;
    cores *= sockets * (value_of(entry, "SocketsPerBoard") || !value_of(entry, "Sockets") ? boards : 1);
    host->cpus = cpus ? cpus : MIN(cores * threads, 65535);
    cores = host->cpus == cores ? cores : MAX(1, host->cpus / threads);
    bool in_service = !matches("^(FUTURE|DOWN|DRAIN|FAIL)", value_of(entry, "State"));
    host->pes.count = !in_service ? 0 : conf->whole_nodes ? 1 : (int32_t)cores;
    host->gpus = count_gpus(value_of(entry, "Gres"));
    host->features = value_of(entry, "Features") ?: value_of(entry, "Feature");
    return true;
}

static bool add_hosts(struct conf *conf, struct entry entry, GError **error)
{
    struct host host = {0};
    g_autoptr(GPtrArray) names = hostlist_expand(entry.line->values->pdata[0], MOST_HOSTS, error);
    if (!names || !describe_host(conf, entry, &host, error))
        return false;
    for (unsigned i = 0; i < names->len; i++) {
        if (g_hash_table_contains(conf->hosts, names->pdata[i]))
            return fail(error, "node %s is defined twice", (char *)names->pdata[i]);
        host.pes.first = conf->pes;
        conf->pes += host.pes.count;
        if (conf->pes > MOST_SITE_PES || conf->ordered->len == MOST_HOSTS)
            return fail(error, "the site has more than %s PEs; with SelectType=select/linear a PE is a node",
                        count_text(MOST_SITE_PES).text);
        g_ptr_array_add(conf->ordered, g_memdup2(&host, sizeof host));
        g_hash_table_insert(conf->hosts, g_strdup(names->pdata[i]),
                            conf->ordered->pdata[conf->ordered->len - 1]);
    }
    return true;
}

static const struct conf_line *find_node_set(const struct conf *conf, const char *name)
{
    for (unsigned i = 0; i < conf->lines->len; i++) {
        const struct conf_line *line = conf->lines->pdata[i];
        if (is_of(line, "NodeSet") && g_str_equal(line->values->pdata[0], name))
            return line;
    }
    return NULL;
}

static bool count_visits(struct conf *conf, unsigned hosts, GError **error)
{
    conf->visits += hosts;
    return conf->visits <= MOST_VISITS || fail(error, "there are too many partitions for a site of %s nodes",
                                               count_text(conf->ordered->len).text);
}

/* With a feature of NULL, all of them. */
static bool gather_by_feature(struct conf *conf, const char *feature, struct ranges *pes, GError **error)
{
    if (!count_visits(conf, conf->ordered->len, error))
        return false;
    for (unsigned i = 0; i < conf->ordered->len; i++) {
        const struct host *host = conf->ordered->pdata[i];
        g_auto(GStrv) features = g_strsplit(host->features ? host->features : "", ",", -1);
        if (!feature || g_strv_contains((const char *const *)features, feature))
            ranges_add(pes, host->pes);
    }
    return true;
}

static bool gather_hosts(struct conf *conf, const char *list, bool allows_sets, struct ranges *pes,
                         GError **error)
{
    if (!list || !list[strspn(list, " ")])
        return true;
    g_autoptr(GPtrArray) names = hostlist_expand(list, MOST_HOSTS, error);
    if (!names)
        return false;
    for (unsigned i = 0; i < names->len; i++) {
        if (!count_visits(conf, 1, error))
            return false;
        const struct host *host = g_hash_table_lookup(conf->hosts, names->pdata[i]);
        if (host) {
            ranges_add(pes, host->pes);
            continue;
        }
        bool is_all = is(names->pdata[i], "ALL");
        const struct conf_line *set = allows_sets && !is_all ? find_node_set(conf, names->pdata[i]) : NULL;
        if (!is_all && !set)
            return fail(error, "no NodeName line defines %s", (char *)names->pdata[i]);
        if (set && !gather_hosts(conf, own_value(set, "Nodes"), false, pes, error))
            return false;
        const char *feature = set ? own_value(set, "Feature") : NULL;
        if ((is_all || feature) && !gather_by_feature(conf, feature, pes, error))
            return false;
    }
    return true;
}

/* Slurm takes a node without RealMemory to have 1 MB, which only says that nobody counts it. */
static void append_resources(GString *text, const struct conf *conf, const struct ranges *pes)
{
    long long nodes = 0, cpus = 0, memory_mb = 0, gpus = 0;
    bool counts_memory = conf->counts_memory;
    for (unsigned i = 0; i < conf->ordered->len; i++) {
        const struct host *host = conf->ordered->pdata[i];
        if (!host->pes.count || !ranges_contain(pes, host->pes.first))
            continue;
        nodes++;
        cpus += host->cpus;
        memory_mb += host->memory_mb;
        gpus += host->gpus;
        counts_memory &= host->memory_mb > 1;
    }
    g_string_append_printf(text, " nodes=%lld cpus=%lld memory=%lldM gpus=%lld", nodes, cpus,
                           counts_memory ? memory_mb : 0, gpus);
}

/* Minutes, MM:SS, HH:MM:SS, D-HH, D-HH:MM or D-HH:MM:SS. No limit is 0. */
static bool parse_time(const char *key, const char *text, long long *seconds, GError **error)
{
    *seconds = 0;
    if (is(text, "UNLIMITED") || is(text, "INFINITE") || is(text, "-1"))
        return true;
    if (!matches("^(\\d{1,5}-)?\\d{1,9}(:\\d{1,9}){0,2}$", text))
        return fail(error, "%s: '%.60s' is not a time such as 30, 2:00:00 or 7-0", key, text);
    const char *dash = strchr(text, '-');
    g_auto(GStrv) parts = g_strsplit(dash ? dash + 1 : text, ":", -1);
    long long unit = dash || g_strv_length(parts) == 3 ? 3600 : 60;
    for (char **part = parts; *part; part++, unit /= 60)
        *seconds += unit * g_ascii_strtoll(*part, NULL, 10);
    *seconds = MIN(*seconds + (dash ? 86400 * g_ascii_strtoll(text, NULL, 10) : 0), 3650 * DAY / SECOND);
    return true;
}

static bool add_partition(struct conf *conf, struct entry entry, const char **fallback, GError **error)
{
    AUTO_RANGES pes = {0};
    int64_t both = 1;
    long long limit_s = 0;
    if (!count_visits(conf, conf->ordered->len, error) ||
        !gather_hosts(conf, value_of(entry, "Nodes"), true, &pes, error) ||
        !read_count(entry, "Priority", 0, 65535, &both, error) ||
        (value_of(entry, "MaxTime") && !parse_time("MaxTime", value_of(entry, "MaxTime"), &limit_s, error)))
        return false;
    int64_t tier = both, factor = both;
    if (!read_count(entry, "PriorityTier", 0, 65535, &tier, error) ||
        !read_count(entry, "PriorityJobFactor", 0, 65535, &factor, error))
        return false;
    const char *name = entry.line->values->pdata[0];
    g_autofree char *key = g_strconcat("partitions.", name, NULL),
                    *empty = g_strdup_printf("partition %s (no nodes)", name);
    if (!pes.total) {
        note_unmodelled(conf, empty);
        return true;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    ranges_append_text(&pes, text);
    g_string_append_printf(text, " time=%llds tier=%d factor=%d", limit_s, (int)tier, (int)factor);
    append_resources(text, conf, &pes);
    *fallback = matches("^(yes|true|1)$", value_of(entry, "Default")) ? name : *fallback;
    return params_set(conf->params, key, text->str, entry.line->origin, error);
}

/* Of several default partitions, the last counts. */
static bool read_entries(struct conf *conf, const char *kind, const char *path, GError **error)
{
    g_autoptr(GPtrArray) defaults = g_ptr_array_new();
    const char *fallback = NULL;
    for (unsigned i = 0; i < conf->lines->len; i++) {
        struct entry entry = {conf->lines->pdata[i], defaults};
        if (!is_of(entry.line, kind))
            continue;
        if (is(entry.line->values->pdata[0], "DEFAULT")) {
            g_ptr_array_add(defaults, (void *)entry.line);
        } else if (!(is(kind, "NodeName") ? add_hosts(conf, entry, error)
                                          : add_partition(conf, entry, &fallback, error))) {
            g_prefix_error(error, "%s: ", entry.line->origin);
            return false;
        }
    }
    if (!fallback)
        return true;
    g_autofree char *key = g_strconcat("partitions.", fallback, NULL);
    g_autofree char *text = g_strconcat(params_text(conf->params, key), " default", NULL);
    return params_set(conf->params, key, text, path, error);
}

static bool set_priority_times(struct conf *conf, GError **error)
{
    static const char *const times[][2] = {{"PriorityMaxAge", "priority.max_age"},
                                           {"PriorityCalcPeriod", "priority.period"},
                                           {"PriorityDecayHalfLife", "sched.half_life"}};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        const char *origin = NULL, *value = setting(conf, times[i][0], &origin);
        long long seconds;
        if (!value)
            continue;
        if (!parse_time(times[i][0], value, &seconds, error)) {
            g_prefix_error(error, "%s: ", origin);
            return false;
        }
        g_autofree char *text = seconds ? g_strdup_printf("%llds", seconds) : g_strdup("3650d");
        if (!params_set(conf->params, times[i][1], text, origin, error))
            return false;
    }
    return true;
}

static bool set_policy(struct conf *conf, const char *path, GError **error)
{
    static const char *const weights[][2] = {{"PriorityWeightAge", "priority.age"},
                                             {"PriorityWeightFairshare", "priority.fairshare"},
                                             {"PriorityWeightJobSize", "priority.size"},
                                             {"PriorityWeightPartition", "priority.partition"},
                                             {"PriorityWeightQOS", "priority.qos"}};
    bool weighted = false;
    for (size_t i = 0; i < G_N_ELEMENTS(weights); i++) {
        const char *origin = path, *value = setting(conf, weights[i][0], &origin);
        if (!params_set(conf->params, weights[i][1], value ? value : "0", origin, error))
            return false;
        weighted |= params_integer(conf->params, weights[i][1]) > 0;
    }
    const char *type = setting(conf, "PriorityType", NULL);
    bool multifactor = type ? is(type, "priority/multifactor") : weighted;
    bool builtin = is(setting(conf, "SchedulerType", NULL), "sched/builtin");
    if (builtin && multifactor)
        note_unmodelled(conf, "SchedulerType=sched/builtin (multifactor backfills here)");
    if (multifactor && params_integer(conf->params, "priority.qos"))
        note_unmodelled(conf, "the priority of each QOS (--set qos.NAME=N gives it)");
    if (multifactor && params_integer(conf->params, "priority.fairshare"))
        note_unmodelled(conf, "the accounts' shares (all users have the same here)");
    bool small = matches("^(yes|true|1)$", setting(conf, "PriorityFavorSmall", NULL));
    return set_priority_times(conf, error) &&
           params_set(conf->params, "priority.favor", small ? "small" : "large", path, error) &&
           params_set(conf->params, "sched.policy",
                      multifactor ? "multifactor"
                      : builtin   ? "fcfs"
                                  : "easy",
                      path, error);
}

static bool set_machine(struct conf *conf, const char *path, GError **error)
{
    g_autoptr(GString) resources = g_string_new(NULL);
    append_resources(resources, conf, RANGES_OF(0, conf->pes));
    g_ptr_array_add(conf->unmodelled, NULL);
    g_autofree char *unmodelled = g_strjoinv(", ", (char **)conf->unmodelled->pdata),
                    *pes = g_strdup_printf("%d", conf->pes);
    g_autofree char *description =
        g_strdup_printf("The Slurm cluster %s", setting(conf, "ClusterName", NULL) ?: path);
    const char *const keys[][2] = {{"machine.description", description},
                                   {"pools.application", pes},
                                   {"sched.placement", "any"},
                                   {"site.pe", conf->whole_nodes ? "node" : "core"},
                                   {"site.resources", resources->str + 1},
                                   {"site.unmodelled", unmodelled}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (!params_set(conf->params, keys[i][0], keys[i][1], path, error))
            return false;
    }
    return true;
}

bool slurm_conf_parse(struct params *params, const char *text, const char *path, GError **error)
{
    g_autoptr(GPtrArray) lines = conf_lines_read(text, path, error);
    if (!lines)
        return false;
    g_autoptr(GHashTable) hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) ordered = g_ptr_array_new_with_free_func(g_free),
                         unmodelled = g_ptr_array_new_with_free_func(g_free);
    struct conf conf = {params, lines, hosts, ordered, unmodelled};
    const char *consumables = setting(&conf, "SelectTypeParameters", NULL);
    conf.whole_nodes = is(setting(&conf, "SelectType", NULL), "select/linear");
    conf.counts_memory = conf.whole_nodes || !consumables || matches("memory", consumables);
    list_unmodelled(&conf);
    return read_entries(&conf, "NodeName", path, error) &&
           (conf.pes || fail(error, "%s has no NodeName line for a node that is in service", path)) &&
           read_entries(&conf, "PartitionName", path, error) && set_policy(&conf, path, error) &&
           set_machine(&conf, path, error);
}

/* Info objects: keys and values, in the order in which the keys were first set. */
#include "ipc/mpi/comm.h"

#include <string.h>

struct hint {
    char *key, *value;
};

struct info {
    struct hint *hints;
    int count;
};

static struct info *environment(struct mpi_rank *mpi)
{
    struct mpi_extras *extras = mpi_extras(mpi);
    if (!extras->environment) {
        char size[16];
        g_snprintf(size, sizeof size, "%d", mpi->world->size);
        extras->environment = info_copy(mpi, NULL);
        info_set(mpi, extras->environment, "maxprocs", size);
        info_set(mpi, extras->environment, "arch", "t3e");
    }
    return extras->environment;
}

static struct info *info_needed(struct mpi_rank *mpi, MPI_Info handle)
{
    return handle == MPI_INFO_ENV ? environment(mpi) : handle_get(mpi, KIND_INFO, handle);
}

struct info *info_get(struct mpi_rank *mpi, MPI_Info handle)
{
    return handle == MPI_INFO_NULL ? NULL : info_needed(mpi, handle);
}

static struct hint *find(const struct info *info, const char *key)
{
    for (int i = 0; info && i < info->count; i++) {
        if (!strcmp(info->hints[i].key, key))
            return &info->hints[i];
    }
    return NULL;
}

const char *info_value(const struct info *info, const char *key)
{
    const struct hint *hint = find(info, key);
    return hint ? hint->value : NULL;
}

void info_set(struct mpi_rank *mpi, struct info *info, const char *key, const char *value)
{
    struct hint *hint = find(info, key);
    char *copy = mpi_copy(mpi, value, strlen(value) + 1);
    if (!hint) {
        info->hints = mpi_resize(mpi, info->hints, (info->count + 1) * sizeof *hint);
        hint = &info->hints[info->count++];
        *hint = (struct hint){mpi_copy(mpi, key, strlen(key) + 1)};
    }
    mpi_free(hint->value);
    hint->value = copy;
}

struct info *info_copy(struct mpi_rank *mpi, const struct info *info)
{
    struct info *copy = mpi_alloc(mpi, sizeof *copy);
    for (int i = 0; info && i < info->count; i++)
        info_set(mpi, copy, info->hints[i].key, info->hints[i].value);
    return copy;
}

void info_free(struct info *info)
{
    if (!info)
        return;
    for (int i = 0; i < info->count; i++) {
        mpi_free(info->hints[i].key);
        mpi_free(info->hints[i].value);
    }
    mpi_free(info->hints);
    mpi_free(info);
}

static const char *checked_key(struct mpi_rank *mpi, const char *key)
{
    MPI_REQUIRE(key && *key && strlen(key) <= MPI_MAX_INFO_KEY, MPI_ERR_INFO_KEY,
                "a key must have 1 to %d characters", MPI_MAX_INFO_KEY);
    return key;
}

int MPI_Info_create(MPI_Info *info)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    *OUT(info) = handle_new(mpi, KIND_INFO, info_copy(mpi, NULL));
    return MPI_SUCCESS;
}

int MPI_Info_free(MPI_Info *info)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    info_free(handle_get(mpi, KIND_INFO, *OUT(info)));
    handle_free(mpi, *info);
    *info = MPI_INFO_NULL;
    return MPI_SUCCESS;
}

int MPI_Info_dup(MPI_Info info, MPI_Info *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    *OUT(made) = handle_new(mpi, KIND_INFO, info_copy(mpi, info_needed(mpi, info)));
    return MPI_SUCCESS;
}

int MPI_Info_set(MPI_Info info, const char *key, const char *value)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    MPI_REQUIRE(value && strlen(value) <= MPI_MAX_INFO_VAL, MPI_ERR_INFO_VALUE,
                "a value must be a string of at most %d characters", MPI_MAX_INFO_VAL);
    info_set(mpi, info_needed(mpi, info), checked_key(mpi, key), value);
    return MPI_SUCCESS;
}

int MPI_Info_delete(MPI_Info info, const char *key)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct info *found = info_needed(mpi, info);
    struct hint *hint = find(found, checked_key(mpi, key));
    MPI_REQUIRE(hint, MPI_ERR_INFO_NOKEY, "the info object has no key '%s'", key);
    mpi_free(hint->key);
    mpi_free(hint->value);
    memmove(hint, hint + 1, (found->hints + --found->count - hint) * sizeof *hint);
    return MPI_SUCCESS;
}

int MPI_Info_get(MPI_Info info, const char *key, int most, char *value, int *flag)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const char *found = info_value(info_needed(mpi, info), checked_key(mpi, key));
    MPI_REQUIRE(most >= 0, MPI_ERR_ARG, "the length is %d", most);
    *OUT(flag) = found != NULL;
    if (found)
        g_strlcpy(OUT(value), found, (size_t)most + 1);
    return MPI_SUCCESS;
}

int MPI_Info_get_valuelen(MPI_Info info, const char *key, int *length, int *flag)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const char *found = info_value(info_needed(mpi, info), checked_key(mpi, key));
    *OUT(flag) = found != NULL;
    if (found)
        *OUT(length) = (int)strlen(found);
    return MPI_SUCCESS;
}

int MPI_Info_get_nkeys(MPI_Info info, int *count)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    *OUT(count) = info_needed(mpi, info)->count;
    return MPI_SUCCESS;
}

int MPI_Info_get_nthkey(MPI_Info info, int n, char *key)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct info *found = info_needed(mpi, info);
    MPI_REQUIRE(n >= 0 && n < found->count, MPI_ERR_ARG, "there is no key %d among %d", n, found->count);
    g_strlcpy(OUT(key), found->hints[n].key, MPI_MAX_INFO_KEY + 1);
    return MPI_SUCCESS;
}

int MPI_Comm_set_info(MPI_Comm comm, MPI_Info info)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *found = comm_get(mpi, comm);
    const struct info *hints = info_get(mpi, info);
    if (!found->info)
        found->info = info_copy(mpi, NULL);
    for (int i = 0; hints && i < hints->count; i++)
        info_set(mpi, found->info, hints->hints[i].key, hints->hints[i].value);
    return MPI_SUCCESS;
}

int MPI_Comm_get_info(MPI_Comm comm, MPI_Info *info)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm *found = comm_get(mpi, comm);
    *OUT(info) = handle_new(mpi, KIND_INFO, info_copy(mpi, found->info));
    return MPI_SUCCESS;
}

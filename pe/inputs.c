#include "pe/inputs.h"

#include <sys/stat.h>

enum use { USE_NONE, USE_INPUT, USE_OUTPUT };

static GHashTable *uses;
static struct {
    void (*hear)(const char *path, void *data);
    void *data;
} listener;

void inputs_listen(void (*hear)(const char *path, void *data), void *data)
{
    listener.hear = hear;
    listener.data = data;
}

/* The time of its last change tells a file from a later one with the same inode. */
static char *identity(const struct stat *file)
{
    return g_strdup_printf("%jx %jx %jx %lx", (intmax_t)file->st_dev, (intmax_t)file->st_ino,
                           (intmax_t)file->st_mtim.tv_sec, file->st_mtim.tv_nsec);
}

static enum use use_of(const struct stat *file)
{
    g_autofree char *key = identity(file);
    return uses ? (enum use)GPOINTER_TO_INT(g_hash_table_lookup(uses, key)) : USE_NONE;
}

static void note(const struct stat *file, enum use use)
{
    uses = uses ? uses : g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (S_ISREG(file->st_mode) && use > use_of(file))
        g_hash_table_insert(uses, identity(file), GINT_TO_POINTER(use));
}

void input_note(const char *path)
{
    struct stat file;
    if (stat(path, &file) == 0)
        note(&file, USE_INPUT);
    if (listener.hear)
        listener.hear(path, listener.data);
}

void input_note_descriptor(int descriptor)
{
    struct stat file;
    if (fstat(descriptor, &file) == 0)
        note(&file, USE_INPUT);
}

void input_exempt(const char *path)
{
    struct stat file;
    if (stat(path, &file) == 0)
        note(&file, USE_OUTPUT);
}

bool is_input(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && use_of(&file) == USE_INPUT;
}

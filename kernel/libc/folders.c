/* Directory streams. A program's DIR is the address of the entry that readdir fills, in its own memory. */
#include "kernel/libc/descriptors.h"

#include <dirent.h>

struct folder {
    struct dirent *entry;
    char **names;
    int count, next; /* . and .. come before the names */
};

static void free_folder(void *folder)
{
    g_strfreev(((struct folder *)folder)->names);
    g_free(folder);
}

static void *copy_folder(const void *folder, G_GNUC_UNUSED void *nothing)
{
    struct folder *copy = g_memdup2(folder, sizeof *copy);
    copy->names = g_strdupv(copy->names);
    return copy;
}

GPtrArray *folders_copy(const GPtrArray *folders)
{
    return folders ? g_ptr_array_copy((GPtrArray *)folders, copy_folder, NULL) : NULL;
}

LIBC(void *, opendir, (const char *path))
{
    struct rank *rank = SYSTEM_CALL("opendir");
    struct process *process = rank->process;
    if (!process->folders)
        process->folders = g_ptr_array_new_with_free_func(free_folder);
    struct folder folder = {.next = -2};
    folder.count =
        process->folders->len < FILE_MOST_DESCRIPTORS ? file_list(rank, path, &folder.names) : -EMFILE;
    if (posix_result(folder.count) < 0)
        return NULL;
    struct folder *kept = g_memdup2(&folder, sizeof folder);
    g_ptr_array_add(process->folders, kept);
    return kept->entry = library_alloc(sizeof *kept->entry);
}

static struct folder *folder_of(const void *stream)
{
    const GPtrArray *folders = current_process()->folders;
    for (unsigned i = 0; folders && i < folders->len; i++) {
        if (((struct folder *)folders->pdata[i])->entry == stream)
            return folders->pdata[i];
    }
    crash_now(SIGABRT, "use of a directory stream that is not open");
}

LIBC(struct dirent *, readdir, (void *stream))
{
    struct folder *folder = folder_of(stream);
    if (folder->next >= folder->count)
        return NULL;
    int index = folder->next++;
    struct dirent *entry = folder->entry;
    *entry = (struct dirent){
        .d_ino = (ino_t)index + 3, .d_reclen = sizeof *entry, .d_type = index < 0 ? DT_DIR : DT_UNKNOWN};
    g_strlcpy(entry->d_name,
              index >= 0    ? folder->names[index]
              : index == -1 ? ".."
                            : ".",
              sizeof entry->d_name);
    return entry;
}

LIBC(int, readdir_r, (void *stream, struct dirent *entry, struct dirent **result))
{
    const struct dirent *next = t3e_libc_readdir(stream);
    *result = next ? memcpy(entry, next, sizeof *entry) : NULL;
    return 0;
}

LIBC(void, rewinddir, (void *stream))
{
    folder_of(stream)->next = -2;
}

LIBC(long, telldir, (void *stream))
{
    return folder_of(stream)->next + 2L;
}

LIBC(void, seekdir, (void *stream, long place))
{
    struct folder *folder = folder_of(stream);
    folder->next = (int)CLAMP(place, 0, folder->count + 2L) - 2;
}

LIBC(int, dirfd, (void))
{
    return (int)posix_result(-ENOTSUP);
}

LIBC(int, closedir, (void *stream))
{
    g_ptr_array_remove(current_process()->folders, folder_of(stream));
    rank_take_back(current_rank(), stream);
    return 0;
}

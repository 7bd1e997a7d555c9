#include "kernel/syscalls/undo.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static const off_t MOST_COPIED_BYTES = (off_t)1 << 30;

/* One step of going back: a path as it was, or a folder that was renamed. */
struct original {
    char *path;
    char *renamed_from; /* NULL unless it is a folder's rename */
    struct stat status; /* st_mode is 0 if nothing was there */
    off_t copy_at;      /* of a file's contents or a link's text, among the copies */
};

/* What t3e last left at a path. */
struct left {
    bool exists;
    uint64_t device, inode;
};

/* And in a file, under any name. */
struct stamp {
    uint64_t device, inode;
    off_t size;
    struct timespec changed;
    mode_t mode;
};

static struct {
    GArray *originals;
    GHashTable *paths;  /* to struct left */
    GHashTable *stamps; /* a set */
    FILE *copies;       /* NULL until it is needed */
    off_t copied_bytes;
    char *obstacle; /* the first reason why there is no way back, or NULL */
} record;

static unsigned hash_stamp(const void *stamp)
{
    return (unsigned)((const struct stamp *)stamp)->inode;
}

static int same_file(const void *a, const void *b)
{
    const struct stamp *x = a, *y = b;
    return x->device == y->device && x->inode == y->inode;
}

static void clear_original(void *original)
{
    g_free(((struct original *)original)->path);
    g_free(((struct original *)original)->renamed_from);
}

void undo_stop(void)
{
    g_clear_pointer(&record.originals, g_array_unref);
    g_clear_pointer(&record.paths, g_hash_table_unref);
    g_clear_pointer(&record.stamps, g_hash_table_unref);
    g_clear_pointer(&record.copies, fclose);
    g_clear_pointer(&record.obstacle, g_free);
    record.copied_bytes = 0;
}

void undo_start(void)
{
    undo_stop();
    record.originals = g_array_new(false, false, sizeof(struct original));
    g_array_set_clear_func(record.originals, clear_original);
    record.paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    record.stamps = g_hash_table_new_full(hash_stamp, same_file, g_free, NULL);
}

/* One spelling for each place. NULL if its folder does not exist, so that nothing can happen there. */
static char *real_path(const char *path, bool follow)
{
    char *whole = follow ? realpath(path, NULL) : NULL;
    if (whole)
        return whole;
    g_autofree char *name = g_path_get_basename(path), *plain = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(g_str_has_suffix(path, "/") ? plain : path);
    g_autofree char *real_folder = realpath(folder, NULL);
    return real_folder ? g_canonicalize_filename(name, real_folder) : NULL;
}

static void obstruct(const char *path, const char *why)
{
    if (!record.obstacle)
        record.obstacle = g_strdup_printf("%s %s", path, why);
}

static const char changed_by_another[] = "was changed by someone else, and going back would undo that";

/* A folder's time changes with its entries, which are followed one by one instead. */
static struct stamp stamp_of(const struct stat *status)
{
    struct stamp stamp = {status->st_dev, status->st_ino, .mode = status->st_mode};
    if (!S_ISDIR(status->st_mode)) {
        stamp.size = status->st_size;
        stamp.changed = status->st_mtim;
    }
    return stamp;
}

static bool has_its_stamp(const struct stat *status)
{
    struct stamp now = stamp_of(status);
    const struct stamp *last = g_hash_table_lookup(record.stamps, &now);
    return !last ||
           (last->size == now.size && last->mode == now.mode && last->changed.tv_sec == now.changed.tv_sec &&
            last->changed.tv_nsec == now.changed.tv_nsec);
}

static void set_stamp(const struct stat *status)
{
    struct stamp now = stamp_of(status), *last = g_hash_table_lookup(record.stamps, &now);
    if (last)
        *last = now;
    else
        g_hash_table_add(record.stamps, g_memdup2(&now, sizeof now));
}

static bool is_as_left(const char *path, const struct left *left)
{
    struct stat status;
    if (lstat(path, &status) < 0)
        return !left->exists;
    return left->exists && status.st_dev == left->device && status.st_ino == left->inode &&
           has_its_stamp(&status);
}

static void note_left(const char *path)
{
    struct stat status = {0};
    bool exists = lstat(path, &status) == 0;
    if (exists)
        set_stamp(&status);
    g_hash_table_insert(record.paths, g_strdup(path),
                        g_memdup2(&(struct left){exists, status.st_dev, status.st_ino}, sizeof(struct left)));
}

static bool copy_bytes(int to, int from, off_t at, off_t bytes)
{
    for (off_t end = at + bytes; at < end;) {
        if (sendfile(to, from, &at, (size_t)(end - at)) <= 0)
            return false;
    }
    return true;
}

static bool keep_contents(struct original *original)
{
    off_t bytes = original->status.st_size;
    record.copies = record.copies ? record.copies : tmpfile();
    if (!record.copies || record.copied_bytes + bytes > MOST_COPIED_BYTES)
        return false;
    original->copy_at = record.copied_bytes;
    record.copied_bytes += bytes;
    if (S_ISLNK(original->status.st_mode)) {
        g_autofree char *text = g_file_read_link(original->path, NULL);
        return text && write(fileno(record.copies), text, bytes) == bytes;
    }
    int file = open(original->path, O_RDONLY | O_CLOEXEC);
    bool whole = file >= 0 && copy_bytes(fileno(record.copies), file, 0, bytes);
    if (file >= 0)
        close(file);
    return whole;
}

void undo_before(const char *given, bool follow)
{
    g_autofree char *path = record.paths ? real_path(given, follow) : NULL;
    const struct left *left = path ? g_hash_table_lookup(record.paths, path) : NULL;
    if (left && !is_as_left(path, left))
        obstruct(path, changed_by_another);
    if (!path || left)
        return;
    struct original original = {path};
    mode_t mode = lstat(path, &original.status) == 0 ? original.status.st_mode : 0;
    if (mode && !S_ISREG(mode) && !S_ISLNK(mode) && !S_ISDIR(mode))
        return; /* such as /dev/null */
    if ((S_ISREG(mode) || S_ISLNK(mode)) && !record.obstacle && !keep_contents(&original))
        obstruct(path, "was changed, and t3e could keep no copy of it: it keeps 1G at most");
    note_left(path);
    original.path = g_steal_pointer(&path);
    g_array_append_val(record.originals, original);
}

void undo_after(const char *given, bool follow)
{
    g_autofree char *path = record.paths ? real_path(given, follow) : NULL;
    if (path && g_hash_table_contains(record.paths, path))
        note_left(path);
}

void undo_before_write(int descriptor)
{
    struct stat status;
    if (!record.paths || fstat(descriptor, &status) < 0 || has_its_stamp(&status))
        return;
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", descriptor),
                    *path = g_file_read_link(link, NULL);
    obstruct(path ? path : link, changed_by_another);
}

void undo_after_write(int descriptor)
{
    struct stat status;
    if (record.paths && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        set_stamp(&status);
}

/* What is known of a renamed folder's entries goes with it. */
static void move_entries(const char *from, const char *to)
{
    g_autofree char *inside = g_strconcat(from, "/", NULL);
    g_autoptr(GList) paths = g_hash_table_get_keys(record.paths);
    for (const GList *link = paths; link; link = link->next) {
        void *old, *left;
        if (!g_str_has_prefix(link->data, inside))
            continue;
        g_hash_table_steal_extended(record.paths, link->data, &old, &left);
        g_hash_table_insert(record.paths, g_build_filename(to, (char *)old + strlen(inside), NULL), left);
        g_free(old);
    }
}

void undo_after_rename(const char *given_from, const char *given_to)
{
    g_autofree char *from = record.paths ? real_path(given_from, false) : NULL;
    g_autofree char *to = from ? real_path(given_to, false) : NULL;
    struct stat status;
    if (to && lstat(to, &status) == 0 && S_ISDIR(status.st_mode)) {
        g_array_append_val(record.originals, ((struct original){g_strdup(to), g_strdup(from)}));
        move_entries(from, to);
    }
    undo_after(given_from, false);
    undo_after(given_to, false);
}

static struct original *original_at(unsigned index)
{
    return &g_array_index(record.originals, struct original, index);
}

/* A folder that t3e made is to be removed, so it must hold nothing of anyone else's. */
static void check_entries(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!g_hash_table_contains(record.paths, path))
            obstruct(path, "was made by someone else, in a folder that going back would remove");
    }
}

static bool is_renamed_into(const char *path)
{
    for (unsigned i = 0; i < record.originals->len; i++) {
        if (original_at(i)->renamed_from && g_str_equal(original_at(i)->path, path))
            return true;
    }
    return false;
}

/* What it finds now may be put right, so only what was found along the way is remembered. */
bool undo_check(GError **error)
{
    if (record.obstacle)
        return fail(error, "%s", record.obstacle);
    g_autoptr(GList) paths =
        record.paths ? g_list_sort(g_hash_table_get_keys(record.paths), (GCompareFunc)strcmp) : NULL;
    for (const GList *link = paths; link; link = link->next) {
        if (!is_as_left(link->data, g_hash_table_lookup(record.paths, link->data)))
            obstruct(link->data, changed_by_another);
    }
    for (unsigned i = 0; paths && i < record.originals->len; i++) {
        const struct original *original = original_at(i);
        if (!original->status.st_mode && g_file_test(original->path, G_FILE_TEST_IS_DIR) &&
            !is_renamed_into(original->path))
            check_entries(original->path);
    }
    g_autofree char *obstacle = g_steal_pointer(&record.obstacle);
    return !obstacle || fail(error, "%s", obstacle);
}

/* For g_free. */
static char *read_copy(const struct original *original)
{
    char *text = g_malloc0(original->status.st_size + 1);
    if (pread(fileno(record.copies), text, original->status.st_size, original->copy_at) < 0)
        *text = '\0';
    return text;
}

/* A file that is still the same one is rewritten where it is, which keeps its other names. */
static bool restore(const struct original *original)
{
    const struct stat *old = &original->status;
    const char *path = original->path;
    if (original->renamed_from)
        return rename(path, original->renamed_from) == 0;
    struct stat now;
    bool exists = lstat(path, &now) == 0;
    bool stays = exists && (now.st_mode & S_IFMT) == (old->st_mode & S_IFMT) &&
                 (S_ISDIR(now.st_mode) || (S_ISREG(now.st_mode) && now.st_ino == old->st_ino));
    if (exists && !stays && remove(path) < 0)
        return false;
    if (!old->st_mode)
        return true;
    if (S_ISLNK(old->st_mode)) {
        g_autofree char *text = read_copy(original);
        return symlink(text, path) == 0;
    }
    if (S_ISDIR(old->st_mode))
        return (stays || mkdir(path, 0700) == 0) && chmod(path, old->st_mode & 07777) == 0;
    chmod(path, 0600);
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    bool whole = copy_bytes(file, fileno(record.copies), original->copy_at, old->st_size) &&
                 fchmod(file, old->st_mode & 07777) == 0 &&
                 futimens(file, (struct timespec[]){old->st_atim, old->st_mtim}) == 0;
    return close(file) == 0 && whole;
}

bool undo_all(GError **error)
{
    bool whole = true;
    for (unsigned i = record.originals ? record.originals->len : 0; i--;) {
        if (!restore(original_at(i)) && whole)
            whole = fail(error, "cannot put %s back as it was: %s", original_at(i)->path, g_strerror(errno));
    }
    if (record.originals)
        undo_start();
    return whole;
}

bool undo_has(const char *given)
{
    g_autofree char *path = record.paths ? real_path(given, true) : NULL;
    return path && g_hash_table_contains(record.paths, path);
}

void undo_each(void (*visit)(const char *path, bool existed, const char *digest, void *data), void *data)
{
    for (unsigned i = 0; record.originals && i < record.originals->len; i++) {
        const struct original *original = original_at(i);
        bool is_copied = S_ISREG(original->status.st_mode) && record.copies;
        g_autofree char *contents = is_copied ? read_copy(original) : NULL;
        g_autofree char *digest =
            is_copied
                ? g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)contents, original->status.st_size)
                : NULL;
        if (!original->renamed_from)
            visit(original->path, original->status.st_mode != 0, digest, data);
    }
}

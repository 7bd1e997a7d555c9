#include "shell/outfile.h"

#include "kernel/syscalls/undo.h"
#include "pe/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool new_files_are_undone;

void outfiles_are_undone(bool are_undone)
{
    new_files_are_undone = are_undone;
}

bool is_same_file(const char *a, const char *b)
{
    struct stat x, y;
    return a && b && stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static bool check_not_input(const char *path, GError **error)
{
    return !is_input(path) ||
           fail(error, "%s is an input of this run of t3e, so it is not overwritten", path);
}

bool outfile_open(struct outfile *file, const char *path, const char *input, GError **error)
{
    if (is_same_file(path, input))
        return fail(error, "%s is an input of this command, so it is not overwritten", path);
    if (!check_not_input(path, error))
        return false;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    bool direct = exists && !S_ISREG(old.st_mode);
    char *target = direct ? NULL : realpath(path, NULL);
    *file = (struct outfile){.path = target ? target : g_strdup(path), .is_undone = new_files_are_undone};
    file->temporary = direct ? NULL : g_strconcat(file->path, ".XXXXXX", NULL);
    int descriptor = direct ? open(path, O_WRONLY | O_CLOEXEC)
                            : g_mkstemp_full(file->temporary, O_WRONLY | O_CLOEXEC,
                                             exists ? (int)(old.st_mode & 0777) : 0666);
    if (descriptor < 0) {
        int cause = errno;
        g_clear_pointer(&file->temporary, g_free);
        outfile_discard(file);
        return fail(error, "cannot write %s: %s", path, g_strerror(cause));
    }
    file->stream = fdopen(descriptor, "w");
    return true;
}

static bool put_in_place(const struct outfile *file)
{
    if (file->is_undone)
        undo_before(file->path, false);
    if (rename(file->temporary, file->path) < 0)
        return false;
    if (file->is_undone)
        undo_after(file->path, false);
    return true;
}

bool outfile_commit(struct outfile *file, GError **error)
{
    bool whole = fflush(file->stream) == 0 && !ferror(file->stream);
    whole &= fclose(g_steal_pointer(&file->stream)) == 0;
    if (!check_not_input(file->path, error)) {
        whole = false;
    } else if (whole && (!file->temporary || put_in_place(file))) {
        g_clear_pointer(&file->temporary, g_free);
        input_exempt(file->path);
    } else {
        whole = fail(error, "cannot write %s: %s", file->path, g_strerror(errno));
    }
    outfile_discard(file);
    return whole;
}

void outfile_discard(struct outfile *file)
{
    g_clear_pointer(&file->stream, fclose);
    if (file->temporary)
        unlink(file->temporary);
    g_clear_pointer(&file->temporary, g_free);
    g_clear_pointer(&file->path, g_free);
}

/* An output file that is complete or absent: it is written beside its place, and renamed when whole. A device
 * or a pipe is written directly. */
#pragma once

#include "pe/base.h"

#include <stdio.h>

struct outfile {
    FILE *stream;
    char *path, *temporary;
    bool is_undone;
};

/* Files that are opened from now on are part of the machine's history, which 'rewind' takes back; or are not.
 */
void outfiles_are_undone(bool are_undone);

/* False if either is NULL or does not exist. */
bool is_same_file(const char *a, const char *b);

/* Fails if it cannot be written, or if it has been read (pe/inputs.h) or is `input`, which may be NULL. One
 * that is read while it is open fails when it is committed. */
bool outfile_open(struct outfile *file, const char *path, const char *input, GError **error);

/* Either ends the file's life. Discarding one that is zeroed or committed does nothing. */
bool outfile_commit(struct outfile *file, GError **error);
void outfile_discard(struct outfile *file);

/* Takes back what the machine has done to the host's files, so that it can be run again from the start.
 *
 * Each path is copied as it was before its first change. What t3e last left there is remembered too, so that
 * a change by anyone else is noticed and never undone. There is one record for the whole emulator, as there
 * is one host. Until undo_start, every function here does nothing. */
#pragma once

#include "pe/base.h"

/* Forgets any earlier record. */
void undo_start(void);
void undo_stop(void);

/* Round any call that may create, change or remove what is at the path. With `follow`, that is the file to
 * which a symbolic link there leads. */
void undo_before(const char *path, bool follow);
void undo_after(const char *path, bool follow);

/* Round a change through a descriptor, which was opened between the two above. */
void undo_before_write(int descriptor);
void undo_after_write(int descriptor);

/* After a rename that succeeded, for which both paths were given to undo_before. */
void undo_after_rename(const char *from, const char *to);

/* Fails, naming the file, if undo_all would lose someone else's change or lacks a copy. */
bool undo_check(GError **error);

/* Puts every path back as it first was, and starts a new record. */
bool undo_all(GError **error);

bool undo_has(const char *path);

/* Visits each path that has been changed, in order. `digest` is the SHA-256 of what it first held, or NULL if
 * it was no file. */
void undo_each(void (*visit)(const char *path, bool existed, const char *digest, void *data), void *data);

/* A rank's table of descriptors, for the files of this folder. */
#pragma once

#include "kernel/syscalls/assistant.h"

/* NULL unless it is open. */
struct host_file *descriptor_file(struct rank *rank, int descriptor);

/* The lowest free one, or -EMFILE. */
int descriptor_find_free(struct rank *rank);

/* Closes what it was. A file of NULL leaves it free. */
void descriptor_set(struct rank *rank, int descriptor, struct host_file *file);

/* A new process shares its parent's open files, and starts with its directory and umask. */
void files_inherit(struct rank *rank, struct rank *parent);

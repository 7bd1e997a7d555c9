/* Attributes, names, error handlers and info objects. The MPI_Win_ calls for the first three are made here
 * too: they need only that a KIND_WIN handle leads to a structure that begins with a struct object. */
#pragma once

#include "ipc/mpi/state.h"

/* The object behind a handle of a communicator, datatype or window. Raises if there is none. */
struct object *object_get(struct mpi_rank *mpi, enum kind kind, int handle);

/* Gives a predefined attribute, such as MPI_WIN_BASE, the value that the program is to be handed. */
void attribute_preset(struct mpi_rank *mpi, struct object *object, int key, void *value);

/* These two call the program's callbacks. Copying returns the first error; deleting raises it. */
int attributes_copy(struct mpi_rank *mpi, const struct object *from, struct object *to);
void attributes_delete(struct mpi_rank *mpi, struct object *object);

void errhandler_assign(struct errhandler **place, struct errhandler *handler);

/* What MPI_FILE_NULL stands for: its handler hears of errors that belong to no open file, and new files
 * inherit it. It starts as MPI_ERRORS_RETURN. */
struct object *null_file(struct mpi_rank *mpi);

/* Empty if it has none. */
const char *object_name(const struct object *object);

/* Drops the name and the handler, once the attributes are deleted. */
void object_clear(struct object *object);

/* NULL for MPI_INFO_NULL, which the other functions take as an empty one. */
struct info *info_get(struct mpi_rank *mpi, MPI_Info handle);
const char *info_value(const struct info *info, const char *key);
void info_set(struct mpi_rank *mpi, struct info *info, const char *key, const char *value);

/* Never NULL. Give it to the program with handle_new(mpi, KIND_INFO, info). */
struct info *info_copy(struct mpi_rank *mpi, const struct info *info);
void info_free(struct info *info);

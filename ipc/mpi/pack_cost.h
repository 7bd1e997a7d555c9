/* What it costs a processor to gather or scatter data that is not in one run. */
#pragma once

#include "ipc/mpi/datatype.h"

/* Beyond the cost of its bytes. */
time_ns buffer_runs_ns(const struct mpi_rank *mpi, struct buffer buffer);

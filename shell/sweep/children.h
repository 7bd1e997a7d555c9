/* Child processes on a libuv loop. Arguments go to them as they are, never through a shell. */
#pragma once

#include "pe/base.h"

#include <uv.h>

struct child {
    uv_process_t process;
    bool running;
    int status; /* 128 + the signal, if one ended it */
};

/* Its output goes to the files "stdout" and "stderr" in `folder`.
 * It may be reused or freed after a children_wait that leaves `running` false. */
bool child_start(struct child *child, uv_loop_t *loop, char **arguments, const char *directory,
                 const char *folder, GError **error);
void child_stop(struct child *child);

/* Returns when a child has ended, or after a tenth of a second. */
void children_wait(uv_loop_t *loop);

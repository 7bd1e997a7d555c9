#include "kernel/proc/context.h"

#include "kernel/libc/variables.h"
#include "pe/cost/library.h"
#include "pe/names.h"

struct program_app *context_new(const struct program_app *model, struct program *program, const char *name)
{
    struct machine *machine = model->app.machine;
    struct program_app *own = g_new(struct program_app, 1);
    *own = (struct program_app){.app = {.name = name_intern(name),
                                        .user = model->app.user,
                                        .size = 1,
                                        .nice = model->app.nice,
                                        .on_command_pe = model->app.on_command_pe,
                                        .apid = model->app.apid,
                                        .machine = machine},
                                .program = program,
                                .terminal = model->terminal,
                                .strace = model->strace,
                                .local_call_ns = model->local_call_ns,
                                .is_context = true};
    bool has_room = world_init(&own->world, machine->transport, machine->params, 1);
    own->world.warn = model->world.warn;
    own->world.failed = model->world.failed;
    own->world.flush = process_flush;
    if (has_room)
        return own;
    context_free(own);
    return NULL;
}

bool context_load(struct program_app *context, char *const *arguments, char *const *environment,
                  GError **error)
{
    enum { LIBRARY_BYTES = 512 << 20 };
    const struct params *params = context->app.machine->params;
    int64_t memory_bytes =
        MAX(params_integer(params, "pe.memory"), params_integer(params, "pe.large_memory"));
    context->arguments = g_strdupv((char **)arguments);
    context->environment = g_strdupv((char **)environment);
    struct image_sizes sizes = {params_integer(params, "pe.stack"), variables_size(arguments, environment),
                                2 * (size_t)MIN(memory_bytes, INT64_C(16) << 30) + LIBRARY_BYTES};
    return image_load(&context_rank(context)->image, context->program, sizes, error);
}

void context_free(struct program_app *context)
{
    process_destroy(context_rank(context));
    world_destroy(&context->world);
    g_strfreev(context->arguments);
    g_strfreev(context->environment);
    g_free(context);
}

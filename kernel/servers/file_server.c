#include "kernel/servers/file_server.h"

#include "kernel/servers/servers.h"

PARAM(place, "servers.file", PARAM_TEXT, "os:3", "Where the file server runs; a list splits it");
COST(file_open, "400us", "at the file server to open a file");
COST(file_close, "170us", "at the file server to close one");
COST(file_stat, "150us", "at the file server for stat, access and the like");
COST(file_change, "300us", "at the file server for unlink, rename, mkdir and the like");
COST(file_data, "150us", "at the file server to start a read or write");
COST(file_copy, "3us", "at the file server for each K that is read or written");
COST(file_pipe, "60us", "at the file server to make, read or write a pipe");
COST(file_done, "80us", "at the file server to finish a read or write");

enum { DONE = FILE_SERVICES, OPERATIONS };

struct file_server {
    struct server *server;
    struct disk_server *disks;
    time_ns copy_ns;
    struct operation operations[OPERATIONS];
};

static struct file_request *request_of(struct rpc *rpc)
{
    return OWNER(rpc, struct file_request, rpc);
}

static void act(struct file_request *request)
{
    if (request->act)
        request->act(request, request->rpc.port->endpoint.pe);
}

static void serve_here(G_GNUC_UNUSED struct server *server, struct rpc *rpc)
{
    act(request_of(rpc));
    rpc_reply(rpc);
}

static void go_to_disk(struct file_server *files, struct file_request *request, bool writes)
{
    request->transfer =
        (struct transfer){.request = &request->rpc,
                          .bytes = request->bytes,
                          .writes = writes,
                          .key = request->file + (uint32_t)(request->offset / FILE_STRIPE_BYTES),
                          .file_done = &files->operations[DONE]};
    disk_server_take(files->disks, request->rpc.port, &request->transfer);
}

static void serve_read(struct server *server, struct rpc *rpc)
{
    struct file_request *request = request_of(rpc);
    act(request);
    rpc->reply_bytes = request->bytes;
    if (request->bytes)
        go_to_disk(server->state, request, false);
    else
        rpc_reply(rpc);
}

static void serve_write(struct server *server, struct rpc *rpc)
{
    go_to_disk(server->state, request_of(rpc), true);
}

static void serve_done(G_GNUC_UNUSED struct server *server, struct rpc *step)
{
    struct transfer *transfer = transfer_of(step);
    if (transfer->writes)
        act(request_of(transfer->request));
    rpc_reply(transfer->request);
}

static const struct operation operations[OPERATIONS] = {
    [FILE_OPEN] = {"file open", 0, serve_here, "costs.file_open"},
    [FILE_CLOSE] = {"file close", 0, serve_here, "costs.file_close"},
    [FILE_STAT] = {"file stat", 0, serve_here, "costs.file_stat"},
    [FILE_CHANGE] = {"file change", 0, serve_here, "costs.file_change"},
    [FILE_READ] = {"file read", 0, serve_read, "costs.file_data"},
    [FILE_WRITE] = {"file write", 0, serve_write, "costs.file_data"},
    [FILE_PIPE] = {"file pipe", 0, serve_here, "costs.file_pipe"},
    [DONE] = {"file done", 0, serve_done, "costs.file_done"},
};

void file_server_call(struct file_server *files, struct port *from, struct file_request *request,
                      enum file_service service)
{
    struct rpc *rpc = &request->rpc;
    rpc->server = server_pick(files->server, request->file);
    rpc->operation = &files->operations[service];
    rpc->buffer_bytes = request->bytes;
    rpc->request_bytes = service == FILE_WRITE ? request->bytes : 0;
    rpc->extra_ns = files->copy_ns * request->bytes / 1024;
    request->transfer.error = 0;
    rpc_call(from, rpc);
}

static void load_costs(struct file_server *files, const struct machine *machine)
{
    operations_load(files->operations, operations, OPERATIONS, machine->params);
    files->copy_ns = params_integer(machine->params, "costs.file_copy");
}

static void hear(struct machine *machine, void *state, const struct notice *notice)
{
    if (notice->kind == NOTICE_SETTINGS_CHANGED)
        load_costs(state, machine);
}

static bool create(struct machine *machine, void *state, GError **error)
{
    struct file_server *files = state;
    load_costs(files, machine);
    files->disks = machine_part(machine, "disk");
    files->server = server_start_splittable(machine, "file", files, error);
    return files->server != NULL;
}

MACHINE_PART(file, "file", -10, sizeof(struct file_server), create, hear);

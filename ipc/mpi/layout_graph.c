/* Graph topologies: those that every rank describes whole, and distributed ones. */
#include "ipc/mpi/layout.h"

#include <string.h>

static void check_node(struct mpi_rank *mpi, int node, int nodes)
{
    MPI_REQUIRE(node >= 0 && node < nodes, MPI_ERR_RANK, "there is no node %d in a graph of %d", node, nodes);
}

static int first_edge(const int index[], int node)
{
    return node ? index[node - 1] : 0;
}

static void check_graph(struct mpi_rank *mpi, const struct comm *comm, int nodes, const int index[],
                        const int edges[])
{
    MPI_REQUIRE(nodes >= 0 && nodes <= comm->size, MPI_ERR_TOPOLOGY,
                "a graph on %d ranks cannot have %d nodes", comm->size, nodes);
    for (int node = 0; node < nodes; node++)
        MPI_REQUIRE(OUT(index)[node] >= first_edge(index, node), MPI_ERR_ARG, "the index falls at node %d",
                    node);
    for (int edge = 0; edge < first_edge(index, nodes); edge++)
        check_node(mpi, OUT(edges)[edge], nodes);
}

int MPI_Graph_create(MPI_Comm comm, int nodes, const int index[], const int edges[],
                     G_GNUC_UNUSED int reorder, MPI_Comm *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = intracomm_get(mpi, comm);
    check_graph(mpi, parent, nodes, index, edges);
    struct comm *child = comm_of_first(mpi, parent, nodes);
    if (child) {
        int first = first_edge(index, child->rank), degree = index[child->rank] - first, *rest;
        int edge_count = index[nodes - 1];
        struct comm_layout *graph =
            layout_new(mpi, MPI_GRAPH, degree, degree, (int64_t)nodes + edge_count, &rest);
        graph->nodes = nodes;
        graph->index = memcpy(rest, index, nodes * sizeof *index);
        graph->edges = rest + nodes;
        give_ints(mpi, graph->edges, edge_count, edges, edge_count);
        for (int i = 0; i < degree; i++)
            graph->sources[i] = graph->destinations[i] = edges[first + i];
        child->layout = graph;
    }
    *OUT(made) = comm_publish(mpi, child, parent);
    return MPI_SUCCESS;
}

int MPI_Graph_map(MPI_Comm comm, int nodes, const int index[], const int edges[], int *rank)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm *parent = intracomm_get(mpi, comm);
    check_graph(mpi, parent, nodes, index, edges);
    *OUT(rank) = parent->rank < nodes ? parent->rank : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

int MPI_Graphdims_get(MPI_Comm comm, int *nodes, int *edges)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm_layout *graph = layout_get(mpi, comm_get(mpi, comm), MPI_GRAPH);
    *OUT(nodes) = graph->nodes;
    *OUT(edges) = first_edge(graph->index, graph->nodes);
    return MPI_SUCCESS;
}

int MPI_Graph_get(MPI_Comm comm, int most_nodes, int most_edges, int index[], int edges[])
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm_layout *graph = layout_get(mpi, comm_get(mpi, comm), MPI_GRAPH);
    give_ints(mpi, index, most_nodes, graph->index, graph->nodes);
    give_ints(mpi, edges, most_edges, graph->edges, first_edge(graph->index, graph->nodes));
    return MPI_SUCCESS;
}

int MPI_Graph_neighbors_count(MPI_Comm comm, int rank, int *count)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm_layout *graph = layout_get(mpi, comm_get(mpi, comm), MPI_GRAPH);
    check_node(mpi, rank, graph->nodes);
    *OUT(count) = graph->index[rank] - first_edge(graph->index, rank);
    return MPI_SUCCESS;
}

int MPI_Graph_neighbors(MPI_Comm comm, int rank, int most, int neighbors[])
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm_layout *graph = layout_get(mpi, comm_get(mpi, comm), MPI_GRAPH);
    check_node(mpi, rank, graph->nodes);
    int first = first_edge(graph->index, rank);
    give_ints(mpi, neighbors, most, graph->edges + first, graph->index[rank] - first);
    return MPI_SUCCESS;
}

static void check_ends(struct mpi_rank *mpi, const struct comm *comm, int64_t count, const int nodes[],
                       const int *weights)
{
    MPI_REQUIRE(count >= 0 && count <= INT_MAX / 2, MPI_ERR_ARG, "the degree is %" PRId64, count);
    MPI_REQUIRE(!count || (weights && weights != MPI_WEIGHTS_EMPTY), MPI_ERR_ARG,
                "the edges have no weights");
    for (int i = 0; i < count; i++) {
        check_node(mpi, OUT(nodes)[i], comm->size);
        MPI_REQUIRE(weights == MPI_UNWEIGHTED || weights[i] >= 0, MPI_ERR_ARG, "a weight is %d", weights[i]);
    }
}

static struct comm_layout *distributed_new(struct mpi_rank *mpi, int in, int out, bool weighted)
{
    int *rest;
    struct comm_layout *graph = layout_new(mpi, MPI_DIST_GRAPH, in, out, weighted ? in + out : 0, &rest);
    graph->source_weights = weighted ? rest : NULL;
    graph->destination_weights = weighted ? rest + in : NULL;
    return graph;
}

int MPI_Dist_graph_create_adjacent(MPI_Comm comm, int in, const int sources[], const int *source_weights,
                                   int out, const int destinations[], const int *destination_weights,
                                   MPI_Info info, G_GNUC_UNUSED int reorder, MPI_Comm *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = intracomm_get(mpi, comm);
    bool weighted = source_weights != MPI_UNWEIGHTED;
    info_get(mpi, info);
    MPI_REQUIRE(weighted == (destination_weights != MPI_UNWEIGHTED), MPI_ERR_ARG,
                "only one of the two lists of weights is MPI_UNWEIGHTED");
    check_ends(mpi, parent, in, sources, source_weights);
    check_ends(mpi, parent, out, destinations, destination_weights);
    struct comm *child = comm_of_first(mpi, parent, parent->size);
    struct comm_layout *graph = child->layout = distributed_new(mpi, in, out, weighted);
    give_ints(mpi, graph->sources, in, sources, in);
    give_ints(mpi, graph->destinations, out, destinations, out);
    if (weighted) {
        give_ints(mpi, graph->source_weights, in, source_weights, in);
        give_ints(mpi, graph->destination_weights, out, destination_weights, out);
    }
    *OUT(made) = comm_publish(mpi, child, parent);
    return MPI_SUCCESS;
}

/* An edge as one of its ends hears of it. */
struct edge_end {
    int owner, other, weight;
    int is_incoming;
};

/* Each rank learns how many ends are its own, posts that many receives, and then sends those that it knows.
 */
static struct comm_layout *deal_ends(struct mpi_rank *mpi, struct comm *comm, const struct edge_end *known,
                                     int count, bool weighted)
{
    SCRATCH int *counts = mpi_alloc(mpi, comm->size * sizeof *counts);
    for (int i = 0; i < count; i++)
        counts[known[i].owner]++;
    coll_sum(mpi, comm, counts, comm->size);
    int own = counts[comm->rank], in = 0, out = 0;
    SCRATCH struct edge_end *ends = mpi_alloc(mpi, own * sizeof *ends);
    SCRATCH struct request *receives = mpi_alloc(mpi, own * sizeof *receives);
    for (int i = 0; i < own; i++) {
        transfer_init(&receives[i], mpi, comm, CHANNEL_SETUP, buffer_of_bytes(&ends[i], sizeof *ends),
                      MPI_ANY_SOURCE, TAG_EDGE);
        transfer_receive(&receives[i], task_now(&mpi->rank->task));
    }
    for (int i = 0; i < count; i++)
        mpi_send_bytes(mpi, comm, CHANNEL_SETUP, &known[i], sizeof *known, known[i].owner, TAG_EDGE);
    for (int i = 0; i < own; i++) {
        request_wait(&receives[i]);
        in += ends[i].is_incoming;
    }
    struct comm_layout *graph = distributed_new(mpi, in, own - in, weighted);
    in = 0;
    for (const struct edge_end *end = ends; end < ends + own; end++) {
        int place = end->is_incoming ? in++ : out++;
        (end->is_incoming ? graph->sources : graph->destinations)[place] = end->other;
        if (weighted)
            (end->is_incoming ? graph->source_weights : graph->destination_weights)[place] = end->weight;
    }
    return graph;
}

int MPI_Dist_graph_create(MPI_Comm comm, int count, const int sources[], const int degrees[],
                          const int destinations[], const int *weights, MPI_Info info,
                          G_GNUC_UNUSED int reorder, MPI_Comm *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = intracomm_get(mpi, comm);
    bool weighted = weights != MPI_UNWEIGHTED;
    int64_t edges = 0;
    info_get(mpi, info);
    check_ends(mpi, parent, count, sources, MPI_UNWEIGHTED);
    for (int i = 0; i < count; edges += degrees[i++])
        MPI_REQUIRE(OUT(degrees)[i] >= 0, MPI_ERR_ARG, "a degree is %d", degrees[i]);
    check_ends(mpi, parent, edges, destinations, weights);
    SCRATCH struct edge_end *known = mpi_alloc(mpi, 2 * edges * sizeof *known);
    for (int i = 0, edge = 0; i < count; i++) {
        for (int end = edge + degrees[i]; edge < end; edge++) {
            int weight = weighted ? weights[edge] : 1;
            known[2 * edge] = (struct edge_end){sources[i], destinations[edge], weight, false};
            known[2 * edge + 1] = (struct edge_end){destinations[edge], sources[i], weight, true};
        }
    }
    struct comm *child = comm_of_first(mpi, parent, parent->size);
    child->layout = deal_ends(mpi, child, known, (int)(2 * edges), weighted);
    *OUT(made) = comm_publish(mpi, child, parent);
    return MPI_SUCCESS;
}

int MPI_Dist_graph_neighbors_count(MPI_Comm comm, int *in, int *out, int *weighted)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm_layout *graph = layout_get(mpi, comm_get(mpi, comm), MPI_DIST_GRAPH);
    *OUT(in) = graph->in;
    *OUT(out) = graph->out;
    *OUT(weighted) = graph->source_weights != NULL;
    return MPI_SUCCESS;
}

int MPI_Dist_graph_neighbors(MPI_Comm comm, int most_in, int sources[], int *source_weights, int most_out,
                             int destinations[], int *destination_weights)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm_layout *graph = layout_get(mpi, comm_get(mpi, comm), MPI_DIST_GRAPH);
    give_ints(mpi, sources, most_in, graph->sources, graph->in);
    give_ints(mpi, destinations, most_out, graph->destinations, graph->out);
    if (graph->source_weights && source_weights != MPI_UNWEIGHTED)
        give_ints(mpi, source_weights, most_in, graph->source_weights, graph->in);
    if (graph->destination_weights && destination_weights != MPI_UNWEIGHTED)
        give_ints(mpi, destination_weights, most_out, graph->destination_weights, graph->out);
    return MPI_SUCCESS;
}

# shellcheck shell=bash

# passes NAME SIZE...: the program, which checks itself, gets to its end on each number of PEs, both as it is
# and with every message sent by rendezvous.
passes() {
    compile "mpi/$1" -Wall -Werror
    for size in "${@:2}"; do
        for limit in 64K 0; do
            exits 0 t3e --set mpi.eager_limit=$limit mpprun -n "$size" "./$1"
            says out checked
        done
    done
}

test_sends_receives_probes_and_requests() {
    passes messages 1 2 5
}

test_datatypes_follow_their_type_maps() {
    passes datatypes 1 2
}

test_groups_communicators_and_topologies() {
    passes communicators 2 3 8 21
}

test_attributes_info_and_error_handlers() {
    passes objects 1 2
}

test_polling_moves_time_on_without_counting() {
    for name in messages objects; do
        compile mpi/$name --no-count
        exits 0 t3e mpprun -n 2 --time 1s ./$name
    done
}

test_random_traffic_keeps_its_order() {
    compile mpi/traffic
    for setting in mpi.eager_memory=16M mpi.eager_memory=10K network.model=packet; do
        exits 0 t3e --set $setting mpprun -n 12 ./traffic 6
        says out checked
    done
}

test_messages_follow_ranks_that_are_moved_or_paused() {
    compile mpi/traffic
    results -m t3e:32 -c 'mpprun -n 8 ./traffic 400 & run 15ms; migrate 1 16; run 3ms; migrate 1 4; wait 1; ps -a'
    holds '.[-1].apps[0] | .state == "exited" and .exit_status == 0 and .base == 4'
    results -m t3e:8 --set sched.gang=2 -c 'mpprun -n 8 ./traffic 100 & mpprun -n 8 ./traffic 100 & wait; ps -a'
    holds '[.[-1].apps[].exit_status] == [0, 0]'
}

test_kills_with_messages_in_flight() {
    compile mpi/traffic
    for step in $(seq 20); do
        echo "mpprun -n 6 ./traffic 100000 & run $((10000 + 137 * step))us; kill $step; wait"
    done >script
    echo 'mpprun -n 6 ./traffic 3; ps -a' >>script
    results -m t3e:8 -f script
    holds '[.[-1].apps[].state] == [range(20) | "killed"] + ["exited"]'
}

test_mistakes_are_named() {
    compile mpi/mistakes
    exits 1 t3e mpprun -n 2 ./mistakes early
    says err "in MPI_Comm_size: MPI_Init has not been called"
    exits 1 t3e mpprun -n 2 ./mistakes swapped
    says err "the argument for the communicator is a handle of another kind: datatype (MPI_ERR_COMM)"
    exits 1 t3e mpprun -n 2 ./mistakes rank
    says err "rank 1, in MPI_Send: the destination is 2, but the ranks are 0 to 1"
    exits 124 t3e mpprun -n 2 ./mistakes tags
    says err MPI_Waitall "tag 2, on solver"
    for bytes in 8 4096 100000; do
        exits 1 t3e mpprun -n 2 ./mistakes truncate $bytes
        says err "rank 0 sent $bytes bytes with tag 3, but the receive has room for only $((bytes - 1))"
        exits 139 t3e mpprun -n 2 ./mistakes bad-send $bytes
        says err "rank 0's send buffer"
        exits 139 t3e mpprun -n 2 ./mistakes bad-receive $bytes
        says err "rank 1's receive buffer"
    done
}

test_only_short_messages_are_buffered() {
    compile mpi/mistakes
    exits 0 t3e mpprun -n 2 ./mistakes both-send 65535
    exits 124 t3e mpprun -n 2 ./mistakes both-send 65536
    says err MPI_Send "tag 4" mpi.eager_limit
    exits 124 t3e mpprun -n 2 ./mistakes flood 1000
    says err mpi.eager_memory
}

test_declared_calls_link_and_others_do_not() {
    {
        echo '#include <mpi.h>'
        echo 'void *calls[] = {'
        grep -oP '^T3E_CALL.*?\KMPI_\w+(?=,( \(|$))' "$ROOT/ipc/mpi/include/mpi.h" | sed 's/.*/&, P&,/'
        echo '}; int main(void) { return sizeof calls < 600 * sizeof *calls; }'
    } >all.c
    t3ecc all.c -o all
    exits 0 t3e mpprun -n 1 ./all
    echo 'int MPI_Comm_spawn(void); int main(void) { return MPI_Comm_spawn(); }' >spawn.c
    exits 1 t3ecc spawn.c
    says err MPI_Comm_spawn
}

# The published figures are 5 us, and 85-90% of 340 MB/s.
test_pingpong_between_neighbours() {
    exits 0 t3e mpprun -n 2 pingpong
    tail -n 1 out | awk '{ exit !($7 >= 4.5 && $7 <= 5.5 && $10 >= 289 && $10 <= 306) }'
    exits 2 t3e mpprun -n 2 pingpong 2
}

test_halo_conserves_heat() {
    for size in 1 2 30; do
        exits 0 t3e mpprun -n "$size" halo 12 4
        says out "heat is conserved"
    done
    exits 2 t3e mpprun -n 2 halo 1 x
}

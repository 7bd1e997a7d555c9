# shellcheck shell=bash

# passes ARGUMENTS...: the program that t3e runs checks itself.
passes() {
    exits 0 t3e "$@"
    says out OK
}

# reported STATUS MISTAKE TEXT...
reported() {
    exits "$1" t3e -m t3e:8 mpprun -n 4 ./mistakes "$2"
    tr -s ' \n' ' ' <err >report
    says report "${@:3}"
}

# nanoseconds RANKS 'ARGUMENTS OF timing' [OPTIONS OF t3e...]
nanoseconds() {
    exits 0 t3e "${@:3}" -c "mpprun -n $1 ./timing $2"
    grep -x '[0-9]*' out
}

# The counts lie on both sides of each change of algorithm and of protocol.
test_every_collective() {
    compile coll/families
    for size in 1 2 3 5 8 13; do
        passes -m t3e:16 mpprun -n "$size" ./families 0 1 30 600
    done
    passes -m t3e:16 mpprun -n 7 ./families 4500
    passes -m t3e:16 --set mpi.eager_limit=0 mpprun -n 11 ./families 0 3
    passes -m t3e:16 --set network.barrier=software --set network.model=packet mpprun -n 9 ./families 3
    passes -m t3e:16 --set network.tree_bandwidth=350 mpprun -n 6 ./families 0 1 600
}

slow_every_collective_on_more_ranks() {
    compile coll/families
    for size in 16 17 31 33; do
        passes mpprun -n "$size" ./families 2 100 4200
    done
}

test_operators_neighbourhoods_and_overlap() {
    compile coll/features
    passes -m t3e:8 mpprun -n 6 ./features
    passes -m t3e:8 --set network.tree_bandwidth=350 mpprun -n 6 ./features
}

test_mistakes_in_collectives() {
    compile coll/mistakes
    reported 1 call "rank 3, in MPI_Barrier: mismatched collectives" "MPI_COMM_WORLD, rank 0 called MPI_Bcast"
    reported 1 root "rank 0 gave the root as 0, not 1"
    reported 1 count "rank 0 gave 4 bytes, not 8"
    reported 1 op "rank 0 gave MPI_SUM, not MPI_MAX"
    reported 1 type "rank 0 gave MPI_INT, not MPI_FLOAT"
    reported 1 communicator "rank 3, in MPI_Barrier" "on another communicator"
    reported 1 block "rank 0, in MPI_Gatherv" "rank 3 sent 8 bytes, but the receive has room for only 4"
    reported 1 nonblocking "rank 0, in MPI_Wait" "rank 3 sent 8 bytes"
    reported 1 undefined "MPI_BAND is not defined on MPI_FLOAT"
    reported 1 no-root "the root is 4, but the ranks are 0 to 3"
    reported 1 in-place "rank 1, in MPI_Reduce" MPI_IN_PLACE
    reported 139 memory "rank 3" "valid memory"
    reported 124 absent MPI_Barrier "for rank 3 to join"
    passes -m t3e:8 mpprun -n 4 ./mistakes returned
}

test_windows() {
    compile coll/windows
    for size in 1 2 5 34; do
        passes -m t3e:40 mpprun -n "$size" ./windows
    done
    passes -m t3e:8 --set network.model=packet mpprun -n 7 ./windows
}

test_mistakes_with_windows() {
    compile coll/mistakes
    reported 1 no-epoch "rank 3, in MPI_Put" "has opened rank 0's window" MPI_ERR_RMA_SYNC
    reported 1 not-locked "it has not locked rank 1's window"
    reported 1 range "bytes 60 to 67 are outside rank 1's window, which has 64"
    reported 1 sizes "the origin's buffer is 8 bytes, but the target's is 4"
    reported 1 mixed "not made of MPI_INT"
    reported 1 still-locked "in MPI_Win_free" "still holds a lock"
    reported 1 shared "PEs share no memory"
    reported 139 bad-window "rank 1's window is not valid memory"
    reported 124 no-post "for rank 0 to call MPI_Win_post"
    reported 124 no-complete "for rank 0 to call MPI_Win_complete"
    reported 124 locks "for the lock of rank 1's window, which rank 1 holds"
}

test_the_hardware_barrier_is_nearly_flat_and_the_software_one_is_not() {
    compile coll/timing
    local few many
    few=$(nanoseconds 8 barrier) many=$(nanoseconds 512 barrier)
    ((few > 1000 && many < 3000 && 10 * many < 17 * few)) || fail "hardware: $few and $many ns"
    # A binomial tree has 3 levels for 8 and 9 for 512.
    few=$(nanoseconds 8 barrier --set network.barrier=software)
    many=$(nanoseconds 512 barrier --set network.barrier=software)
    ((few > 6000 && 10 * many > 25 * few)) || fail "software: $few and $many ns"
    [ "$(nanoseconds 8 barrier --set network.barrier_units=0)" = "$few" ] || fail "a barrier without a unit"
}

test_blue_gene_uses_its_tree_and_barrier_network() {
    compile coll/timing
    local tree torus
    tree=$(nanoseconds 512 allreduce -m bgl512) torus=$(nanoseconds 512 allreduce -m bgl512 --set network.tree_bandwidth=0)
    ((5 * tree < torus)) || fail "$tree ns by the tree, $torus by the torus"
    # 70,000 bytes at 350 MB/s are 200 us.
    tree=$(nanoseconds 16 'bcast 8750' -m bgl512 --set collectives.copy_bandwidth=100000000)
    ((tree > 200000 && tree < 210000)) || fail "a broadcast takes $tree ns"
    # 9 levels up and 9 down, at 1 us each, and 600 ns in the units.
    tree=$(nanoseconds 512 barrier -m bgl512 --set network.barrier_wires=own --set network.tree_hop=1us)
    ((tree >= 18600 && tree < 18800)) || fail "a barrier takes $tree ns"
}

test_a_barrier_tree_is_laid_again_round_a_dead_link() {
    compile coll/families
    local faults='' pe
    for pe in 0 1 2 3; do
        faults+="at +$((pe + 1))ms fault link $pe +y; "
    done
    passes -m t3e:16 -c "mpprun -n 8 ./families 1 1 1 1 & $faults wait; ps -a"
}

# Under the sanitizers, this also shows that nothing is left behind.
test_ranks_are_moved_and_killed_at_any_moment() {
    compile coll/families
    compile coll/windows
    local program moment script
    for program in './families 1 600' './windows 9'; do
        script=''
        for moment in 1 2 3 4 5 6 7 8; do
            script+="mpprun -n 6 --base 0 $program & run $((moment * 1237 + 2000))us; kill $moment; wait; "
        done
        results -m t3e:16 --set network.tree_bandwidth=350 -c "$script mpprun -n 6 --base 0 $program &
            run 4ms; migrate 9 8; wait; ps -a"
        holds '[.[-1].apps[].state] == [range(8) | "killed"] + ["exited"] and .[-1].apps[8].base == 8'
        says err OK
    done
}

test_the_alltoall_program() {
    exits 0 t3e mpprun -n 2 alltoall 1000000 2
    # One stream each way, and the two share a PE's 340 MB/s.
    awk '{ exit !($2 == 2 && $12 > 150 / 2 && $12 < 340 / 2) }' out || fail "$(cat out)"
    exits 0 t3e mpprun -n 20 alltoall 8
    says out "20 ranks, 8 bytes a pair"
    exits 2 t3e mpprun -n 2 alltoall 1k
    says err usage
    exits 1 t3e mpprun -n 2 alltoall 2000000000
    says err "no room"
}

# shellcheck shell=bash

# passes NAME SIZE...: the program, which checks itself, gets to its end on each number of PEs.
passes() {
    compile "shmem/$1" -Wall -Wextra -Werror
    for size in "${@:2}"; do
        exits 0 t3e mpprun -n "$size" "./$1"
        says out checked
    done
}

test_puts_and_gets() {
    passes transfers 1 2 7
}

test_atomics_locks_and_waits() {
    passes atomics 1 2 33
}

test_teams_and_collectives() {
    passes teams 1 2 3 8 13 32
}

test_symmetric_heap() {
    passes heap 2 5
}

test_profiling_names() {
    passes profiled 3
}

test_classic_calls_eureka_and_mpi_together() {
    passes classic 1 2 19
    exits 0 t3e --set network.barrier=software mpprun -n 19 ./classic
}

test_a_wait_sees_what_mpi_puts() {
    passes mixed 2
}

test_headers_suit_old_and_strict_compilers() {
    {
        echo '#define size 1'
        printf '#include <%s.h>\n' mpp/shmem pshmem shmemx
        echo '#undef size'
        echo '#include <mpi.h>'
        echo 'int main(void) { return _my_pe(); }'
    } >old.c
    for standard in c89 gnu89 c99 c11; do
        t3ecc -std="$standard" -Wall -Wextra -pedantic -Werror -c old.c
    done
}

test_every_declared_call_links() {
    printf '#include <%s.h>\n' mpp/shmem pshmem shmemx >all.c
    t3ecc -std=c99 -fsyntax-only -aux-info declared all.c
    {
        echo 'void *calls[] = {'
        grep -oP '\w+(?= \()' declared | sed 's/$/,/'
        echo '}; int main(void) { return sizeof calls < 3000 * sizeof *calls; }'
    } >>all.c
    t3ecc -std=c99 all.c -o all
    exits 0 t3e mpprun -n 1 ./all
}

test_accesses_act_on_arrival_without_the_targets_cpu() {
    compile shmem/timing
    exits 0 t3e mpprun -n 2 ./timing
    # A reply waits for at most two chunks of 8K, and a spin sees a put within shmem.longest_slice, 20 us.
    holds '.[0] | .spin >= 2 and .spin <= 3 and .busy < 60 and .late >= 2 and .late <= 23'
}

# mistake NAME STATUS TEXT...
mistake() {
    exits "$2" t3e mpprun -n 4 ./mistakes "$1"
    says err "${@:3}"
}

test_reading_the_clock_moves_time_on_without_counting() {
    printf '#include <shmemx.h>\nint main(void) { while (shmemx_wtime() < 1e-3) continue; }\n' >spin.c
    t3ecc --no-count spin.c -o spin
    exits 0 t3e mpprun -n 2 --time 1s ./spin
}

test_bad_arguments_are_named() {
    compile shmem/mistakes
    mistake pe 1 "rank 1" shmem_long_p "there is no PE 4: the application has PEs 0 to 3"
    mistake stack 1 "the destination is not symmetric: it is on the stack"
    mistake private 1 "the source is not symmetric: it is private memory"
    mistake past 1 "runs past the end of symmetric memory"
    mistake count 1 "a count of -1 is out of range"
    mistake unmapped 1 "rank 1" shmem_long_get "null, unmapped or read-only"
    mistake constant 1 "rank 1" shmem_long_p "read-only"
    mistake unaligned 1 "not aligned to its 8 bytes"
    mistake stride 1 "a stride is 0"
    mistake context 1 "the context is invalid"
    mistake set 1 "it is not in the active set"
    mistake unlock 1 "does not hold that lock"
    mistake free 1 "not from shmem_malloc"
    mistake lonely 1 "only 1 of 4 ranks made this call"
    mistake sizes 1 "all ranks must allocate and free alike"
    mistake kinds 1 "collectives do not match" shmem_long_max_reduce shmem_long_sum_reduce
    mistake root 1 "the root is 4"
}

test_deadlocks_are_explained() {
    compile shmem/mistakes
    mistake wait 124 shmem_long_wait_until "until words+16 >= 5; it is 0" "for rank 1 to arrive"
    mistake locks 124 "for the lock first_lock, behind rank 1" "for the lock second_lock, behind rank 0"
}

test_one_rank_can_end_all() {
    compile shmem/mistakes
    exits 7 t3e mpprun -n 4 ./mistakes exit
    says out leaving
    results mpprun -n 4 ./mistakes success
    holds '.[0].state == "exited"'
}

test_ranks_move_and_share_pes_with_traffic_under_way() {
    compile shmem/traffic
    for model in message packet; do
        exits 0 t3e --set network.model="$model" -c 'mpprun -n 6 ./traffic 60 & run 3ms; migrate 1 100; run 1100us
            migrate 1 103; run 777us; migrate 1 400; wait'
        says out checked
    done
    exits 0 t3e -m t3e:8 --set sched.gang=2 --set sched.slice=1ms -c 'mpprun -n 8 ./traffic 20 & mpprun -n 8 ./traffic 20 & wait'
    [ "$(grep -c checked out)" = 2 ] || fail "$(cat out err)"
}

test_kills_and_faults_with_traffic_under_way_leave_nothing_behind() {
    passes traffic 6
    compile shmem/heap
    local apid=0
    for delay in $(seq 1000 137 4000); do
        echo "mpprun -n 6 ./traffic 1000000 & run ${delay}us; kill $((++apid))"
    done >script
    echo "mpprun -n 6 ./traffic 1000000 & run 5ms; fault pe 3; wait; repair all; reboot; mpprun -n 6 ./heap; ps -a" >>script
    results -f script
    holds '[.[-1].apps[].state] | .[-2:] == ["pe-fault", "exited"] and (.[:-2] | unique) == ["killed"]'
}

test_eureka_finds_the_key_and_stops_the_others() {
    # Key 61,800 is 88.8% of the way through PE 9's share of 6,250, so all stop about there.
    exits 0 t3e mpprun -n 16 eureka 100000
    says out "PE 9 of 16 found key 61800"
    grep -qE '; (89|9[0-3])\.[0-9]% of' out || fail "$(cat out)"
    exits 0 t3e mpprun -n 5 eureka 1
    says out "found key 0"
    exits 2 t3e mpprun -n 2 eureka many
}

# shellcheck shell=bash
# What is said of a program that goes wrong, and that the console outlives it.

# at WORD: the place in broken.c that has that comment.
at() {
    echo "broken.c:$(grep -n "/\* $1 \*/" "$ROOT/tests/programs/libc/broken.c" | cut -d: -f1)"
}

# reports STATUS HOW TEXT...
reports() {
    exits "$1" t3e mpprun -n 4 --base 8 ./broken "$2"
    tr -s '\n ' ' ' <err >report
    says report "${@:3}"
}

test_a_deadlock_names_calls_peers_lines_and_the_cycle() {
    compile libc/broken -O0
    reports 124 ring "ranks 0-3 in MPI_Recv, called by fail_together at $(at ring)" "tag 7" "cycle: 0 -> 1 -> 2 -> 3 -> 0"
    reports 124 one "rank 0 in MPI_Recv" "$(at one)" "rank 1, tag 8" "ranks 1-3 in MPI_Barrier" "$(at barrier)" "cycle: 0 -> 1 -> 0"
    reports 124 exit "rank 1 exited with status 3" "ranks 0,2-3 in MPI_Barrier"
    reports 124 pause "rank 1 in pause"
    exits 124 t3e mpprun -n 200 ./broken ring
    says err "ranks 0-199 in MPI_Recv" "ranks 0-198: from its own rank + 1, tag 7" "(200 ranks)"
    [ "$(wc -l <err)" -lt 12 ]
}

test_a_deadlock_is_found_at_once_while_others_run() {
    compile libc/broken
    results -c 'mpprun -n 4 busy 1h & -mpprun -n 4 ./broken ring; ps'
    holds '.[1].state == "deadlock" and .[1].time_ns < 1e9 and (.[2].apps | length) == 1'
}

test_a_crash_names_the_rank_the_pe_and_the_function() {
    compile libc/broken -O0
    reports 139 segv "rank 1 on PE 9 (" "Segmentation fault at address 0x0" "in store at $(at store)" "called by main"
    says out "last words"
    reports 139 library "in a library function called by fail_alone at $(at library)"
    reports 139 stack "stack overflow" "recurse"
    reports 139 stack-in-printf "stack overflow" "recurse"
    reports 134 abort "rank 1 on PE 9" "Aborted" "fail_alone at $(at abort)"
    reports 134 assert "Assertion" "fail_alone"
    reports 134 free "freed before" "$(at free)"
    reports 134 overrun "overrun"
    reports 134 fclose "fclose of a stream that is not open"
    reports 142 alarm "Alarm clock"
    t3ecc -O2 -o broken "$ROOT/tests/programs/libc/broken.c"
    reports 139 segv "in store"
}

test_an_error_in_a_call_is_reported_with_its_line() {
    compile libc/broken -O0
    reports 1 truncate "rank 1, in MPI_Recv" "$(at truncate)"
    reports 1 mismatch "mismatched collectives" MPI_Bcast MPI_Barrier "called by fail_together at broken.c:"
}

test_an_endless_loop_yields_to_kill_and_faults() {
    compile libc/broken
    for how in loop writing; do
        exits 137 t3e -c "at 200ms kill 1; mpprun -n 2 ./broken $how"
        exits 125 t3e -c "at 200ms fault pe 1; mpprun -n 2 ./broken $how"
    done
}

test_an_empty_loop_yields_to_ctrl_c() {
    compile libc/broken -O0 --no-count
    t3e mpprun -n 2 ./broken empty >out 2>err &
    local status=0
    until [ -e looping ]; do sleep 0.05; done
    sleep 0.5
    kill -INT $!
    wait $! || status=$?
    [ "$status" = 130 ] || fail "status $status: $(cat err)"
    says out "last words before the loop"
    says err "rank 1 on PE 1" "in fail_alone"
}

# launches COUNT: that many runs, of which most go wrong, then the console's descriptors, mappings and kilobytes.
launches() {
    local ways=(fine segv ring stack abort free fclose exit truncate writing) i
    for ((i = 0; i < $1; i++)); do
        echo "-mpprun -n 4 --time 150ms ./broken ${ways[i % 10]}"
    done >&"${console[1]}"
    echo "pools" >&"${console[1]}"
    grep -q -m 1 '"pools"' <&"${console[0]}"
    echo "$(find "/proc/$pid/fd" -type l | wc -l) $(wc -l <"/proc/$pid/maps") $(awk '/^VmRSS/ { print $2 }' "/proc/$pid/status")" >>held
}

# stays_flat COUNT [KILOBYTES]: the record that ps -a and log keep of each application is allowed that much.
stays_flat() {
    t3ecc -O2 -o broken "$ROOT/tests/programs/libc/broken.c"
    coproc console { exec t3e --json --set pe.stack=256K -m t3e:4 2>err; }
    local pid=$! before after
    launches 20
    launches "$1"
    echo quit >&"${console[1]}"
    wait "$pid"
    { read -r -a before && read -r -a after; } <held
    [ "${after[0]}" = "${before[0]}" ] || fail "descriptors: $(cat held)"
    [ -z "${2:-}" ] || ((after[1] <= before[1] + 4 && after[2] - before[2] < $1 * $2)) || fail "memory: $(cat held)"
}

# Under the sanitizers, this also shows that nothing leaks.
test_launches_leave_no_descriptors() {
    stays_flat 20
}

slow_a_thousand_launches_leave_memory_and_descriptors_flat() {
    stays_flat 1000 3
}

slow_gdb_stops_in_the_rank_that_it_is_given() {
    command -v gdb >/dev/null || skip "gdb is not installed"
    compile libc/broken -O0
    gdb -q -batch -x "$ROOT/docs/examples/rank.gdb" -ex 'rank 1' -ex continue -ex "print 'broken.c'::rank" \
        --args t3e mpprun -n 4 ./broken segv >out 2>&1
    says out SIGSEGV "$(at store)" "1 = 1"
}

# shellcheck shell=bash

test_benchmark_programs_give_their_checksums() {
    for name in hello ring halo3d allreduce alltoall; do
        t3ecc -O2 -o "$name" "$ROOT/tests/bench/$name.c"
        for size in 2 7 64; do
            exits 0 t3e mpprun -n "$size" "./$name"
            says out " OK"
        done
    done
    exits 0 t3e mpprun -n 512 ./hello
    says out "checksum=$((512 * 513 / 2)) OK"
}

test_sum_on_any_count() {
    for size in 1 3 10 834; do
        exits 0 t3e mpprun -n "$size" sum
        says out "sum: $((100000 * 100001 / 2)) on $size PEs"
    done
}

test_placement_and_labels() {
    results -c 'mpprun -n 10 busy & mpprun -n 4 -l HCR1 busy & mpprun -n 1 busy & mpprun -n 2 --base 0x20 busy &
        setlabel --hard X 10-19; mpprun -n 4 busy & ps; wait; ps'
    holds '[.[-3].apps[].base] == [0, 546, 834, 32, 20] and .[-1].apps == []'
}

test_a_queued_job_says_why_and_starts_later() {
    results -m t3e:8 -c 'mpprun -n 6 busy 10s & mpprun -n 6 busy 1s & grmview; wait 2'
    holds '.[1].state == "queued" and (.[2].queue[0].reason | test("longest free run")) and .[3].ok'
    holds '.[3].time_ns > 11e9 and .[3].time_ns < 11.1e9'
}

test_statuses() {
    compile misbehave
    exits 3 t3e mpprun -n 2 ./misbehave status
    exits 139 t3e mpprun -n 2 ./misbehave segv
    says err "rank 1"
    exits 134 t3e mpprun -n 2 ./misbehave abort
    exits 124 t3e mpprun -n 2 ./misbehave deadlock
    says err MPI_Recv "tag 7"
    exits 137 t3e mpprun -n 2 --time 5ms ./misbehave loop
    exits 137 t3e -c 'at 5ms kill 1; mpprun -n 2 ./misbehave loop'
    exits 125 t3e -c 'at 5ms fault pe 1; mpprun -n 2 ./misbehave loop'
    exits 0 t3e -c '-mpprun -n 2 ./misbehave segv; mpprun -n 2 hello'
    says out "rank 1 of 2"
}

test_output_file_and_running_alone() {
    exits 0 t3e mpprun -n 3 -o lines hello
    [ "$(wc -l <lines)" = 3 ] && [ ! -s out ]
    exits 0 "$BUILD/lib/t3e/programs/hello"
    says out "rank 0 of 1"
}

test_runs_are_identical() {
    local script=$ROOT/docs/examples/tour.t3e
    t3e --json -f "$script" >a 2>&1
    t3e --json --loops 4 -f "$script" >b 2>&1
    (ulimit -n 1024 && t3e --json -f "$script" >c 2>&1)
    cmp a b
    cmp a c
}

# shellcheck shell=bash

# alike COMMANDS: they print the same on 1, 2 and 8 threads, which is left in out.
alike() {
    local threads
    t3e --threads 1 --json -m t3e:16 -c "$1" >out 2>&1 || true
    for threads in 2 8; do
        { t3e --threads $threads --json -m t3e:16 -c "$1" 2>&1 || true; } | diff out -
    done
}

test_threads_change_no_result() {
    local kind
    compile process/stretches
    for kind in plain peek late collective window put timer heap; do
        alike "mpprun -n 4 ./stretches $kind"
        says out '"state":"exited"' '3 saw'
    done
}

# A watched program has no stretches, so it shows what they must come to.
test_stretches_take_the_time_of_their_slices() {
    compile process/stretches
    t3e -q mpprun -n 4 ./stretches plain >unwatched
    t3e -q --trace /dev/null mpprun -n 4 ./stretches plain | diff unwatched -
}

test_memory_runs_out_in_a_stretch_as_it_does_outside() {
    local run=(-q -m t3e:4 --set pe.memory=1M --set pe.cores=2 -c 'mpprun -n 2 ./stretches heap &
        mpprun -n 4 --ppn 2 ./stretches heap & run 15ms; fault memory 0 20ms; wait')
    compile process/stretches
    t3e --threads 2 "${run[@]}" >unwatched
    t3e --trace /dev/null "${run[@]}" | diff unwatched -
    [ "$(grep -c 'saw 0x1' unwatched)" = 6 ]
}

test_freed_memory_goes_back_to_the_pe_at_the_next_call() {
    compile process/stretches
    exits 0 t3e --set pe.cores=2 mpprun -n 2 --ppn 2 ./stretches share
    says out '0 saw 0x1p+0' '1 saw 0x1p+0'
}

test_an_alarm_interrupts_computing_within_a_slice() {
    compile process/stretches
    t3e -q mpprun -n 2 ./stretches timer >out
    awk '$5 < 0.020 || $5 > 0.022 { exit 1 }' out
}

test_crashes_and_faults_in_a_stretch() {
    compile process/stretches
    alike 'mpprun -n 4 ./stretches crash'
    says out 'rank 2' 'stretches.c:' 'address 0x0'
    alike 'mpprun -n 4 ./stretches forever & mpprun -n 4 ./stretches forever &
        run 30ms; migrate 2 8; run 30ms; fault pe 1; run 5ms; kill 2; ps -a; sar'
    says out '"killed"'
}

# Code that does not count never yields, on whichever thread it is. On a crowded host, signals reach any thread.
test_control_c_ends_a_stretch_that_cannot_end() {
    local runs=() run status
    echo 'void spin(void) { for (;;); }' >spin.c
    echo 'void spin(void); int main(void) { for (volatile int i = 0; i < 3000000; i++); spin(); }' >main.c
    t3ecc --no-count -c spin.c
    t3ecc main.c spin.o -o stuck
    for run in 1 2 3; do
        timeout --preserve-status -k 60 -s INT 1 t3e --threads 3 mpprun -n 3 ./stuck 2>>err &
        runs+=($!)
    done
    for run in "${runs[@]}"; do
        wait "$run" && status=0 || status=$?
        ((status == 130)) || fail "status $status: $(cat err)"
    done
}

test_a_bad_count_of_threads_is_refused() {
    exits 2 t3e --threads 0 ps
    says err '0'
}

slow_all_of_blue_gene_runs() {
    t3ecc -O2 -o allreduce "$ROOT/tests/bench/allreduce.c"
    exits 0 t3e -m bgl mpprun -n 65536 ./allreduce 2
    says out 'ranks=65536' OK
    says err 'may go unseen'
    printf '%s\n' '#include <stdio.h>' '#include <unistd.h>' 'int main(void) { printf("%d\n", getpid()); }' >pid.c
    t3ecc pid.c -o pid
    t3e -q -m t3e:20000 -c 'mpprun -n 19000 ./pid & mpprun -n 1000 ./pid; wait' 2>err | sort -u | wc -l >count
    says count 20000
}

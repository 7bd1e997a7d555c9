# shellcheck shell=bash
# A rank is a process as far as it can tell.

test_each_rank_behaves_as_a_process_of_the_host() {
    compile libc/same -w -frounding-math
    gcc -O2 -w -frounding-math -o native "$ROOT/tests/programs/libc/same.c" -lm
    TZ=UTC ./native
    mv own* expected
    TZ=Asia/Tokyo exits 0 t3e mpprun -n 3 ./same
    [ "$(echo own* | wc -w)" = 3 ]
    for folder in own*; do diff -r expected "$folder"; done
}

test_clocks_and_sleeps_are_virtual() {
    for flag in -g --no-count; do
        compile libc/process "$flag"
        results mpprun -n 2 ./process clocks
        says err "Fri Jan  1 01:00:02 1999"
        holds '.[0].elapsed_ns / 1e9 | . > 3602.01 and . < 3602.02'
    done
}

test_lines_never_merge() {
    compile libc/process
    exits 0 t3e mpprun -n 4 ./process lines
    [ "$(sort out | tr '\n' ' ')" = "000 111 222 333 " ]
}

test_rank_0_reads_standard_input() {
    compile libc/process
    seq 1000 | exits 0 t3e mpprun -n 2 ./process input
    says out "rank 0 read $((1000 * 1001 / 2))" "rank 1 read 0"
    printf 'mpprun -n 2 ./process input\nmpprun -n 1 hello\n' | exits 0 t3e
    says out "rank 0 read 0" "rank 0 of 1"
}

# Static data and the allocator's own headers are not counted.
test_malloc_fails_beyond_the_memory_of_the_pe() {
    compile libc/process
    exits 0 t3e -c 'mpprun -n 2 ./process memory; mpprun -n 2 ./process memory'
    [ "$(grep -cxE '12[78] MB' out)" = 4 ]
    exits 0 t3e mpprun -n 1 --memory 512M ./process memory
    grep -qxE '51[12] MB' out
    exits 0 t3e --set pe.memory=1G mpprun -n 2 ./process memory
    grep -qxE '102[34] MB' out
    exits 1 t3e mpprun -n 2 --memory 512M ./process memory
}

test_host_names_and_refusals() {
    compile libc/process
    exits 0 t3e mpprun -n 2 --base 10 ./process names
    says out "pe10 pe10" "pe11 pe11"
    exits 0 t3e mpprun -n 4 ./process refusals
    says out "-1 1" "waited -1"
    says err "fork is refused: a PE runs one task" "pthread_create is refused: a rank has one thread" \
        "sigwaitinfo is refused: wait for a signal with sigsuspend, pause or sleep"
    [ "$(wc -l <err)" = 3 ]
}

test_descriptors_are_never_the_emulators() {
    compile libc/descriptors
    exits 0 t3e mpprun -n 1 ./descriptors
    [ "$(wc -c <grown)" = $((1000 + 24)) ]
    says err "fchmod is refused"
}

# 9,000,000 bytes are fetched and written back at 600 MB/s, and 45,000 calls of exp take 60 cycles and their loop's.
test_library_work_is_charged_unless_nothing_is_counted() {
    compile libc/process
    exits 0 t3e mpprun -n 2 ./process work
    grep -qxE '30 ms, [67] ms' out
    compile libc/process --no-count
    exits 0 t3e mpprun -n 2 ./process work
    says out "0 ms, 0 ms"
}

# Rank 0 computes for 3 s, the other three for 1 s and then wait, and all sleep for 5 s.
test_profile_splits_the_time() {
    compile libc/process
    results mpprun -n 4 --profile ./process phases
    holds '.[0].profile | [.compute_ns, .communication_ns, .system_ns] | map(. / 1e7 | round) == [600, 600, 2000]'
    holds '.[0].profile.calls[:2] | map([.name, .calls]) == [["sleep", 4], ["MPI_Barrier", 4]]'
    exits 0 t3e mpprun -n 4 --profile ./process phases
    grep -qE '^  MPI_Barrier +1.50*s +18.[78]% +4 ' out
}

test_watching_changes_no_result() {
    compile libc/process
    t3e --json mpprun -n 4 ./process phases >plain
    t3e --json mpprun -n 4 --profile ./process phases | jq -c 'del(.profile)' >profiled
    t3e --json --trace trace.json mpprun -n 4 ./process phases | cmp plain -
    jq -c . plain | cmp profiled -
    jq -e '[.traceEvents[] | select(.ph == "X")] | group_by(.name) | map({(.[0].name): (map(.dur) | add / 1e4 | round)})
        | add | .compute == 600 and .MPI_Barrier == 600 and .sleep == 2000 and has("send")' trace.json
}

test_a_program_goes_on_after_migration_and_in_time_slices() {
    compile libc/process
    results -c 'mpprun -n 2 ./process where & run 1.2s; migrate 1 100; run 2.9s; migrate 1 101; wait; mpprun -n 2 ./process memory'
    says err "pe101 pe101" "pe102 pe102"
    [ "$(grep -cxE '12[78] MB' err)" = 2 ]
    results -m t3e:2 --set sched.gang=2 -c 'mpprun -n 2 ./process where & mpprun -n 2 ./process where & wait; ps -a'
    holds '.[-1].apps | all(.state == "exited" and .elapsed_ns > 10e9)'
}

# Under the sanitizers, this shows that no call leaks or leaves anything dangling when it never returns.
test_a_rank_may_die_in_any_call() {
    compile libc/same -w
    results -m t3e:2 mpprun -n 2 ./same
    local whole step
    whole=$(jq .elapsed_ns out)
    rm -r own*
    for step in $(seq 1 24); do
        echo "-mpprun -n 2 --time $((whole * step / 32))ns ./same"
    done >script
    results -m t3e:2 -f script
    holds 'length == 24 and all(.state == "killed")'
}

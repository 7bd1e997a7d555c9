# shellcheck shell=bash

# Programs, system calls, a migration, faults and a replay.
write_script() {
    cat >script <<'END'
mpprun -n 16 halo &
mpprun -n 8 shmem_pingpong &
mpprun -n 4 files 1 64K &
mpprun -n 9 alltoall &
run 400us
fault link 1 +x
migrate 1 200
wait
replay demo --migrate --mtbf 5h --checkpoint 1h --until 12h
netsim torus:4x4 --routing adaptive --load 0.2,1 --cycles 1000
sar
log
END
}

test_tracing_and_loops_change_no_result() {
    local options
    write_script
    t3e --json -f script >plain 2>&1
    for options in '--trace /dev/null' '--loops 1' '--loops 7'; do
        # shellcheck disable=SC2086
        t3e --json $options -f script 2>&1 | cmp - plain
    done
}

slow_optimization_changes_no_result() {
    local other=$PWD/unoptimized
    env -u MAKEFLAGS make -s -C "$ROOT" -j"$(nproc)" BUILD="$other" CFLAGS=-O0 all "$other/tests/storm"
    write_script
    t3e --json -f script >optimized 2>&1
    "$other/bin/t3e" --json -f script 2>&1 | cmp - optimized
    "$ROOT/tests/storm/run" "$BUILD" 1 40 >optimized
    "$ROOT/tests/storm/run" "$other" 1 40 | cmp - optimized
}

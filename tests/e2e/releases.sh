# shellcheck shell=bash
# What was built or stored with an earlier release goes on working. The release is built from this repository's history.

slow_what_version_1_built_and_stored_still_works() {
    git -C "$ROOT" cat-file -e a67cf29 2>/dev/null || skip "this copy lacks the history"
    mkdir old
    git -C "$ROOT" archive a67cf29 | tar -x -C old
    env -u MAKEFLAGS make -s -C old -j"$(nproc)" CFLAGS=-O0 >/dev/null
    local old=$PWD/old/build/bin name

    # Programs give the answers that they gave, in much the same time.
    for name in hello ring sum halo alltoall eureka pingpong shmem_pingpong files; do
        "$old/t3e" --json mpprun -n 8 "$old/../lib/t3e/programs/$name" >before 2>/dev/null
        results mpprun -n 8 "$old/../lib/t3e/programs/$name"
        cat before >>out
        holds '.[0].state == "exited" and (.[1] | keys) - (.[0] | keys) == []'
    done
    "$old/t3ecc" -O2 -w -frounding-math -o same old/tests/programs/libc/same.c -lm
    gcc -O2 -w -frounding-math -o native old/tests/programs/libc/same.c -lm
    TZ=UTC ./native
    mv own* expected
    exits 0 t3e mpprun -n 1 ./same
    diff -r expected own*

    # Its counter follows the last global.
    "$old/t3ecc" -w -O0 -o overrun "$ROOT/tests/programs/process/off_by_one.c"
    results -c '-mpprun -n 2 ./overrun 3.14159; mpprun -n 10 sum'
    holds '.[1].time_ns < 1e9'

    # Object files, and static and shared libraries.
    "$old/t3ecc" -O2 -DLIB -c -o part.o "$ROOT/tests/programs/process/library_globals.c"
    "$old/t3ecc" -O2 -w -c -o main.o "$ROOT/tests/programs/process/library_globals.c"
    ar rcs libpart.a part.o
    "$old/t3ecc" -shared -o libshared.so part.o
    for name in part.o libpart.a "$PWD/libshared.so"; do
        t3ecc main.o "$name"
        exits 0 t3e mpprun -n 3 ./a.out
        [ "$(sort out | xargs)" = "0:0 1:1 2:2" ]
    done

    for name in old/kernel/machines/*.ini; do
        exits 0 t3e -m "$name" mpprun -n 10 sum
        says out 5000050000
    done
    for name in old/shell/workloads/*.workload; do
        "$old/t3e" --json replay "$name" --until 1h >before
        results replay "$name" --until 1h
        cat before >>out
        holds '(.[1] | keys) - (.[0] | keys) == [] and (map(.streams | map(.started)) | .[0] == .[1])'
    done
    for name in tour neighbour; do exits 0 t3e -f "old/docs/examples/$name.t3e"; done

    "$old/t3e" sweep --vary n=2,4 -o study -- mpprun -n '{n}' sum >/dev/null
    cp study/results.csv before
    results sweep --vary n=2,4 -o study -- mpprun -n '{n}' sum
    holds '.[0].reused == 2'
    [ "$(cut -d, -f 1-3 before)" = "$(cut -d, -f 1-3 study/results.csv)" ]
}

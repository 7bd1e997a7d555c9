# shellcheck shell=bash
# mpprun --check and --shuffle.

# finds KIND NAME...: each mistake is found, and nothing else; its twin is clean; checking moves no clock.
finds() {
    local name
    compile watch/mistakes -O0
    for name in "${@:2}"; do
        exits 123 t3e --json mpprun -n 3 --check ./mistakes "$name" wrong
        holds ".[0].findings | length > 0 and all(.kind == \"$1\" and (.text | test(\"rank [0-2]'s .* at mistakes.c:[0-9]+\")))"
        jq -c '.findings[]' out >"$name.json"
        results mpprun -n 3 --check ./mistakes "$name" right
        holds '.[0].findings == []'
        jq -c 'del(.findings)' out >checked
        t3e --json mpprun -n 3 ./mistakes "$name" right | jq -c . | cmp checked -
    done
}

test_types_that_differ() {
    finds type-mismatch type derived_type collective_type
    says type.json "rank 1's MPI_Recv (pass at" "takes as MPI_FLOAT what rank 0's MPI_Send (pass at" "gives as MPI_INT"
}

test_types_that_are_not_the_variables() {
    finds type-mismatch local_type static_type other_views
    says local_type.json "names as MPI_FLOAT what the variable settings holds as double"
}

test_variables_in_the_other_languages() {
    printf '%s\n' 'use mpi' 'real :: sizes(4)' 'call MPI_Init(ie)' \
        'call MPI_Bcast(sizes, 2, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, ie)' \
        'call MPI_Bcast(sizes, 4, MPI_REAL, 0, MPI_COMM_WORLD, ie)' 'call MPI_Finalize(ie)' end >a.f90
    printf '%s\n' '#include <mpi.h>' 'class Cell { public: long counts[2] = {}; };' 'int main() { Cell cell; MPI_Init(0, 0);' \
        'MPI_Bcast(&cell, 2, MPI_INT, 0, MPI_COMM_WORLD);' 'MPI_Bcast(&cell, 2, MPI_LONG, 0, MPI_COMM_WORLD); MPI_Finalize(); }' >a.cc
    t3efort -g -o fortran a.f90
    t3ecxx -g -o cxx a.cc
    exits 123 t3e --json mpprun -n 2 --check ./fortran
    holds '.[0].findings | length == 1 and (.[0].text | test("a.f90:4.*MPI_DOUBLE_PRECISION.*sizes holds as real"))'
    exits 123 t3e --json mpprun -n 2 --check ./cxx
    holds '.[0].findings | length == 1 and (.[0].text | test("a.cc:4.*MPI_INT.*cell holds as long"))'
}

test_an_optimized_function_is_known_only_by_its_frame() {
    compile watch/mistakes
    exits 123 t3e mpprun -n 3 --check ./mistakes stack_overrun wrong
    says err "frame ends"
    exits 0 t3e mpprun -n 3 --check ./mistakes stack_overrun right
}

test_buffers_that_are_too_short() {
    finds buffer-overrun heap_overrun static_overrun stack_overrun local_overrun shmem_overrun window_overrun
    says local_overrun.json "16 bytes, but the variable local ends after at most 12"
    says static_overrun.json "20 bytes, but the variable four ends after at most 16" '"count":3,"rank_count":3'
}

test_buffers_that_are_in_use() {
    finds buffer-changed changed fetch_changed window_freed window_returned
    finds buffer-overlap overlap own_overlap collective_overlap
}

test_what_is_left_at_the_end() {
    finds leak leak
    finds lost-message lost
    finds no-finalize unfinalized
    says unfinalized.json '"rank":2'
}

test_sends_that_need_a_buffer() {
    finds unsafe-send unsafe unsafe_at_barrier
    says unsafe.json "a deadlock of 3 ranks"
    exits 124 t3e --set mpi.eager_limit=0 mpprun -n 3 ./mistakes unsafe wrong
    exits 0 t3e --set mpi.eager_limit=0 mpprun -n 3 ./mistakes unsafe right
}

test_races() {
    finds race race
    says race.json "from rank 1, but could as well have matched rank 2's MPI_Send"
    finds window-conflict window shmem_conflict
    exits 123 t3e -q mpprun -n 3 --check ./mistakes race wrong
    says err "race: rank 0's MPI_Recv"
}

test_the_bundled_programs_are_clean() {
    results -c 'mpprun -n 8 --check ring 2000; mpprun -n 8 --check heat checkpoint; mpprun -n 8 --check heat shrink; mpprun -n 8 --check alltoall; mpprun -n 8 --check sum; mpprun -n 8 --check halo'
    holds 'length == 6 and all(.findings == [])'
}

test_a_sweep_finds_the_seed_that_fails_and_it_fails_again() {
    local seed folder
    compile watch/mistakes
    t3e -q -m t3e:4 sweep --vary seed=1..16 -o plain mpprun -n 3 ./mistakes first_come right 2>err
    exits 1 t3e -m t3e:4 sweep --vary seed=1..16 -o seeds mpprun -n 3 --shuffle ./mistakes first_come right
    if grep -e 'status 9' -e '16 of 16' err; then fail "an order was not legal, or none passed"; fi
    seed=$(sed -n 's/.*the run with seed=\([0-9]*\) failed.*/\1/p' err | head -n 1)
    folder=$(grep "^$seed," seeds/results.csv | grep -o 'runs/[0-9a-f]*')
    exits 1 t3e --json -m t3e:4 --seed "$seed" mpprun -n 3 --shuffle ./mistakes first_come right
    holds ".[0].elapsed_ns == $(jq .elapsed_ns "seeds/$folder/stdout")"
}

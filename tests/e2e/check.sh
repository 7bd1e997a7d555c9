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

test_buffers_that_are_too_short() {
    finds buffer-overrun heap_overrun static_overrun stack_overrun shmem_overrun
    says static_overrun.json "20 bytes, but the variable four ends after at most 16" '"count":3,"rank_count":3'
}

test_buffers_that_are_in_use() {
    finds buffer-changed changed fetch_changed
    finds buffer-overlap overlap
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

test_a_shuffle_finds_the_other_order_and_repeats_it() {
    local seed status failing=()
    compile watch/mistakes
    for seed in {1..16}; do
        exits 0 t3e --seed "$seed" mpprun -n 3 ./mistakes first_come right
        status=0
        t3e --json --seed "$seed" mpprun -n 3 --shuffle ./mistakes first_come right >"$seed.json" 2>&1 || status=$?
        ((status <= 1)) || fail "seed $seed gave status $status"
        ((status == 0)) || failing+=("$seed")
    done
    ((${#failing[@]} > 0 && ${#failing[@]} < 16)) || fail "${#failing[@]} of 16 seeds failed"
    { t3e --json --seed "${failing[0]}" mpprun -n 3 --shuffle ./mistakes first_come right 2>&1 || true; } | cmp "${failing[0]}.json" -
}

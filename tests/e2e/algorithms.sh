# shellcheck shell=bash

# by BROADCAST REDUCE ALLREDUCE ALLGATHER ALLTOALL: sets KEYS.
by() {
    KEYS=(--set "collectives.broadcast=$1" --set "collectives.reduce=$2" --set "collectives.allreduce=$3"
        --set "collectives.allgather=$4" --set "collectives.alltoall=$5")
}

test_every_algorithm_gives_the_right_result() {
    compile coll/families
    for names in "binomial binomial binomial binomial bruck" "ring ring ring ring ring" "node node node node node" \
        "linear linear recursive-doubling bruck linear" "scatter-allgather rabenseifner rabenseifner ring pairwise"; do
        # shellcheck disable=SC2086
        by $names
        for size in 1 2 7; do
            exits 0 t3e -m t3e:16 "${KEYS[@]}" mpprun -n "$size" ./families 0 1 30 $((size == 7 ? 2500 : 3))
            says out OK
        done
        exits 0 t3e -m t3e:16 "${KEYS[@]}" --set mpi.eager_limit=0 mpprun -n 6 ./families 3
        says out OK
    done
}

test_the_profile_names_the_algorithm() {
    compile mpi/persistent
    results -m t3e:16 --set collectives.allreduce=ring mpprun -n 9 --profile ./persistent
    holds '.[-1].profile.algorithms | map("\(.collective) \(.algorithm) \(.count)") == ["allreduce ring 1", "alltoall bruck 1"]'
}

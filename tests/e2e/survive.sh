# shellcheck shell=bash
# Programs that outlive faults: mpprun --survive with ULFM, and restarts from checkpoints.

# heat_answer STEPS: worked out apart from the program. Doubles hold these integers exactly.
heat_answer() {
    awk -v steps="$1" 'BEGIN {
        n = 1024
        for (i = 0; i < n; i++) cell[i] = i * i % 1009 * 1000000
        for (step = 0; step < steps; step++) {
            for (i = 0; i < n; i++) old[i] = cell[i]
            for (i = 0; i < n; i++) cell[i] = int((old[(i + n - 1) % n] + 2 * old[i] + old[(i + 1) % n]) / 4)
        }
        for (i = 0; i < n; i++) sum += (i + 1) * cell[i]
        printf "heat: %.0f after %d steps", sum, steps }'
}

test_a_rank_that_crashes_or_exits_fails_alone() {
    compile mpi/failures
    for how in crash exit; do
        results mpprun -n 4 --survive ./failures $how
        holds '.[0] | .state == "exited" and (.lost | map(.rank) == [1])'
    done
    exits 139 t3e mpprun -n 4 ./failures crash
}

test_the_others_hear_of_a_dead_pe_after_the_delay() {
    compile mpi/failures
    printf 'time,pe,duration\n0.1,1,1h\n' >faults.csv
    exits 0 t3e --set mpi.failure_delay=7ms mpprun -n 4 --survive --faults faults.csv ./failures wait
    grep -qE 'heard at 10700[0-9] us' out
    says err "rank 1: lost, as PE 1" "went down"
    exits 125 t3e mpprun -n 4 --survive --faults faults.csv ./failures fatal
    exits 125 t3e mpprun -n 4 --faults faults.csv ./failures wait
}

test_a_cut_off_pe_is_lost() {
    for model in message packet; do
        exits 0 t3e -m t3e:8 --set network.model=$model -c 'at 5ms fault router 2; mpprun -n 6 --survive heat shrink 40'
        says out "$(heat_answer 40), on 5 ranks"
    done
}

test_the_last_rank_is_not_survived() {
    printf 'time,pe,duration\n0.01,0,1h\n0.02,1,1h\n' >faults.csv
    exits 125 t3e mpprun -n 2 --survive --faults faults.csv heat shrink
    exits 2 t3e -c 'mpprun -n 2 --mtbf 1h heat &'
    says err "leave out the &"
}

# heat_outlives WAY OPTION FIRST_SEED LAST_SEED SPAN_US: two PEs die within the run, the second up to 1.5 ms after
# the first, which is while the others recover.
heat_outlives() {
    local seed answer first
    answer=$(heat_answer 12)
    for ((seed = $3; seed <= $4; seed++)); do
        RANDOM=$seed
        first=$((400000 + (RANDOM * 32768 + RANDOM) % ($5 * 1000)))
        exits 0 t3e -m t3e:16 -c "at ${first}ns fault pe $((RANDOM % 6)); at $((first + RANDOM * 45))ns fault pe $((RANDOM % 6))
            mpprun -n 6 $2 heat $1 12 0.0002 2"
        if ! grep -q '^heat:' out || grep '^heat:' out | grep -qvF "$answer"; then fail "seed $seed: $(cat out err)"; fi
        [ "$1" != shrink ] || says err "lost, as PE"
        cat out err >>all
    done
}

test_heat_shrinks() {
    heat_outlives shrink --survive 1 20 800
    says all "on 4 ranks"
}

test_heat_restarts_from_its_checkpoint() {
    heat_outlives checkpoint --restart 1 5 20000
    printf 'time,pe,duration\n75,1,1h\n' >faults.csv
    results -m t3e:16 mpprun -n 4 --restart --faults faults.csv heat checkpoint 100 4 10
    says err "$(heat_answer 100), on 4 ranks"
    # A step takes 1 s, so the second run goes on from step 70.
    holds '.[0] | .runs == 2 and .faults == 1 and (.elapsed_ns / 1e9 | floor) == 30'
}

test_heat_lives_through_a_day_of_faults() {
    results -m t3e:16 mpprun -n 14 --restart --mtbf 3h heat checkpoint 200 6048 5
    says err "$(heat_answer 200)"
    holds '.[0] | .runs > 2 and .reboots > 0 and .turnaround_ns > 86400e9'
}

slow_heat_shrinks_at_a_thousand_instants() {
    heat_outlives shrink --survive 1 1000 800
}

slow_heat_restarts_at_many_instants() {
    heat_outlives checkpoint --restart 1 200 20000
}

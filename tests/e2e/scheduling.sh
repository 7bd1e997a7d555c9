# shellcheck shell=bash
# The GRM and psched, with real programs.

# Each run moves the program eight times at seeded moments, then shares its PEs in seeded slices.
is_undisturbed() {
    local seed i script span
    results -m t3e:32 mpprun -n 6 -o plain "$@"
    span=$(jq '.elapsed_ns / 16 | floor' out)
    for seed in 1 2 3; do
        RANDOM=$seed
        script="mpprun -n 6 -o moved $* &"
        for ((i = 1; i <= 8; i++)); do
            script+=" run $((RANDOM * span / 32768 + 1))ns; migrate 1 $((i * (seed + 1) % 26 + 1));"
        done
        results -m t3e:32 -c "$script wait; ps -a"
        holds 'map(select(.command == "migrate" and .state == "running")) | length == 8'
        holds '.[-1].apps[0] | .state == "exited" and .exit_status == 0'
        cmp plain moved
        results -m t3e:8 --set sched.gang=3 --set sched.slice=$((RANDOM % 900 + 300))us \
            -c "mpprun -n 6 -o first $* & mpprun -n 6 -o second $* & mpprun -n 8 busy 5ms & ps; wait; ps -a"
        holds 'map(select(.command == "ps")) | (.[0].apps | map(.state) == ["running", "running", "running"]) and
            all(.[1].apps[]; .exit_status == 0)'
        cmp plain first
        cmp plain second
    done
}

test_migration_and_gangs_leave_mpi_alone() {
    compile chatter
    is_undisturbed ./chatter 60
    [ "$(wc -l <plain)" = 60 ]
}

test_migration_and_gangs_leave_shmem_alone() {
    compile shmem/traffic
    is_undisturbed ./traffic 60
}

test_migration_costs_the_copy() {
    compile chatter
    local script='mpprun -n 4 -o /dev/null ./chatter 100 & run 2ms; migrate 1 2'
    results -m t3e:8 --set sched.copy_rate=1M -c "$script; wait"
    # Its two arrays alone are 320,000 bytes.
    holds '.[2] | .base == 2 and .paused_ns > 320000 / 1048576 * 1e9'
    results -m t3e:8 -c "$script; fault pe 0; wait; ps -a"
    holds '.[2].paused_ns < 1e8 and .[-1].apps[0].state == "exited"'
    results -m t3e:8 -c "$script; fault pe 5; ps -a"
    holds '.[-1].apps[0].state == "pe-fault"'
}

test_a_bad_migration_changes_nothing() {
    results -m t3e:16 -c 'mpprun -n 4 busy & mpprun -n 4 busy & mpprun -n 1 busy & mpprun -n 16 busy & fault pe 12
        -migrate 1 2; -migrate 1 10; -migrate 1 14; -migrate 3 8; -migrate 4 8; -migrate 9 8; ps'
    holds '.[-1].apps | map(.base) == [0, 4, 16, null]'
    says out "apid 2 (busy) has some" "is down" "not all application PEs" "command PE" "not running" "no application"
}

test_the_balancer_closes_holes() {
    local script='mpprun -n 4 busy 1s & mpprun -n 4 busy 1h & run 2s; mpprun -n 8 busy 1s & ps; wait; ps -a'
    results -m t3e:12 -c "$script"
    holds '.[4].apps[1] | .state == "queued" and (.reason | contains("migrate"))'
    results -m t3e:12 --set sched.migrate=on -c "$script"
    holds '.[4].apps | map([.base, .state]) == [[0, "running"], [4, "running"]]'
    holds 'all(.[-1].apps[]; .exit_status == 0)'
}

test_a_gang_takes_turns() {
    results -m t3e:8 --set sched.gang=2 -c 'mpprun -n 8 --time 11s busy 10s & mpprun -n 4 busy 2.5s & wait; ps -a'
    holds '.[-1].apps | all(.[]; .exit_status == 0) and (map(.elapsed_ns / 1e8 | round) == [125, 55])'
}

test_mpprun_backfills_by_its_time() {
    local script='mpprun -n 6 --time 1h busy 1h & mpprun -n 8 busy & mpprun -n 2 busy & mpprun -n 2 --time 5m busy & ps'
    results -m t3e:8 -c "$script"
    holds '.[-1].apps | map(.state) == ["running", "queued", "queued", "running"]'
    holds '.[2].reason | contains("--time")'
    results -m t3e:8 --set sched.policy=fcfs -c "$script"
    holds '.[-1].apps[3].state == "queued"'
}

test_command_pes_are_balanced() {
    results -c "$(printf 'mpprun -n 1 busy & %.0s' {1..58}) ps"
    holds '.[-1].apps | group_by(.base) | length == 29 and all(.[]; length == 2)'
    holds '.[-1].apps[:22] | all(.[]; .base < 856)'
    results -c "$(printf 'mpprun -n 1 --memory 512M busy & %.0s' {1..7}) ps"
    holds '.[-1].apps | map(.base) == [856, 857, 858, 859, 860, 861, 862]'
    refuses "largest command PE has 512M" mpprun -n 1 --memory 1G busy
}

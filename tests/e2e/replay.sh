# shellcheck shell=bash
# The hashes in tests/data are of the schedules of an independent, plain scheduler.

KTH='KTH-SP2-1996-2.1-cln.swf.gz'

# swf PES JOB...: writes the file log. A job is "SUBMIT RUN SIZE [ESTIMATE [USER]]".
swf() {
    echo "; MaxProcs: $1" >log
    printf '%s\n' "${@:2}" | awk '{ print NR, $1, -1, $2, $3, -1, -1, $3, $4 + 0, -1, 1, $5 + 0, 1, 1, 1, 1, -1, -1 }' >>log
}

faults() {
    printf '%s\n' time,pe,duration "$@" >faults.csv
}

# column N VALUES: that column of jobs.csv.
column() {
    local found
    found=$(tail -n +2 jobs.csv | cut -d, -f"$1" | paste -sd' ')
    [ "$found" = "$2" ] || fail "column $1 is '$found', not '$2'"
}

starts() {
    results replay log --ideal -o jobs.csv "${@:2}"
    column 8 "$1"
}

schedule_is() {
    results replay --ideal -o jobs.csv "${@:2}"
    awk -F, 'NR == 1 { print "job_id,start,end"; next } { print $1 "," $8 "," $10 }' jobs.csv | sha256sum >digest
    says digest "$1"
}

adds_up() {
    holds '.[-1] | (.useful_pe_s + .lost_pe_s + .checkpointing_pe_s + .migrating_pe_s + .down_pe_s + .idle_pe_s)
        / (.pes * .makespan_s) - 1 | fabs < 1e-9'
}

# Free migration must give the schedule of scattered placement.
matches_expected() {
    need_logs
    local log pes policy placement jobs skipped wait slowdown use span hash
    grep -E "$1" "$ROOT/tests/data/expected.csv" >rows
    while IFS=, read -r log pes policy placement jobs skipped wait slowdown use span hash; do
        schedule_is "$hash" "$T3E_TEST_DATA/$log" --policy "$policy" --placement "$placement"
        holds ".[0] | [.pes, .jobs, .skipped, .makespan_s] == [$pes, $jobs, $skipped, $span] and
            ([.mean_wait_s - $wait, .mean_bounded_slowdown - $slowdown, 100 * (.utilization - $use)] | all(fabs < 1e-4))"
        [ "$placement" != any ] || schedule_is "$hash" "$T3E_TEST_DATA/$log" --policy "$policy" --migrate
    done <rows
}

test_the_small_logs_match_the_reference() {
    matches_expected '^(KTH|NASA)'
}

slow_the_large_logs_match_the_reference() {
    matches_expected '^(CEA|LANL|Sandia)'
}

test_random_logs_match_the_reference() {
    local seed pes policy placement hash
    tail -n +2 "$ROOT/tests/data/random_logs.csv" >rows
    while IFS=, read -r seed pes policy placement hash; do
        awk -v seed="$seed" -v pes="$pes" -v jobs=600 -f "$ROOT/tests/programs/random_log.awk" >log
        schedule_is "$hash" log --policy "$policy" --placement "$placement"
        [ "$placement" != any ] || schedule_is "$hash" log --policy "$policy" --migrate
    done <rows
}

test_backfilling_and_migration_win_back_the_machine() {
    need_logs
    results replay "$T3E_TEST_DATA/$KTH" --load-factor 1.5 --policy fcfs
    holds '.[0] | .utilization < 0.6 and .migrations == 0 and .provider == "Lars Malinowsky"'
    results replay "$T3E_TEST_DATA/$KTH" --load-factor 1.5 --policy easy --migrate
    holds '.[0] | .utilization > 0.9 and .migrating_pe_s > 0 and .completed == 28475'
    adds_up
}

slow_real_faults_complete_every_job_once() {
    need_logs
    local recovery
    for recovery in reboot node; do
        results replay "$T3E_TEST_DATA/LANL-CM5-1994-4.1-cln.swf.gz" --recovery $recovery -o jobs.csv \
            --faults "$T3E_TEST_DATA/LANL-failures-1996-2005.csv.gz" --fault-system 20
        holds '.[0] | .completed == 122057 and .faults > 1000 and .requeued > 0'
        adds_up
        holds ".[0].requeued == $(awk -F, 'NR > 1 { sum += $16 } END { print sum }' jobs.csv)"
        [ "$(cut -d, -f1 jobs.csv | sort | uniq -u | wc -l)" = 122058 ]
    done
}

# Young: the best interval is sqrt(2 x 5m x 1d) = 2h, and wastes sqrt(2 x 5m / 1d) = 1/12 of the running time.
test_the_best_checkpoint_interval_is_youngs() {
    swf 16 "0 $((2000 * 86400)) 16"
    local interval
    for interval in 30m 1h 2h 4h 8h; do
        t3e --json replay log --mtbf 1d --checkpoint $interval --checkpoint-cost 5m
    done >out
    holds 'map(.makespan_s) | index(min) == 2'
    # shellcheck disable=SC2016
    holds '.[2] | (.lost_pe_s + .checkpointing_pe_s) as $waste | $waste / ($waste + .useful_pe_s) * 12 - 1 | fabs < 0.1'
    holds '.[2] | .faults / (.makespan_s / 86400) - 1 | fabs < 0.1'
    adds_up
}

test_a_small_log_by_arithmetic() {
    swf 4 '0 100 3 200' '10 50 2 200' '20 500 1 30'
    results replay log --policy fcfs --ideal -o jobs.csv
    holds '.[0] | [.completed, .timed_out, .median_wait_s, .p95_wait_s, .makespan_s, .useful_pe_s, .idle_pe_s] ==
        [3, 1, 80, 90, 150, 430, 170] and .recorded_mean_wait_s == null'
    holds '.[0].timeline | (.utilization | add / length - 430 / 600 | fabs < 0.01) and (.queue | max == 2)'
    says jobs.csv 2,w0,10,2,200,1,COMPLETED_SUCCESSFULLY,100,50,150,90,140,2.8,0-1,0,0,0,90,0,,2,
    column 7 'COMPLETED_SUCCESSFULLY COMPLETED_SUCCESSFULLY COMPLETED_WALLTIME_REACHED'
    results replay log --policy fcfs
    holds '.[0] | .makespan_s > 150 and .makespan_s < 150.1'
    adds_up
}

test_each_policy_has_its_order() {
    swf 4 '0 100 3 100 1' '1 100 2 100 1' '2 100 4 100 1' '3 250 1 250 1' '4 50 1 50 1'
    starts '0 100 200 300 300' --policy fcfs
    starts '0 100 253 3 100' --policy easy
    starts '0 100 200 300 4' --policy conservative
    swf 1 '0 100 1 100 1' '1 30 1 30 1' '2 20 1 20 2' '3 10 1 10 1'
    starts '0 130 110 100' --policy sjf
    starts '0 120 100 150' --policy fairshare
}

test_fair_share_forgets() {
    swf 1 '0 1000 1 0 1' '1000 100 1 0 2' '1100 10 1 0 3' '1101 10 1 0 1' '1102 10 1 0 2'
    starts '0 1000 1100 1120 1110' --policy fairshare
    results --set sched.half_life=10s replay log --ideal --policy fairshare -o jobs.csv
    column 8 '0 1000 1100 1110 1120'
}

# At 20s PEs 0 and 2 are free. Job 6 would fit, but job 5 needs PEs 0-2 at 100s.
test_a_reservation_holds_a_real_range() {
    swf 4 '0 10 1' '0 100 1' '0 10 1' '0 900 1' '5 10 3' '20 500 1'
    starts '0 0 0 0 100 110'
    starts '0 0 0 0 100 110' --policy conservative
    swf 4 '0 10 1' '0 100 1' '0 10 1' '0 100 1' '5 10 2'
    starts '0 0 0 0 100'
    holds '.[0].fragmentation - 2 * 90 / (4 * 110) | fabs < 1e-9'
    starts '0 0 0 0 10' --migrate
    holds '.[0].migrations == 1'
    results --set sched.migrate=on --set sched.job_memory=600M replay log
    holds '.[0] | .makespan_s > 102 and .makespan_s < 102.1'
    adds_up
}

test_gangs_share_the_machine() {
    swf 4 '0 600 4' '0 120 4'
    starts '0 0' --gang 2
    column 10 '720 240'
    adds_up
}

test_windows_load_and_nodes() {
    swf 32 '0 10 32' '86400 10 17' '86403 10 1' '172800 10 1'
    sed -i '1a ; UnixStartTime: 946684800' log
    starts '86400 86403' --from 1d --until 2d
    holds '.[0] | .makespan_s == 13 and .skipped == 0'
    starts '86403 172800' --from 2000-01-02T00:00:01
    starts '0 43200 43201 86400' --load-factor 2
    starts '0 86400 86410 172800' --cores-per-node 16
    holds '.[0].pes == 2'
    refuses "submitted from 0s to 2d" replay log --from 3d
    results -m t3e:20 replay log
    holds '.[0] | .skips == [{reason: "it is larger than the machine", count: 1, first_line: 3, unit: "line"}]
        and (.warnings[0] | contains("32 PEs"))'
}

test_a_fault_requeues_from_the_last_checkpoint() {
    swf 8 '0 1000 8'
    faults 350,5,100
    starts 450 --faults faults.csv --recovery node
    holds '.[0] | [.faults, .requeued, .reboots, .lost_pe_s, .down_pe_s, .makespan_s] == [1, 1, 0, 2800, 100, 1450]'
    starts 1550 --faults faults.csv --checkpoint 100s --checkpoint-cost 10s
    holds '.[0] | [.reboots, .lost_pe_s, .checkpointing_pe_s, .down_pe_s, .makespan_s] == [1, 160, 720, 9600, 2310]'
    adds_up
}

test_a_job_that_waits_for_a_repair_blocks_no_one() {
    swf 8 '0 100 2' '10 100 8' '20 500 3'
    faults 5,5,1000000
    local policy
    for policy in fcfs easy conservative sjf fairshare; do
        starts '0 1720 20' --faults faults.csv --policy $policy
    done
    starts '0 4800 20' --faults faults.csv --reboot-every 1h
    starts '1205 1305 1405' --faults faults.csv --reboot-after 1
}

test_without_spares_the_reboot_waits_for_the_repair() {
    swf 8 '0 100 8'
    faults 5,5,10000
    results --set pools.spares=0 replay log --ideal --faults faults.csv
    holds '.[0] | .reboots == 1 and .makespan_s == 10005 + 1200 + 100'
    exits 1 t3e --set pools.spares=0 -c 'at 5s fault pe 5; replay log'
    says err "stopped after 0 of 1 jobs" "PE 5"
}

test_a_dead_os_pe_brings_a_reboot() {
    swf 8 '0 100 1'
    results -m t3e:8 -c 'at 5s fault pe grm; replay log --ideal'
    holds '.[-1] | .reboots == 1 and .makespan_s == 1305'
}

test_hopeless_replays_end() {
    swf 4 '0 100000 4'
    results replay log --reboot-every 1h
    holds '.[0] | .completed == 0 and .mean_wait_s == null and (.warnings[0] | contains("given up"))'
    adds_up
    swf 1 '0 3000000000 1' '0 3000000000 1' '0 3000000000 1' '0 3000000000 1'
    refuses "100 years" replay log
}

test_the_operator_stays_in_the_loop() {
    results -c 'replay demo --policy sjf & run 6h; grmview; fault pe 3; mpprun -n 2 --time 1m sum; wait'
    holds 'map(select(.command == "grmview"))[0].pes[3].apid > 0'
    holds 'map(select(.command == "mpprun"))[0].state == "exited"'
    holds 'map(select(.command == "replay"))[0] | [.machine, .completed, .faults, .requeued] == ["sn6702", 120, 1, 1]'
    jq -c 'select(.command == "replay")' out >replay.json
    mv replay.json out
    adds_up
    exits 0 t3e -c 'replay demo & -replay demo; wait'
    says err "another replay"
}

test_looking_changes_nothing() {
    local options='--policy fairshare --migrate --mtbf 3h --checkpoint 10m'
    results -c "replay demo $options -o alone.csv"
    results -c "replay demo $options -o watched.csv & run 5h; grmview; ps; run 7h; pools; grmview; wait"
    cmp alone.csv watched.csv
    results --seed 2 -c "replay demo $options -o other.csv"
    ! cmp -s alone.csv other.csv || fail "the seed has no effect"
}

test_the_jobs_file_is_complete_or_absent() {
    swf 4 '0 100 3'
    faults 5,1,10
    refuses "input" replay log -o log
    refuses "input" replay log --faults faults.csv -o ./faults.csv
    exits 0 t3e -c 'replay log -o jobs.csv & run 10s'
    says err "stopped after 0 of 1 jobs"
    [ "$(echo jobs*)" = 'jobs*' ]
}

test_wrong_options_are_refused() {
    local options
    for options in '--policy best' '--placement near' '--gang 0' '--load-factor 0' '--mtbf 5' '--mtbf 1ms' \
        '--mtbf 1d --pe-mtbf 1d' '--recovery never' '--checkpoint-cost 1m' '--fault-system 20' '--from soon' \
        '--from 2h --until 1h' '--cores-per-node 0'; do
        # shellcheck disable=SC2086
        exits 2 t3e replay demo $options
    done
    refuses "boot.time" replay demo --reboot-every 10m
}

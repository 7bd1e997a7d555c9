# shellcheck shell=bash

# column N: that column of DIR/results.csv, on one line.
column() {
    tail -n +2 "$1/results.csv" | cut -d , -f "$2" | paste -sd ' '
}

test_every_combination_runs_and_resumes() {
    local sweep=(sweep --vary 'n=2,4' --vary 'd=1s,2s,3s' -o dir -- mpprun -n '{n}' busy '{d}')
    results "${sweep[@]}"
    holds '.[0] | .runs == 6 and .failed == 0 and .reused == 0'
    [ "$(column dir 1,2)" = "2,1s 2,2s 2,3s 4,1s 4,2s 4,3s" ]
    cp dir/results.csv first.csv
    rm "$(find dir -name done.json | head -n 1)"
    results "${sweep[@]}"
    holds '.[0].reused == 5'
    cmp first.csv dir/results.csv
}

test_a_changed_input_is_run_again() {
    echo 'run 1s' | tee a.t3e >b.t3e
    echo 'source b.t3e' >outer.t3e
    results sweep --vary s=a,outer -o dir -- -f '{s}.t3e'
    echo 'run 2s' >b.t3e
    results sweep --vary s=a,outer -o dir -- -f '{s}.t3e'
    holds '.[0].reused == 1'
    says dir/results.csv a,run,true,1000000000 outer,source,true,2000000000
}

test_a_failed_run_stops_no_other() {
    exits 1 t3e --json sweep --vary n=1,9999,2 -o dir -- mpprun -n '{n}' hello
    holds '.[0] | .runs == 3 and .failed == 1'
    says err "the run with n=9999 failed"
    [ "$(column dir 3)" = "true false true" ]
}

test_values_stay_text() {
    # shellcheck disable=SC2016
    exits 1 t3e sweep --vary 'v=$(touch made),1s; report made.html,=1+1,a\,b' -o dir -- -c 'run {v}'
    [ ! -e made ] && [ ! -e made.html ]
    says dir/results.csv "'=1+1" '"a,b"'
}

test_an_interrupted_sweep_resumes() {
    mkfifo gate
    echo 'run 1s' >open
    set -m
    t3e sweep --vary f=open,gate -j 1 -o dir -- -f '{f}' 2>err &
    exec 3>gate
    kill -INT $!
    wait $! || [ $? = 130 ]
    says err "the same command resumes it"
    rm gate
    cp open gate
    results sweep --vary f=open,gate -o dir -- -f '{f}'
    holds '.[0] | .runs == 2 and .reused == 1 and .failed == 0'
}

test_wrong_sweeps_are_refused() {
    exits 2 t3e sweep --vary n=1,2 -o dir -- ps
    says err "{n} is nowhere in the arguments"
    [ ! -e dir ]
}

# table FILE: leaves its rows in the file out, as objects. No field may hold a comma.
table() {
    jq -Rn '[inputs | split(",")] | .[0] as $names | .[1:][] | [$names, map(tonumber? // .)] | transpose |
        map({(.[0]): .[1]}) | add' "$1" >out
}

test_ranges_stand_for_their_values() {
    results sweep --vary 't=1..3,7,0.1..0.3..0.1,8..40..x2' -o dir -- run '{t}s'
    [ "$(column dir 1)" = "1 2 3 7 0.1 0.2 0.3 8 16 32" ]
    for range in 3..1 1..5..0 0..8..x2 1..8..x1 0.1..0.5; do
        exits 2 t3e sweep --vary "t=$range" -o bad -- run '{t}s'
        says err "$range"
    done
    refuses "split the sweep" sweep --vary t=1..999999999999 -o bad -- run '{t}s'
}

# 1..N has the mean (N + 1) / 2 and the standard error sqrt((N + 1) / 12). The values of t are from its tables.
test_intervals_are_students() {
    local seeds t
    for seeds in 2:12.7062 3:4.3027 5:2.7764 10:2.2622; do
        t=${seeds#*:} seeds=${seeds%:*}
        results -m t3e:8 sweep --vary "seed=1..$seeds,1" -o dir -- run '{seed}s'
        holds '.[0].warnings == []'
        table dir/summary.csv
        holds "length == 1 and (.[0] | .seeds == $seeds and .time_ns_mean == ($seeds + 1) / 2 * 1e9 and
            (.time_ns_ci95 / 1e9 / (($seeds + 1) / 12 | sqrt) - $t | fabs) < 0.0001)"
    done
}

test_seeds_that_change_nothing_are_named() {
    results sweep --vary seed=1..2 -o dir -- replay demo
    says err "every seed gave the same figures"
    says dir/report.html "every seed gave the same figures"
    results sweep --vary seed=1..2 -o dir -- netsim ring:4 --load 0.1,0.2
    holds '.[0].warnings == []'
    table dir/summary.csv
    holds 'map([.offered, .seeds]) == [[0.1, 2], [0.2, 2]] and all(.latency_cycles_ci95 > 0)'
}

test_speedup_is_against_the_smallest_like_run() {
    exits 1 t3e -m t3e:8 sweep --vary d=1,2 --vary size=8,2,9 -o dir -- mpprun -n '{size}' --profile busy '{d}00s'
    table dir/summary.csv
    holds 'map(select(.seeds == 1) | [.speedup_mean, .efficiency_mean | . * 100 | round]) ==
        [[100, 25], [100, 100], [100, 25], [100, 100]]'
    holds '.[2].seeds_failed == 1 and .[0].speedup_ci95 == ""'
    holds '.[3] | (.profile_compute_ns_mean + .profile_communication_ns_mean + .profile_system_ns_mean) / 1e9 | round == 1600'
}

# start_slurm [LINE...]: the lines are added to its slurm.conf.
start_slurm() {
    local port=$((20000 + RANDOM % 10000)) daemon
    export SLURM_CONF=$PWD/slurm.conf PATH=$PATH:/usr/sbin
    mkdir state spool
    cat >slurm.conf <<END
ClusterName=test
MaxArraySize=3
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmctldPort=$port
SlurmdPort=$((port + 1))
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
MpiDefault=none
MailProg=/bin/true
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES
$(printf '%s\n' "$@")
END
    daemons=()
    trap 'kill "${daemons[@]}"; wait' EXIT
    for daemon in slurmctld 'slurmd -N localhost'; do
        $daemon -D >>daemons.log 2>&1 &
        daemons+=($!)
    done
    for _ in {1..60}; do
        [ "$(sinfo -h -o %t 2>/dev/null)" != idle ] || return 0
        sleep 0.5
    done
    fail "Slurm did not start: $(tail daemons.log)"
}

slow_slurm_gives_the_same_results() {
    local sweep=(--vary 'n=8,9999' --vary 'p=sum,ring' -- mpprun -n '{n}' '{p}')
    start_slurm
    exits 1 t3e sweep -o here "${sweep[@]}"
    exits 1 t3e --json sweep --slurm -o 'out there' "${sweep[@]}"
    holds '.[0] | .runs == 4 and .failed == 2'
    cmp here/results.csv 'out there/results.csv'
    scontrol show job >jobs.txt
    says jobs.txt JobName=t3e-sweep ArrayTaskId=2 # the last that MaxArraySize allows
    SBATCH_PARTITION=absent refuses "Slurm refused" sweep --slurm -o refused "${sweep[@]}"
}

# One job fills the node, and the rest wait behind it, in Slurm and in t3e on the same file.
slow_multifactor_orders_a_queue_as_sprio_does() {
    local job script='mpprun -n 4 busy &'
    start_slurm PriorityType=priority/multifactor PriorityWeightJobSize=1000 PriorityWeightPartition=500 \
        'PartitionName=fast Nodes=ALL PriorityJobFactor=4' 'PartitionName=mid Nodes=ALL PriorityJobFactor=3'
    sbatch -Q -n 4 --wrap 'sleep 60'
    for _ in {1..60}; do
        [ "$(squeue -h -o %t)" != R ] || break
        sleep 0.5
    done
    for job in 2:all 4:all 2:fast 3:mid 1:mid 4:fast 3:all; do
        sbatch -Q -n "${job%:*}" -p "${job#*:}" --wrap true
        script+=" mpprun -n ${job%:*} -p ${job#*:} busy &"
    done
    sprio -h -o '%i %Y' | awk '{ print $1, $2 }' | sort -k2,2nr -k1,1n >slurm.txt
    scancel --me
    results -m slurm.conf -c "$script sprio; wait"
    jq -r 'select(.command == "sprio").queue[] | "\(.apid) \(.priority)"' out >ours.txt
    [ "$(wc -l <slurm.txt)" = 7 ]
    diff slurm.txt ours.txt
}

test_a_trace_is_no_input_and_loops_are_passed_on() {
    local sweep=(--loops 2 sweep --vary 'd=1s,2s' -o dir -- --trace '{d}.trace' run '{d}')
    results "${sweep[@]}"
    results "${sweep[@]}"
    holds '.[0].reused == 2'
    cat dir/runs/*/request.json >out
    holds 'all(.arguments[:2] == ["--loops", "2"])'
}

test_a_deleted_output_is_made_again() {
    local sweep=(sweep --vary 'n=1,2' -o study -- mpprun -n '{n}' -o 'hello{n}' hello)
    results "${sweep[@]}"
    rm hello2
    results "${sweep[@]}"
    holds '.[0].reused == 1'
    says hello2 "rank 1 of 2"
}

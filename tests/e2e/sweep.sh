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
    says jobs.txt JobName=t3e-sweep ArrayTaskId=3
    SBATCH_PARTITION=absent refuses "Slurm refused" sweep --slurm -o refused "${sweep[@]}"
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

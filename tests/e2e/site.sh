# shellcheck shell=bash
# A site's rules, slurm.conf, and policies that are programs. The right values are by arithmetic.

LOGS=$ROOT/tests/data/logs
POLICIES='fcfs easy conservative sjf fairshare multifactor'

# jobs_are ROW...: writes the file log. A row is SUBMIT,RUN,SIZE,USER[,PARTITION[,QOS]].
jobs_are() {
    printf '%s\n' at,for,pes,who,in,qos "$@" >log
}

starts_are() {
    local found
    found=$(tail -n +2 jobs.csv | cut -d, -f8 | paste -sd' ')
    [ "$found" = "$1" ] || fail "the starts are '$found', not '$1'"
}

# starts TIMES POLICY T3E_OPTIONS...
starts() {
    results "${@:3}" replay log --ideal -o jobs.csv --policy "$2" --columns submit=at,run=for,size=pes,user=who,partition=in,qos=qos
    starts_are "$1"
}

test_every_policy_plans_round_a_reservation() {
    local policy options
    for policy in $POLICIES; do
        for options in '' --migrate '--placement any'; do
            results -m t3e:4 -c "reserve 8h 9h 0-3; replay $LOGS/maint.swf --ideal --policy $policy $options -o jobs.csv"
            starts_are 32400
        done
    done
    # Job 2 may go first, as it ends by the window. Job 3 would end neither by then nor by job 1's turn.
    jobs_are 0,500,4,a 1,50,4,a 2,400,2,a
    for policy in easy conservative; do
        results -m t3e:4 -c "reserve 100s 200s 0-1; replay log --ideal --policy $policy -o jobs.csv --columns submit=at,run=for,size=pes"
        starts_are '200 1 700'
    done
    exits 0 t3e -m t3e:4 -c 'reserve 1h 2h 0-3; mpprun -n 4 busy & wait'
    says out "reserved from 1h until 2h"
    exits 2 t3e -c 'reserve 2h 1h 0-3'
}

test_a_users_limits_hold_only_that_user() {
    local policy
    jobs_are 0,100,2,a 0,100,2,a 0,100,2,b 0,100,1,a
    for policy in fcfs easy conservative "$ROOT/docs/examples/easy.py"; do
        starts '0 100 0 200' "$policy" -m t3e:8 --set sched.user_jobs=1
        starts '0 100 0 0' "$policy" -m t3e:8 --set sched.user_pes=3
    done
    results -m t3e:8 --set sched.user_jobs=1 -c 'mpprun -n 2 busy & mpprun -n 2 busy & ps; wait'
    holds 'map(select(.command == "ps"))[0].apps[1].reason | contains("sched.user_jobs")'
    refuses sched.user_pes -m t3e:8 --set sched.user_pes=2 mpprun -n 4 hello
}

test_dependencies() {
    local policy
    sed '$s/1 0$/1 30/' "$LOGS/depends.swf" >log
    for policy in $POLICIES; do
        results replay "$LOGS/depends.swf" --ideal --dependencies --policy "$policy" -o jobs.csv
        starts_are '0 100'
        results replay log --ideal --dependencies --policy "$policy" -o jobs.csv
        starts_are '0 130'
        holds '.[0] | .ignored == [] and .reboots == 0'
    done
}

test_partitions_have_their_own_pes_queues_and_limits() {
    local policy
    jobs_are 0,100,4,a,x 1,100,4,a,x 2,100,2,a,y 3,100,4,a,y 4,900,2,a,y 5,10,8,a,x
    for policy in fcfs easy conservative; do
        starts '0 100 2 102 202' $policy -m t3e:8 --set partitions.x=0-3 --set 'partitions.y=4-7 time=100s'
        holds '.[0] | .cut_pe_s == 1600 and .skips[0].reason == "its partition has no room for it"'
    done
    jobs_are 0,100,4,a,low 1,100,4,a,low 2,100,4,a,high
    for policy in fcfs easy sjf fairshare multifactor; do
        starts '0 200 100' $policy -m t3e:4 --set partitions.low=all --set 'partitions.high=all priority=5'
    done
    refuses "partitions.x" -m t3e:4 --set partitions.x=0-9 partitions
}

test_each_factor_of_multifactor() {
    local only=(-m t3e:4) weight
    for weight in age fairshare size partition qos; do
        only+=(--set "priority.$weight=0")
    done
    jobs_are 0,1000,4,a 1,10,3,a,p,low 2,10,4,a,p,low 3,10,3,b,p,low 4,10,3,a,q,low 5,10,3,a,p,high
    starts '0 1000 1010 1020 1030 1040' multifactor "${only[@]}" --set priority.age=1000000
    starts '0 1010 1000 1020 1030 1040' multifactor "${only[@]}" --set priority.size=1000
    starts '0 1010 1020 1000 1030 1040' multifactor "${only[@]}" --set priority.fairshare=1000
    starts '0 1010 1020 1030 1000 1040' multifactor "${only[@]}" --set priority.partition=1000 \
        --set partitions.p=all --set 'partitions.q=all factor=2'
    starts '0 1010 1020 1030 1040 1000' multifactor "${only[@]}" --set priority.qos=1000 --set qos.high=5
}

test_slurm_conf_builds_the_site() {
    results -m "$ROOT/tests/data/slurm.conf" partitions
    holds '.[0] | [.pes, .pe_is, .policy, .unmodelled] == [96, "core", "multifactor", "PreemptType, Feature, OverSubscribe"]'
    holds '.[0].partitions | map([.name, .place, .limit_ns / 1e9, .tier, .default]) ==
        [["cpu", "0-63", 129600, 1, true], ["debug", "0-31", 1800, 10, false], ["gpu", "64-95", 7200, 1, false]]'
    # Four GPUs are the whole node, so job 2 waits for job 1 as it did in the log.
    results -m "$ROOT/tests/data/slurm.conf" replay "$LOGS/partitions.txt" --ideal -o jobs.csv
    starts_are '0 7200 18000'
    holds '.[0] | .ignored == ["QOS", "NNodes"] and any(.assumptions[]; contains("enlarged 2 jobs"))'
    mkdir etc
    sed 's/cons_tres/linear/; s/$/\r/' "$ROOT/tests/data/slurm.conf" >etc/demo.conf
    printf 'ClusterName=demo\nInclude /etc/slurm/absent/%%c.conf\n' >etc/site
    results -m etc/site partitions
    holds '.[0] | [.pes, .pe_is] == [3, "node"]'
}

test_slurm_conf_says_what_is_wrong() {
    local edit
    for edit in 's/n\[01-02\] State/n[02-01] State/:conf:10' 's/Nodes="n01"/Nodes=n1/:defines n1' 's/=120/=2h/:MaxTime' \
        's/gpu1/n01/:defined twice' '2a Include conf:include itself' 's/Sockets=2/Sockets/:KEY=VALUE'; do
        sed "${edit%%:*}" "$ROOT/tests/data/slurm.conf" >conf
        refuses "${edit#*:}" -m ./conf partitions
    done
}

same_as_easy() {
    results replay "$@" --ideal -o builtin.csv
    results replay "$@" --ideal -o program.csv --policy "$ROOT/docs/examples/easy.py"
    cmp builtin.csv program.csv
}

test_the_python_easy_is_the_built_in_one() {
    awk -v seed=3 -v pes=32 -v jobs=400 -f "$ROOT/tests/programs/random_log.awk" >log
    same_as_easy log
    same_as_easy log --placement any
    [ "$(wc -l <"$ROOT/docs/examples/easy.py")" -lt 60 ]
}

slow_the_python_easy_on_kth() {
    need_logs
    same_as_easy "$T3E_TEST_DATA/KTH-SP2-1996-2.1-cln.swf.gz"
    same_as_easy "$T3E_TEST_DATA/KTH-SP2-1996-2.1-cln.swf.gz" --placement any
}

# answers LINE...: writes a policy that gives those answers, then falls silent.
answers() {
    printf '%s\n' "$@" >lines
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' 'while read -r _; do read -r line <&3 && echo "$line"; done 3<lines' >policy
    chmod +x policy
}

test_a_policy_may_choose_pes_and_be_woken() {
    jobs_are 0,100,2,a
    answers '{"wake_s": 50}' '{"start": [{"id": 1, "pes": "5-6"}]}'
    starts 50 ./policy -m t3e:8
    says jobs.csv ,5-6,
}

test_a_policy_may_write_after_its_last_answer() {
    jobs_are 0,100,2,a
    answers '{"start": [1]}'
    echo 'echo goodbye && touch ended' >>policy
    starts 0 ./policy -m t3e:8
    [ -e ended ]
}

test_a_broken_policy_ends_the_replay() {
    local replay=(-m t3e:4 replay "$LOGS/nodes.txt" --ideal --policy ./policy --policy-timeout 1s) case
    for case in 'start 1|not a JSON object' '{"start": [9]}|no job with the id 9' '{"start": [1, 1]}|not waiting' \
        '{"start": [1, 2]}|job 2 (id 2), which does not fit' '{"start": [{"id": 1, "pes": "0-1"}]}|not 4 free' \
        '{"wake_s": 0}|must be later'; do
        answers "${case%|*}"
        refuses "${case#*|}" "${replay[@]}"
        says err "line 1" "${case%|*}"
    done
    answers '{"start": [1]}'
    refuses "no answer in 1s" "${replay[@]}"
    says err "line 2" "job 2"
    answers '{"start": []}'
    refuses "stopped after 0 of 2" "${replay[@]}"
    printf '#!/bin/sh\nexit 3\n' >policy
    refuses "exited with status 3" "${replay[@]}"
    chmod -x policy
    refuses "chmod" "${replay[@]}"
}

# shellcheck shell=bash
# Processes, users' servers, stepping, changes to a running machine, and disks.

# shellcheck source=tests/debian.sh
source "$ROOT/tests/debian.sh"

test_processes_behave_as_on_the_host() {
    compile os/processes
    gcc -w -o native "$ROOT/tests/programs/os/processes.c"
    exits 3 ./native posix
    cat out spawned >wanted
    rm spawned
    exits 3 t3e -q mpprun -n 1 ./processes posix
    cat out spawned | diff wanted -
}

test_processes_that_block_each_other() {
    compile os/processes
    exits 124 t3e mpprun -n 1 ./processes deadlock
    says err "no process can go on" "in wait" "for the end of pid 2" "pipe 0 is empty, and is open for writing in pid 100000 2"
}

test_a_child_pays_for_its_computing() {
    compile os/processes
    exits 0 t3e -q mpprun -n 1 ./processes work
    holds '.[1] > 20 and (.[0] / .[1] | . > 0.9 and . < 1.1)'
}

test_a_fork_bomb_meets_the_limit() {
    compile os/processes
    results --set gpm.process_limit=20 -c 'mpprun -n 1 ./processes bomb & run 500ms; ps -e; wait 1; ps -e'
    says err gpm.process_limit
    holds '(.[2].processes | length == 20 and ([.[].ppid] - [.[].pid]) == [1]) and .[3].exit_status == 0 and .[4].processes == []'
}

test_a_users_server() {
    compile os/doubler
    results -c 'servers start doubler ./doubler; mpprun -n 10 ./doubler 21; servers move doubler 877; mpprun -n 1 ./doubler 4
        reboot; mpprun -n 1 ./doubler 5; servers; ps -e'
    [ "$(grep -c 'got 42' err)" = 10 ]
    says err "got 8" "got 10"
    holds '.[1].elapsed_ns > 10e6 and (.[6].servers[] | select(.name == "doubler") | .pe == 877 and .requests == 12 and .busy_ns > 12e6)'
    holds '.[7].processes | length == 1 and .[0].pe == 877'
    refuses "already" servers start file ./doubler
    refuses "needs its file server" servers stop file
}

test_a_users_server_fails() {
    compile os/doubler
    exits 0 t3e -c 'servers start doubler ./doubler; -mpprun -n 1 ./doubler -1; -mpprun -n 1 ./doubler 1
        servers start doubler ./doubler; mpprun -n 8 ./doubler 1 & run 4ms; fault server doubler; wait'
    says err "the doubler server: " "Aborted"
    says out "No such file" "got 2"
    [ "$(grep -c 'got 2\|Input/output error' out)" = 9 ]
}

test_a_users_server_stalls_with_its_pe() {
    compile os/doubler
    results -c 'servers start doubler ./doubler; fault memory doubler 1s; mpprun -n 3 ./doubler 1 & run 10ms; queues doubler --list; wait 1'
    holds '(.[4].messages | map(.from) | sort) == [0, 1, 2] and .[4].messages[0].work == "doubler call" and .[5].elapsed_ns > 990e6'
}

test_a_server_of_the_system_restarts() {
    results -c 'mpprun -n 4 files 1 4K; at +2ms fault server file; mpprun -n 4 files 1 4K'
    holds '.[3].exit_status == 0 and (.[3].elapsed_ns - .[0].elapsed_ns | . > 90e6 and . < 110e6)'
}

test_step() {
    results -c 'mpprun -n 2 files & step 7; step; step 1000'
    holds '[.[1, 2].events | length] == [7, 1] and .[3].idle and ([.[1:][].events[].time_ns] | . == sort)'
    # shellcheck disable=SC2016
    holds '[.[1:][].events[].text] | map(select(test("takes .file open"))) as $taken
        | ($taken | length) > 0 and ($taken | length) == (map(select(test("answers .file open"))) | length)'
}

test_set() {
    results -c 'mpprun -n 1 --base 0 files 1; set costs.pm_launch=1200us; mpprun -n 1 --base 0 files 1; set sched.policy=sjf'
    holds '.[2].elapsed_ns - .[0].elapsed_ns | . > 0.99e6 and . < 1.01e6'
    refuses "--set pe.memory=" set pe.memory=1G
    refuses "costs.file_open" set costs.file_opn=1ms
    exits 1 t3e -c 'mpprun -n 2 busy 1s & set sched.gang=2'
    says err "under apid 1"
    exits 1 t3e -c 'replay demo --policy sjf & set sched.user_jobs=100'
    says err "during a replay"
}

# Behind a full machine wait 3 PEs and then 2, which cannot run together.
test_set_reorders_the_queue_by_new_weights() {
    local queue='mpprun -n 4 busy 1s & mpprun -n 3 busy 1s & mpprun -n 2 busy 1s &'
    results -m t3e:4 --set sched.policy=multifactor -c "$queue wait 2"
    holds '.[-1].time_ns / 1e9 | floor == 2'
    results -m t3e:4 --set sched.policy=multifactor -c "$queue set priority.favor=small; wait 2"
    holds '.[-1].time_ns / 1e9 | floor == 3'
}

test_watch_shows_who_waits_in_a_queue() {
    exits 0 t3e -c 'fault memory file 1s; mpprun -n 8 files 1 & watch --queues file 5ms; wait'
    says out QUEUE 'apid 1'
    ! grep -q 'No message is waiting' out || fail "$(cat out)"
}

test_a_raid_group() {
    local small=(-m t3e:16 --set io.disks=4 --set io.disk_capacity=10M) work='mpprun -n 16 files 1 256K'
    results "${small[@]}" -c "$work; fault disk 1; $work; repair disk 1; run 1100ms; iostat; run 30ms; iostat"
    holds '.[2].elapsed_ns > 1.2 * .[0].elapsed_ns and .[5].capacity_bytes == 3 * 10 * 1048576'
    # Ten stripes of 8 ms and 1M at 10 MB/s take 1128.6 ms.
    holds '.[5].disks_out[0].state == "rebuilding" and .[7].disks_out == [] and .[7].used_bytes == 0'
    exits 1 t3e "${small[@]}" -c "fault disk 1; fault disk 3; $work"
    says err "Input/output error"
    exits 1 t3e "${small[@]}" --set io.disk_capacity=1K mpprun -n 1 files 1 4K
    says err "No space left on device"
    refuses "not dead" repair disk 3
}

test_gateways_are_spread() {
    results -c 'fault io 870; iostat'
    holds '.[0].pe == .[1].nodes[3].pe and ([.[1].nodes[].pe / 32 | floor % 8] | unique | length) >= 4'
}

test_strace_covers_launch_terminal_and_exit() {
    exits 0 t3e mpprun -n 1 --strace hello
    says err "launch" "grm submit" "pm launch" "write(terminal" "grm exit"
}

# 100M at 1.25 MB/s take 83.9 s.
test_an_interface_has_its_rate() {
    printf '%s\n' '[network out]' 'at = 00:00' 'writes = 100' 'block = 1M' 'device = ethernet' >day
    results -c 'replay day; iostat; sar'
    # shellcheck disable=SC2016
    holds '.[2].until_ns as $now | .[1].interfaces | map(select(.bytes > 0)) | length == 1 and .[0].kind == "ethernet"
        and (.[0].busy * $now / 1e8 | round) == 839'
}

test_exec_takes_the_least_loaded_pe() {
    compile os/processes
    results -c 'mpprun -n 1 --base 840 ./processes start ./processes & run 1s; ps -e; fault pe 834; wait 1'
    holds '[.[2].processes[].pe] == [840, 834] and .[4].exit_status == 0'
    says err "its PE went down" "child: found, signal 9"
    exits 38 t3e mpprun -n 1 ./processes start /bin/true
    says err "posix_spawn is refused" "t3ecc"
}

# Weights of 40 - 0 and 40 - 20 share a CPU as 2 to 1.
test_renice() {
    results -c 'mpprun -n 1 --base 840 busy 1s & mpprun -n 1 --base 840 busy 1s & renice 2 0; wait 2'
    holds '.[3].elapsed_ns | . > 1.49e9 and . < 1.51e9'
}

test_sar_has_series_and_programs_messages() {
    results --set statistics.interval=100us -c 'mpprun -n 8 ring; run 1ms; sar --samples'
    # shellcheck disable=SC2016
    holds '.[2] | (.samples | length) as $count | all(.pes[]; (.series.user | length) == $count and (.series.messages | add) == .messages)'
    holds '.[2].pools.app.messages == 80 + 16'
}

build_dash() {
    debian_source dash
    mkdir objects bin native
    (cd objects && "$SOURCE/configure" -q CC=gcc >/dev/null && make -s CC=t3ecc CC_FOR_BUILD=gcc CFLAGS=-O1 >/dev/null)
    cp objects/src/dash bin/sh
    compile os/toolbox
    gcc -o native/toolbox "$ROOT/tests/programs/os/toolbox.c"
    for name in cat seq head lines nap add; do
        ln -s ../toolbox "bin/$name"
        ln -s toolbox "native/$name"
    done
}

slow_dash() {
    command -v dash >/dev/null || skip "the host has no dash to compare with"
    build_dash
    local t3e=("$(command -v env)" "PATH=$PWD/bin" "$(command -v t3e)") script=$ROOT/tests/programs/os/script.sh
    exits 4 env "PATH=$PWD/native" "$(command -v dash)" "$script"
    mv out wanted
    exits 4 "${t3e[@]}" -q mpprun -n 1 bin/sh "$script"
    diff wanted out

    printf '%s\n' 'seq 3 | lines' 'exit 2' | exits 2 "${t3e[@]}" mpprun -n 1 bin/sh -i +m
    grep -qx 3 out
    grep -q '[$#] ' err

    compile os/processes
    exits 0 "${t3e[@]}" mpprun -n 1 ./processes shell
    [ "$(xargs <out)" = "3 system 5 popen 4 2" ]

    # The Met Office's cure: the same loop, with a command of the shell's own.
    # shellcheck disable=SC2016
    echo 'n=0; while [ $n -lt 10 ]; do nap 0; n=$((n + 1)); done' >external.sh
    # shellcheck disable=SC2016
    echo 'n=0; while [ $n -lt 10 ]; do :; n=$((n + 1)); done' >lean.sh
    for kind in external lean; do
        exits 0 "${t3e[@]}" --json -c "$(printf "mpprun -n 1 bin/sh $kind.sh & %.0s" {1..29}) wait; sar"
        tail -n 1 out >>both
    done
    mv both out
    holds '.[0].most_messages.server == "gpm" and .[0].pes[864].messages > 29 * 10 * 5 and .[1].pes[864].messages <= 29 * 2'
}

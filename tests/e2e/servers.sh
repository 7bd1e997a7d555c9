# shellcheck shell=bash

test_file_calls_agree_with_the_host() {
    compile syscalls
    cc -O1 -o native "$ROOT/tests/programs/syscalls.c"
    for seed in 1 2 3; do
        mkdir "host$seed" "t3e$seed"
        (cd "host$seed" && ../native "$seed") >wanted
        (cd "t3e$seed" && t3e -m t3e:8 -c "servers split file $seed; mpprun -n 1 -o ../got ../syscalls $seed") >/dev/null
        diff wanted got
        diff -r "host$seed" "t3e$seed"
    done
}

test_the_servers_and_their_queues() {
    results -c 'servers; queues packet; queues file; queues 834; queues 0'
    holds '.[0].servers | map(.name) == ["config", "disk", "file", "gpm", "grm", "packet", "psched", "statistics"]'
    holds '.[0].servers | map({(.name): .pe}) | add | [.gpm, .packet, .file] == [864, 869, 876]'
    holds '.[1].queues | map(.name) == ["rpc", "express", "io-done", "server", "packet"]'
    holds '[.[2:][].queues | length] == [4, 2, 2]'
}

# 20K is three packets. The costs are 7ms + 20 x 3us at the file server, and 8ms + 20,480 / 10 MB/s at the disk.
test_strace_follows_a_write() {
    exits 0 t3e --set costs.file_data=7ms --trace trace.json mpprun -n 1 --nice 10 --strace files 1 20K
    grep -A9 '] write(3, 20480) = 20480' err | tail -n 9 | awk '{ print $3 }' | xargs >way
    says way "express server server gateway gateway packet io-done io-done reply"
    says err "file write, 7.06ms" "disk, 10ms" "packet receive x 3"
    says trace.json "file write" "packet receive"
}

# Alone, 4 ranks would make their 4 x 43 calls in some 50 ms; behind 200 others each call waits a whole round.
test_express_beats_a_crowd() {
    results -c 'mpprun -n 200 files 100 & run 100ms; mpprun -n 4 --nice 10 files 20; mpprun -n 4 files 20; ps; wait'
    holds '.[2].exit_status == 0 and .[3].exit_status == 0 and .[2].elapsed_ns * 2 < .[3].elapsed_ns'
    holds '.[4].apps[0].state == "running"'
}

each_line_once() {
    [ "$(wc -l <"$1") $(sort -u "$1" | wc -l)" = "$2 $2" ] || fail "$1 does not hold $2 different lines"
}

test_a_memory_fault_stalls_exactly_two_queues() {
    compile append
    results -m t3e:64 --set servers.packet=os:3 -c 'mpprun -n 40 ./append one 5 & mpprun -n 8 --nice 5 ./append two 25 &
        run 100ms; fault memory file 5s; run 2ms; queues file; run 4s; queues file; wait; queues file; ps -a; log'
    local looks='map(select(.command == "queues"))'
    holds "$looks"' | map([.queues[] | select(.stalled).name]) == [["rpc", "express"], ["rpc", "express"], []]'
    holds "$looks"' | .[0].threads > 0 and .[1].threads == 0 and (.[1].queues | map(.depth)) == [40, 8, 0, 0, 0]'
    holds "$looks"' | [.[0], .[1] | .queues | map(.handled)] | transpose | map(.[1] > .[0]) | [.[0, 1, 2, 4]] == [false, false, true, true]'
    holds "$looks"' | .[2] | .memory_free == 128 * 1048576 and [.queues[0, 1].handled] == [40 * 7, 8 * 27]'
    holds '(.[-2].apps | all(.exit_status == 0)) and (.[-1].events | map(select(.kind == "fault")) | length == 1)'
    each_line_once one 200
    each_line_once two 200
}

# 200 writes of 1M want more than the 128M of the file server's PE.
test_load_stalls_the_queues_and_folded_ones_deadlock() {
    local load='mpprun -n 200 files 1 1M'
    results -c "$load & run 1200ms; queues file; wait; queues file; ps -a"
    holds '[.[2].queues[] | select(.stalled).name] == ["rpc", "express"]'
    holds '.[4].queues | [.[0, 2].handled] == [200 * 8 + 2, 200 * 2] and all(.stalled | not)'
    holds '.[5].apps[0].exit_status == 0'
    exits 124 t3e --set ipc.queues=folded -c "$load"
    says err "PE 876" "deadlock" "folded"
    results --set ipc.queues=folded -c "-$load; mpprun -n 20 files 1 1M; queues file"
    holds '.[0].state == "deadlock" and .[1].exit_status == 0 and .[2].threads == 0'
}

test_a_deadlock_across_servers_on_one_pe() {
    exits 124 t3e -m t3e:16 --set pools.os=1 --set ipc.queues=folded --set ipc.thread_memory=32M \
        --set ipc.queue_depth=2 mpprun -n 16 files 1 1K
    says err "deadlock"
}

test_a_full_queue_pushes_back_and_drops_nothing() {
    compile append
    results -m t3e:64 --set ipc.queue_depth=4 -c 'fault memory file 1s; mpprun -n 50 ./append lines 3 & run 500ms; queues file; wait'
    holds '.[3].queues[0] | .depth == 4 and .held_back == 46'
    each_line_once lines 150
}

test_io_takes_the_second_path() {
    results -c 'mpprun -n 64 files 2 8K; iostat; fault io 870; mpprun -n 64 files 2 8K; iostat; repair io 870; iostat'
    holds '[.[1, 4] | .nodes | .[3].requests, .[4].requests] | .[0] > 0 and .[2] == .[0] and .[3] == 2 * .[1] + .[0]'
    holds '.[3].exit_status == 0 and [.[4, 6].nodes[3].state] == ["down", "up"] and (.[6].nodes | length) == 13'
}

test_a_gateway_needs_its_router() {
    results -c 'fault router 766; reboot; mpprun -n 64 files 1 8K; iostat'
    holds '.[2].exit_status == 0 and (.[3].nodes[11] | .state == "down" and .requests == 0)'
}

test_io_under_way_is_sent_again_once() {
    compile append
    for gateway in 94 95; do
        exits 0 t3e -m t3e:64 -c "at 30ms fault io $gateway; mpprun -n 16 --strace ./append $gateway 4"
        each_line_once "$gateway" 64
        cat err >>both
    done
    says both "lost, sent again"
    exits 1 t3e -m t3e:64 -c 'fault io 94; fault io 95; mpprun -n 2 files 1 1K'
    says err "Input/output error"
}

test_disks_have_bandwidth() {
    results -m t3e:16 --set io.disks=1 --set io.seek=0 --set io.disk_bandwidth=2 mpprun -n 8 files 1 250000
    holds '.[0].elapsed_ns | . > 2e9 and . < 2.1e9'
}

test_servers_move_and_split_under_load() {
    compile append
    results -c 'mpprun -n 32 ./append lines 8 & run 30ms; servers move file 870; run 100ms; servers split disk 3;
        servers split packet 2; servers move packet.2 grm; run 300ms; servers split disk 1; wait; queues 876; queues 870'
    holds '.[-2:] | map(.queues[0].handled) | min > 0 and add == 32 * 10'
    each_line_once lines 256
    results --set servers.file=876,877 -c 'mpprun -n 64 files; servers'
    holds '[.[1].servers[] | select(.name == "file").requests] | length == 2 and min > 0 and add == 64 * 23 + 2'
}

# The ranks' calls wait at the stalled file server while the ranks move, and then the PE that called dies.
test_a_call_outlives_the_pe_that_it_came_from() {
    compile append
    results -m t3e:16 --set ipc.queue_depth=2 -c 'mpprun -n 4 ./append lines 6 & run 20ms; fault memory file 5s; run 1s;
        migrate 1 8; run 1s; fault pe 0; fault pe 1; fault pe 2; fault pe 3; wait 1'
    holds '.[-1] | .state == "exited" and .exit_status == 0 and .base == 8'
    each_line_once lines 24
}

test_refusals() {
    refuses "cannot be split" servers split grm 2
    refuses "only 17 OS PEs" servers split file 18
    refuses "no OS PE" servers move file 3
    refuses "no server 'files'" servers move files 870
    refuses "no I/O gateway" fault io 3
    refuses "not down" repair io 870
    refuses "has not come yet" sar --from 1h
    refuses "servers.grm" --set servers.grm=870,871 servers
}

# The weights are 40 - nice, so 30 and 10: the first is done after 4/3 of its 30s, the other after 60s.
test_a_command_pe_shares_its_time_by_nice() {
    results --set network.topology=t3e:2x4x1 --set pools.application=3 --set pools.command=1 --set pools.os=4 -m t3e:3 \
        -c 'mpprun -n 1 --nice 10 busy 30s & mpprun -n 1 --nice 30 busy 30s & wait; ps -a'
    holds '[.[-1].apps[].elapsed_ns / 1e8 | round] == [400, 600]'
}

test_sar_measures_a_window() {
    results -m t3e:8 -c 'mpprun -n 4 busy 10m; run 20m; sar; sar --from 5m --until 00:15 --samples'
    holds '.[2] | (.application_cpu_s | round) == 2400 and ([.pes[0, 4].user * 300 | round] == [100, 0])'
    holds '.[3] | [.samples[].pools.app.user * 100 | round] == [50, 0] and (.pes[0].idle * 100 | round) == 50'
    results -m t3e:8 -c 'run 36000d; sar --samples; wait'
    holds '.[1].samples | length > 500 and length <= 1024'
}

storm() {
    local apid=1
    RANDOM=$1
    echo "replay day.workload &"
    for _ in {1..60}; do
        case $((RANDOM % 15)) in
        0 | 1 | 2) echo "-mpprun -n $((RANDOM % 6 + 1)) --nice $((RANDOM % 40)) files 3 $((RANDOM % 300))K &" && apid=$((apid + 1)) ;;
        3) echo "-kill $((apid - RANDOM % 3))" ;;
        4) echo "-fault pe $((RANDOM % 48))" ;;
        5) echo "-fault io $((46 + RANDOM % 2))" ;;
        6) echo "-fault memory $((44 + RANDOM % 4)) $((RANDOM % 50))ms" ;;
        7) echo "-servers move file $((44 + RANDOM % 4))" ;;
        8) echo "-servers split packet $((RANDOM % 3 + 1))" ;;
        9 | 10 | 12) echo "-migrate $((apid - 1 - RANDOM % 2)) $((RANDOM % 16))" ;;
        11) ((RANDOM % 2)) || echo "reboot &" ;;
        *) echo "repair all" ;;
        esac
        echo "run $((RANDOM % 20000))us"
    done
    echo "repair all; run 1s; reboot; wait; run 1m; queues 44; queues 45; queues 46; queues 47; ps"
}

test_nothing_hangs_or_stays_behind_in_a_storm() {
    printf '%s\n' '[compilations]' 'hours = 0s-1s' 'every = 50ms' 'cpu = 20ms' 'file_calls = 4' 'reads = 2' 'writes = 2' \
        '[network]' 'hours = 0s-1s' 'every = 50ms' 'reads = 3' >day.workload
    for seed in {1..12}; do
        echo "seed $seed"
        storm "$seed" >script
        results -m t3e:24 --set pools.command=20 --set boot.time=3ms --set ipc.queue_depth=3 --set ipc.thread_memory=24M -f script
        holds '(.[-5:-1] | all(.threads == 0 and .memory_free == 128 * 1048576 and all(.queues[]; .depth == 0))) and .[-1].apps == []'
    done
}

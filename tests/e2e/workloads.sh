# shellcheck shell=bash

# Twenty minutes of prime shift stand for the day in the quick tests.
PRIME='--from 10:00 --until 10:20'

verdict_is_the_published_one() {
    holds '.[1].bottleneck | .pe == 876 and .server == "file"'
    holds '.[1].pes | sort_by(-.messages) | map(.pe)[:2] == [864, 869]'
}

splitting_and_rewriting_help() {
    mv out before
    results -c "servers split file 4; replay metoffice $1; sar"
    tail -n 2 out >>before
    results -c "replay metoffice-lean $1; sar"
    cat before out >all
    mv all out
    holds '.[3].pes[876].system * .[3].until_ns < .[1].pes[876].system * .[1].until_ns / 2'
    holds '.[2].mean_script_s < .[0].mean_script_s and .[2].scripts == .[0].scripts'
    holds '.[5].pes[864].messages < 0.7 * .[1].pes[864].messages'
    holds '[.[0, 4] | [.streams[] | [.completed, .cpu_s]]] | .[0] == .[1]'
}

slow_the_met_office_day() {
    results -c 'replay metoffice; sar; sar --from 09:00 --until 17:00; sar --until 09:00'
    verdict_is_the_published_one
    holds '.[1].application_cpu_s > 64e6 and .[0].system_calls > 200e6 and .[0].warnings == []'
    holds '.[0].streams[0] | .name == "forecast" and (.cpu_s / 1e5 | round) == 22 and .mean_elapsed_s > 5 * 3600'
    holds '.[2].pools.cmd.user > 0.6 and .[3].pools.cmd.user < 0.3'
    sed -i '3,$d' out
    splitting_and_rewriting_help ''
}

test_the_study_on_a_part_of_the_day() {
    results -c "replay metoffice $PRIME; sar --until 20m"
    verdict_is_the_published_one
    holds '.[1].advice | test("servers split file 4")'
    results -c "replay metoffice $PRIME; sar"
    splitting_and_rewriting_help "$PRIME"
}

test_the_bottleneck_moves_with_the_file_server() {
    results -c "servers move file 879; replay metoffice $PRIME; servers move file 876; sar"
    holds '.[3] | .bottleneck.pe == 879 and .bottleneck.server == "file" and .pes[876].messages == 0'
}

sample() {
    cat <<'END'
[scripts mine]
hours = 23:00-01:00
every = 30m
spacing = regular
commands = 1000
file_calls = 3
cpu = 10s

[disk dumps]
at = 06:00, 6:30pm
writes = 7
block = 20K

[jobs model]
at = 02:00
pes = 8
time = 1h
END
}

# Four scripts of 1,000 commands, each 5 calls to the GPM and 3 to the file server; 14 writes of 3 packets.
test_bursts_count_as_their_calls() {
    sample >day
    sed '/^cpu/a burst = 1' day >single
    for file in day single; do
        results -m t3e:8 -c "replay $file; servers"
        holds '.[1].servers | map({(.name): .requests}) | add | [.gpm, .file, .disk, .packet] == [20000 + 2, 12028, 28, 56]'
        holds '.[1].servers[] | select(.name == "gpm").busy_ns == 4000 * 360e3 + 120e3 + 70e3'
        holds '.[0] | .system_calls == 32014 and .application_cpu_s == 8 * 3600 and .jobs == 1'
    done
}

test_from_and_until() {
    sample >day
    results -m t3e:8 replay day --from 30m --until 06:01
    holds '.[0] | [.streams[].completed] == [1, 1, 1] and (.time_ns / 60e9 | floor) == 330 and .from_ns == 1800e9'
    { printf '[workload]\ndays = 3\n' && sample; } >days
    results -m t3e:8 replay days --from 1d
    holds '[.[0].streams[].completed] == [8, 4, 2]'
    refuses "none of its work starts" replay day --from 3h --until 4h
    refuses "before --from" replay day --from 2d
}

test_as_people_type_it() {
    sample >day
    results -m t3e:8 replay day
    mv out wanted
    { printf '\xef\xbb\xbf' && sample | sed 's/10s/"10s"/; s/ = /\t=  /; s/^every/Every/; s/file_calls/File calls/; s/\[disk/[ Disk/; s/$/ # note\r/'; } >day
    results -m t3e:8 replay day
    cmp out wanted
}

refuses_text() {
    printf '%b' "$2" >w.workload
    refuses "$1" replay w.workload
}

test_bad_files() {
    refuses_text "w.workload:2: [scripts] has no key 'comands'; did you mean 'commands'?" '[scripts]\ncomands = 3\n'
    refuses_text "w.workload:2: [jobs a] needs 'pes' and 'time'" '\n[jobs a]\nat = 1:00\n[disk]\n'
    refuses_text "w.workload:1: [scripts a] needs 'every' or 'at'" '[scripts a]\n'
    refuses_text "w.workload:2: hours: 10:00 is in the list twice" '[scripts]\nhours = 9:00-11:00, 10:00-12:00\n'
    refuses_text "w.workload:2: hours: '9' is not a time" '[scripts]\nhours = 9-17\n'
    refuses_text "w.workload:3: every is given twice" '[scripts]\nevery = 1s\nevery = 2s\n'
    refuses_text "w.workload:1: a workload starts at most" '[scripts]\nevery = 1us\ncpu = 0\n'
    refuses_text "has no stream" '# nothing\n'
    refuses_text "no PE has the label 'X'" '[jobs]\nat = 0\npes = 1\ntime = 1h\nlabel = X\n'
    exits 2 t3e replay metoffice --policy easy
    says err "--set sched.policy"
}

test_large_work_goes_to_large_pes_and_the_rest_is_balanced() {
    printf '[compilations]\nhours = 0s-7s\nevery = 1s\nspacing = regular\ncpu = 1m\nmemory = 512M\n' >large
    results -c 'replay large; sar'
    holds '[.[1].pes[] | select(.user > 0).pe] == [range(856; 863)]'
    sed 's/7s/29s/; /memory/d' large >small
    results -c 'replay small; sar'
    holds '[.[1].pes[] | select(.user > 0).pe] == [range(834; 863)]'
}

test_faults_lose_what_runs_and_delay_the_rest() {
    printf '[scripts]\nhours = 0m-10m\nevery = 1m\nspacing = regular\ncpu = 50s\n' >day
    results -c 'at 30s fault pe 834; at 90s reboot; replay day'
    holds '.[-1].streams[0] | .lost == 2 and .completed == 8 and .mean_elapsed_s > 12 * 60'
    refuses "stopped at 00:02: the system is halted" --quiet -c 'at 90s fault pe file; replay day'
}

test_folded_queues_deadlock_a_workload() {
    printf '[disk]\nhours = 0s-1s\nevery = 1ms\nwrites = 1\nblock = 1M\n' >day
    results replay day
    exits 124 t3e --set ipc.queues=folded replay day
    says err "deadlock"
}

# Four PEs lose the ten minutes that they had worked.
test_a_workload_counts_its_upsets_as_a_log_does() {
    printf '[jobs one]\nat = 00:00\npes = 4\ntime = 1h\n' >one.workload
    results -m t3e:16 -c 'at 5m migrate 1 8; at 10m fault pe 9; at 10m reboot; replay one.workload'
    holds '.[-1] | [.completed, .migrations, .faults, .reboots] == [1, 1, 1, 1] and .requeued >= 1
        and has("recorded_mean_wait_s") and (.lost_pe_s - 2400 | fabs) < 10'
}

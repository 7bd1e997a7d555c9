# shellcheck shell=bash

test_fault_refusal_and_reboot() {
    results -c 'mpprun -n 400 busy 1h & run 1m; fault pe 5,6,1; ps -a; grmview; -mpprun -n 834 sum; reboot; grmview; mpprun -n 834 sum'
    holds '.[3].apps[0] | .state == "pe-fault" and .exit_status == 125'
    holds '.[4].pes | (.[309] | .state == "down" and .label == "NUL_" and .x == 5) and all(.apid == null)'
    holds '.[5] | (.ok | not) and (.error | test("PE 309.*reboot"))'
    holds '.[6].time_ns - .[5].time_ns == 1200e9'
    holds '.[7].counts == {app: 834, cmd: 28, os: 17, down: 1} and (.[7].pes[879] | [.x, .y, .z] == [5, 6, 1])'
    holds '[.[7].pes[] | select([.x, .y, .z] | IN([4, 6, 1], [4, 7, 1], [5, 7, 1])) | .role] == ["cmd", "cmd", "cmd"]'
    holds '.[8].state == "exited"'
}

counts_after() {
    results -c "$1; reboot; grmview"
    holds ".[-1].counts == {app: $2, cmd: $3, os: $4, down: $5}"
}

test_a_second_fault() { counts_after 'fault pe 309; reboot; fault pe 1,2,6' 834 27 17 2; }
test_two_in_one_group() { counts_after 'fault pe 308; fault pe 309' 834 27 17 2; }
test_a_dead_spare_is_passed_over() { counts_after 'fault pe 836; fault pe 0' 834 27 17 2; }

test_no_spare_left() {
    counts_after 'fault pe 0; fault pe 4; fault pe 8; fault pe 12; fault pe 16' 830 28 17 5
    refuses "spares ran out" -m t3e:8 --set pools.spares=0 -c 'fault pe 0; reboot; mpprun -n 8 sum'
}

test_a_command_pe_takes_its_processes() {
    results -c 'mpprun -n 1 busy & mpprun -n 1 busy & fault pe 834; wait; ps -a'
    holds '[.[-1].apps[].state] == ["pe-fault", "exited"]'
    counts_after 'fault pe 834' 834 28 17 1
}

test_an_os_pe_halts_the_system() {
    refuses "halted" -c 'fault pe grm; mpprun -n 2 hello'
    counts_after 'fault pe grm; mpprun -n 2 hello & reboot; wait' 834 28 17 1
    says err "rank 1 of 2"
}

test_repair_restores_the_first_map() {
    results -c 'grmview; fault pe 309; reboot; repair pe 879; grmview; reboot; grmview'
    holds '.[4].counts.down == 1 and .[0].pes == .[-1].pes'
}

test_restart_and_waiting_for_ever() {
    results -c 'mpprun -n 834 --restart busy 1m & run 1s; fault pe 9; -wait; reboot; wait 1'
    holds '(.[3].error | test("PE 9")) and .[-1].state == "exited" and .[-1].runs == 2'
}

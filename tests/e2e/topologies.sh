# shellcheck shell=bash

test_the_table_for_64_nodes() {
    results topo bus:64 ring:64 torus:8x8 torus:4x4x4 hypercube:64 full:64 crossbar:64
    holds '.[0].topologies | all(.nodes == 64 and .bisection_exact) and
        map(.network_bandwidth) == [1, 64, 128, 192, 192, 2016, 64] and
        map(.bisection_bandwidth) == [1, 2, 16, 32, 32, 1024, 32] and
        map(.switches) == [1, 64, 64, 64, 64, 64, 4096] and
        map(.links_per_switch) == [0, 2, 4, 6, 6, 63, 2] and
        map(.diameter) == [1, 32, 8, 6, 6, 1, 1]'
}

test_networks_of_switches() {
    results topo fattree:64 fattree:10240,edge=648,blocking=4 omega:64 omega:64,radix=4
    holds '.[0].topologies | map(.bisection_bandwidth) == [32, 1280, 32, 32] and
        map(.switches)[1:] == [24, 192, 48] and map(.diameter) == [4, 2, 5, 2] and .[1].links == 2560'
    holds '.[0].topologies[1].mean_hops - 2 * 9728 / 10239 | fabs < 1e-9'
}

test_the_graph_of_sn6702() {
    results -c 'topo; fault link 0 +x; fault router 100; topo'
    holds '.[0].topologies[0] | .nodes == 880 and .links == 2640 and .diameter == 16 and (.mean_hops * 1000 | round) == 7245'
    holds '.[3].topologies[0] | .links == 2633 and .dead_links == 7 and .switches == 879'
    exits 0 t3e topo
    says out "best cut found"
}

test_bad_topologies() {
    refuses "not a topology" topo donut:8
    refuses "not a shape" topo torus:8x0
    refuses "power of two" topo hypercube:48
    refuses "more than" topo torus:4000x4000x4000
    refuses "too large" topo full:100000
    refuses "not joined" topo t3e:2x4x1+2x4x1@4,8,3
    refuses "blocking" topo fattree:64,speed=3
}

test_the_supermuc_designs() {
    local design='fattree --nodes 10240 --core-ports 648 --edge-ports'
    results -c "$design 648 --blocking 4; $design 648 --blocking 1:1; $design 36 --blocking 1"
    holds 'map([.edge_switches, .core_switches, .bundle, .cables, .cables_12x_per_bundle]) ==
        [[20, 4, 32, 12800, 11], [32, 16, 20, 20480, 7], [569, 18, 1, 20482, 1]]'
    holds '.[0].cables_12x == 20 * 4 * 11'
}

test_alternatives_and_totals() {
    results fattree --nodes 10240 --edge-ports 648 --edge-units 31 --core-weight 327 --edge-cost 1000 --cable-cost 2
    holds '.[0].alternatives | .[0].edge_switches == 32 and (.[] | select(.blocking == 4) |
        .rack_units == 24 * 31 and .weight_kg == 24 * 327 and .cost == 24 * 1000 + 12800 * 2)'
    exits 2 t3e fattree --nodes 100 --edge-ports 36 --core-ports 72 --edge-cost 5
    says err "--core-cost is missing"
    exits 2 t3e fattree --nodes 100 --edge-ports 36 --blocking 1:4
    refuses "two levels are too few" fattree --nodes 10240 --edge-ports 36 --blocking 1
}

test_a_design_boots() {
    results fattree --nodes 100 --edge-ports 12 --core-ports 16 --blocking 2 -o tree.ini
    mv out design
    results -m tree.ini -c 'topo; mpprun -n 100 sum'
    cat design >>out
    holds '.[1].state == "exited" and .[0].topologies[0].switches == .[2].edge_switches + .[2].core_switches'
    holds '.[0].topologies[0].links == .[2].cables - 100'
}

test_routes_go_round_a_dead_link() {
    results -c 'route 0 1; fault link 0 +x; route 0 1; route 1 0; repair link 1 -x; route 0 1; log; grmview'
    holds '.[0].path == [[0, 0, 0], [1, 0, 0]] and .[5].path == .[0].path and .[2].hops > 1 and .[3].hops > 1'
    holds '.[2] | (.path | length) == .hops + 1 and .path[-1] == [1, 0, 0]'
    holds '[.[6].events[1:][].kind] == ["fault", "repair"] and .[7].counts.down == 0'
    refuses "down already" -c 'fault link 0 +x; fault link 1 -X'
    refuses "not broken" repair link 0 +x
    refuses "it has +x -x +y -y +z -z" fault link 0 up
    refuses "repair router" -c 'fault router 0; repair link 0 +x'
}

test_a_pe_that_is_cut_off_is_down() {
    local cut
    cut=$(printf 'fault link 5,6,1 %s; ' +x -x +y -y +z -z)
    results -c "mpprun -n 400 busy 1h & run 1s; $cut ps -a; grmview; -route 0 309; reboot; grmview"
    holds '[.[2:8][].cut_off] == [0, 0, 0, 0, 0, 1] and .[8].apps[0].state == "pe-fault"'
    holds '.[9].pes[309].state == "down" and (.[10].error | test("PE 309.*cut off"))'
    holds '.[12].counts == {app: 834, cmd: 28, os: 17, down: 1}'
}

test_a_router_and_its_pe_are_mended_apart() {
    results -c 'fault router 5,6,1; -repair pe 5,6,1; reboot; grmview; repair router 5,6,1; grmview; reboot; grmview'
    holds '[.[3, 5, 7].counts.down] == [1, 1, 0] and (.[1].error | test("cut off"))'
    results -c 'fault pe 9; fault router 9; repair router 9; reboot; grmview'
    holds '.[-1].counts.down == 1'
    results -c 'grmview; fault router 9; fault link 70 -z; reboot; repair all; reboot; topo; grmview'
    holds '.[0].pes == .[-1].pes and .[-2].topologies[0].links == 2640'
    refuses "halted" -c 'fault router grm; mpprun -n 2 hello'
}

test_faults_in_a_fat_tree() {
    results -m supermuc -c 'route 0 512; fault link 0 0; route 0 512; fault router switch:21; fault router 600; mpprun -n 8 --base 1532 sum'
    holds '.[0].hops == 2 and .[0].links[0].port == "0" and .[2].hops == 2 and .[2].links[0].port != "0"'
    holds '.[3].cut_off == 0 and .[4].cut_off >= 512 and .[5].state == "exited"'
}

test_a_program_outlives_link_faults() {
    t3ecc -O2 -o halo3d "$ROOT/tests/bench/halo3d.c"
    local faults='' pe
    for pe in 0 9 18 27 36 45 54 63; do
        faults+="run 310us; fault link $pe +x; run 45us; fault link $pe -y; repair link $pe +x; "
    done
    results -m t3e:64 -c "mpprun -n 64 ./halo3d 200 & $faults ps; wait; ps -a"
    holds '.[-3].apps[0].state == "running" and (.[-1].apps[0] | .state == "exited" and .exit_status == 0)'
    says err " OK "
}

slow_sn6702_cannot_deadlock_under_ten_sets_of_faults() {
    "$BUILD/tests/unit/routing" 10
}

# call_times RANKS ARGUMENTS...: leaves in out the time of each all-to-all on that many ranks.
call_times() {
    exits 0 t3e "${@:2}"
    sed -n "s/^alltoall: $1 ranks, .*, \([0-9.]*\) us a call.*/\1/p" out >figures
    mv figures out
}

test_a_neighbour_slows_a_job() {
    local model
    for model in message packet; do
        call_times 8 --set network.node_duplex=full --set network.adaptive=off --set network.model=$model -f "$ROOT/docs/examples/neighbour.t3e"
        holds 'length == 3 and (.[1] / .[0] - 1 | fabs) < 0.05 and .[2] > 1.1 * .[0]'
    done
}

slow_two_islands_are_slower_only_with_blocking() {
    local model script=$ROOT/docs/examples/islands.t3e
    local cheap=(--set mpi.send_cost=50ns --set mpi.receive_cost=50ns --set mpi.byte_cost=0.01)
    for model in message packet; do
        call_times 512 -m supermuc "${cheap[@]}" --set network.model=$model -f "$script"
        holds 'length == 2 and .[1] > 1.08 * .[0]'
        call_times 512 -m supermuc "${cheap[@]}" --set network.model=$model --set network.topology=fattree:10752,edge=648 -f "$script"
        holds 'length == 2 and .[1] < 1.05 * .[0]'
    done
}

# Seeded faults and repairs, of links and routers, under a program that checks its data.
test_fault_storms() {
    local machine model seed=0 script step names ports
    for machine in t3e:64 alpha21364 origin; do
        for model in message packet; do
            RANDOM=$((++seed))
            script='mpprun -n 32 --restart alltoall 2048 12 & run 400us'
            names=$([ $machine = origin ] && echo '0 1 2 3' || echo '+x -x +y -y')
            read -ra ports <<<"$names"
            for ((step = 0; step < 40; step++)); do
                script+="; run $((RANDOM % 60))us; -fault link $((RANDOM % 32)) ${ports[RANDOM % 4]}"
                script+="; -repair link $((RANDOM % 32)) ${ports[RANDOM % 4]}"
                ((step % 16 != 15)) || script+="; -fault router $((32 + RANDOM % 32))"
            done
            results -m $machine --set network.model=$model -c "$script; repair all; -wait; reboot; wait; ps -a; grmview"
            holds '(.[-2].apps[0] | .state == "exited" and .exit_status == 0) and .[-1].counts.down == 0'
        done
    done
}

# shellcheck shell=bash

CORES=(-m t3e:16 --set pe.cores=4)
MESH=(-m t3e:16 --set network.topology=mesh:4x4)

# pes_are LIST ARGUMENTS...: the PE of each rank, by 'ps -e' and by the ranks themselves.
pes_are() {
    local wanted=$1 options=$2
    results "${@:3}" -c "mpprun $options busy &; ps -e"
    holds "[.[-1].processes[].pe] == $wanted"
    # shellcheck disable=SC2086
    exits 0 t3e "${@:3}" mpprun $options hello
    [ "[$(sort -nk4 out | sed 's/.* pe//' | paste -sd,)]" = "$wanted" ] || fail "not $wanted: $(cat out)"
}

test_each_map_places_the_ranks() {
    pes_are '[0,0,0,0,1,1]' '-n 6 --ppn 4' "${CORES[@]}"
    pes_are '[3,4,5,3,4]' '-n 5 --ppn 2 --base 3 --map cyclic' "${CORES[@]}"
    printf '# far apart\r\n7\r\n\r\n0 # two here\r\n0' >map
    pes_are '[9,2,2]' '-n 3 --base 2 --map map' "${CORES[@]}"
    pes_are '[5,9,13,6,10,14]' '-n 6 --base 5 --map box:2x3' "${MESH[@]}"
    for seed in 1 2; do
        results "${CORES[@]}" --seed $seed -c 'mpprun -n 16 --ppn 2 --map random busy &; ps -e'
        holds '.[0].size == 8 and .[0].ranks == 16 and ([.[1].processes[].pe] | sort == [range(16) / 2 | floor])'
        jq -sc '[.[1].processes[].pe]' out >>orders
    done
    [ "$(sort -u orders | wc -l)" = 2 ]
}

test_a_bad_map_is_refused() {
    refuses "has 1; the key pe.cores" mpprun -n 4 --ppn 2 hello
    refuses "nor a file" mpprun -n 4 --map blok hello
    refuses "has 8 PEs, but the ranks fill 4" mpprun -n 4 --map box:2x2x2 hello
    refuses "all of t3e:16 is 4x4x1" "${MESH[@]}" mpprun -n 5 --map box:5x1 hello
    refuses "needs a torus or a mesh" -m origin mpprun -n 4 --map box:2x2 hello
    exits 2 t3e mpprun -n 4 --map box:4x hello
    printf '0\n1\n1\n' >map
    refuses "map:3: PE 1 gets more than 1 rank" mpprun -n 3 --map map hello
    refuses "map:3: it places more than the 2 ranks" mpprun -n 2 --map map hello
    refuses "only 3 of the 4 ranks" "${CORES[@]}" mpprun -n 4 --map map hello
    echo -1 >map
    refuses "map:1: '-1' is not a PE" mpprun -n 1 --map map hello
}

test_a_box_holds_only_its_own_pes() {
    compile cores
    local box='mpprun -n 4 --time 2s --map box:2x2 ./cores compute &' policy
    for policy in fcfs easy conservative; do
        results "${MESH[@]}" --set sched.policy=$policy -c "$box; $box; $box; mpprun -n 2 --time 2s ./cores compute &; wait; ps -a"
        holds '[.[-1].apps[] | .exit_status] == [0, 0, 0, 0] and [.[-1].apps[:2][].place] == ["0-1 4-5", "6-7 10-11"]'
        holds '.[2].reason | contains("needs a box of 2x2x1")'
    done
    results "${MESH[@]}" --set sched.placement=any -c "$box; $box"
    holds '.[1].place == "2-3 6-7"'
    exits 1 t3e "${MESH[@]}" -c "$box; migrate 1 8"
    says err "runs in a box"
}

test_cores_compute_at_once_and_share_the_bandwidth() {
    compile cores
    results "${CORES[@]}" mpprun -n 4 --ppn 4 ./cores compute
    holds '.[0].place == "0" and .[0].elapsed_ns > 1e9 and .[0].elapsed_ns < 1.01e9'
    local each wanted
    for each in 1:600 2:500 4:250; do
        wanted=${each#*:}
        exits 0 t3e "${CORES[@]}" --set cache.shared_bandwidth=1000 mpprun -n 4 --ppn "${each%:*}" ./cores stream
        holds ".[0] > 0.9 * $wanted and .[0] < 1.1 * $wanted"
    done
}

test_ranks_on_a_pe_share_memory() {
    compile cores
    exits 0 t3e "${CORES[@]}" mpprun -n 7 --ppn 4 --map cyclic --check ./cores window
    says out "4 ranks add up to 16" "3 ranks add up to 12"
    exits 0 t3e "${CORES[@]}" mpprun -n 4 --ppn 2 ./cores pointer
    says out "team of 2; rank 2 is far"
}

# Through the port no message could pass 340 MB/s.
test_messages_within_a_pe_skip_the_network() {
    exits 0 t3e "${CORES[@]}" --set mpi.byte_cost=0 --set pe.core_bandwidth=2000 mpprun -n 2 --ppn 2 pingpong
    awk '$1 == 4194304 { rate = $3 } END { exit !(rate > 1900 && rate <= 2000) }' out
}

test_a_pe_moves_and_dies_with_all_its_ranks() {
    compile cores
    results "${CORES[@]}" -c 'mpprun -n 4 --ppn 2 ./cores compute &; run 10ms; migrate 1 8; ps -e; wait; ps -a'
    holds '[.[3].processes[].pe] == [8, 8, 9, 9] and .[-1].apps[0].exit_status == 0'
    results "${CORES[@]}" -c 'mpprun -n 4 --ppn 2 ./cores compute &; run 10ms; fault pe 1; ps -a'
    holds '.[-1].apps[0].state == "pe-fault"'
}

test_node_aware_collectives_give_the_right_result() {
    compile coll/families
    local keys=() name map
    for name in broadcast reduce allreduce allgather alltoall; do keys+=(--set "collectives.$name=node"); done
    for map in block cyclic random; do
        exits 0 t3e "${CORES[@]}" "${keys[@]}" mpprun -n 8 --ppn 3 --map $map ./families 0 1 30 2500
        says out OK
    done
}

test_the_bundled_machines_have_their_cores() {
    local each
    for each in frontier:64 supermuc:16 earth-simulator:8 thunder:4 bgl512:2 columbia:512; do
        refuses "has ${each#*:};" -m "${each%:*}" mpprun -n 2 --ppn 513 hello
    done
    PATH=$(t3e --shims):$PATH exits 0 mpiexec -n 4 -ppn 2 hello
    says out "rank 3 of 4 on pe1"
}

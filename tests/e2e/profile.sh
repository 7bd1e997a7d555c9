# shellcheck shell=bash
# shellcheck disable=SC2016
# mpprun --profile, on programs whose critical paths are known by arithmetic.

# profiles ARGUMENTS...: the path's parts add up to the run, and `computes` has its [rank, us] in order.
profiles() {
    results "$@"
    holds '.[0] | (.profile.critical_path | map(.time_ns) | add) == .elapsed_ns'
    jq -c '.profile.critical_path | map(select(.where == "compute") | [.rank, .time_ns / 1000])' out >computes
}

test_a_relay_is_all_on_the_path() {
    compile watch/paths --no-count
    profiles mpprun -n 4 --profile ./paths relay
    says computes '[[0,1000],[1,2000],[2,3000],[3,4000]]'
    holds '.[0].profile.pairs == [range(3) | {from: ., to: (. + 1), messages: 1, bytes: 100}]'
    holds '.[0].profile.ranks | map([.compute_ns / 1e6, (.wait_ns / 1e6 | round), .sent_bytes])
        == [[1, 0, 100], [2, 1, 100], [3, 3, 100], [4, 6, 0]]'
    holds '.[0].profile | .slowest_rank == 3 and (.limit | test("compute in turn")) and .transfer_ns < 5e4'
    holds '.[0].profile.sites[0] | .name == "MPI_Recv" and .calls == 3 and (.place | test("relay at paths.c:"))'
}

test_a_call_that_never_returns_is_all_waiting() {
    compile watch/paths --no-count
    exits 137 t3e --json mpprun -n 4 --profile --time 3ms ./paths relay
    holds '.[0].profile.ranks[3] | .transfer_ns == 0 and .wait_ns > 2.5e6'
}

test_the_path_crosses_a_rendezvous_and_a_put() {
    compile watch/paths --no-count
    for name in late flag; do
        profiles mpprun -n 2 --profile ./paths $name
        says computes '[[1,5000],[0,2000]]'
    done
}

test_the_path_follows_the_last_to_reach_each_collective() {
    compile watch/paths --no-count
    for machine in sn6702 bgl512; do
        for name in barrier reduce; do
            profiles -m $machine mpprun -n 4 --profile ./paths $name 5
            says computes '[[0,400],[1,400],[2,400],[3,400],[0,400]]'
        done
    done
}

test_the_overloaded_rank_is_named() {
    compile watch/paths --no-count
    profiles mpprun -n 16 --profile ./paths five 10
    holds '.[0].profile | .slowest_rank == 5 and (.limit | startswith("Rank 5 limits the run: it computes 3.4 times"))'
    [ "$(jq -c unique computes)" = '[[5,400]]' ]
}

test_a_long_path_is_summed() {
    compile watch/paths --no-count
    profiles mpprun -n 4 --profile ./paths reduce 4000
    holds '.[0].profile.critical_path_in_order == false'
    [ "$(jq -c sort computes)" = '[[0,400000],[1,400000],[2,400000],[3,400000]]' ]
}

test_spans_have_peer_tag_and_line_and_do_not_overlap() {
    compile watch/paths --no-count
    results --trace t.json mpprun -n 2 ./paths relay
    jq -e '[.traceEvents[] | select(.name == "MPI_Recv" or .name == "MPI_Send") | .args
        | [.rank, .peer, .tag, (.line | test("paths.c:"))]] | sort == [[0, 1, 7, true], [1, 0, 7, true]]' t.json
    results --trace t.json -c 'mpprun -n 2 ./paths early; mpprun -n 2 ./paths flag'
    jq -c '.traceEvents[] | select(.cat == "call") | [.name, .args.rank, .args.peer, .args.tag]' t.json >spans
    says spans '["MPI_Barrier",0,null,null]' '["MPI_Wait",0,1,9]' '["MPI_Issend",1,0,9]' '["shmem_int_p",1,0,null]'
}

# Two applications take turns on the same PEs, each with two ranks to a PE.
test_spans_on_a_shared_pe_do_not_overlap() {
    compile watch/paths --no-count
    results -m t3e:2 --set pe.cores=2 --set sched.gang=2 --trace t.json \
        -c 'mpprun -n 4 --ppn 2 ./paths reduce 30 &; mpprun -n 4 --ppn 2 ./paths barrier 30 &; wait'
    jq -c '[.traceEvents[] | select(.cat == "compute" or .cat == "call")]' t.json >out
    holds '.[0] | (map(.pid) | unique | length) == 2 and (group_by(.tid) | length == 8 and
        all(. as $spans | all(range(1; length); $spans[. - 1].ts + $spans[. - 1].dur < $spans[.].ts + 0.0005)))'
}

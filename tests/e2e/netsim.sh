# shellcheck shell=bash

# against_booksim EVERY: runs every Nth row of BookSim's figures, each of which must be within its tolerance.
against_booksim() {
    awk -F, -v every="$1" 'NR > 1 && NR % every == 0' "$ROOT/tests/data/booksim.csv" >rows
    awk -F, '{ print "netsim", $1, "--routing", $2, "--traffic", $3, "--vcs", $4, "--load", $5,
        $7 == "" ? "--warmup 1200 --cycles 3600" : "" }' rows >script
    results -f script
    jq -r '.points[0] | [.state, .accepted, .latency_cycles] | join(",")' out | paste -d, rows - | awk -F, '
        { error = $7 == "" ? $11 / $6 - 1 : $12 / $7 - 1 }
        error > $9 || -error > $9 || $10 != ($7 == "" ? "saturated" : "stable") { print; wrong = 1 }
        END { exit wrong || !NR }'
}

test_a_sample_of_booksims_figures() {
    against_booksim 5
}

slow_all_of_booksims_figures() {
    against_booksim 1
}

# Node 0 sends one packet to every node, far apart in time.
test_zero_load_latency_is_exact() {
    for flits in 1 8 19; do
        { echo cycle,source,destination && seq 0 63 | awk '{ print $1 * 1000 ",0," $1 }'; } >trace.csv
        for network in torus:8x8 mesh:4x4x4 "ring:64 --routing adaptive" hypercube:64 omega:64 fattree:64 bus:64; do
            results -c "netsim $network --packet $flits --input trace.csv -o arrivals.csv"
            awk -F, -v flits=$flits 'NR > 1 && $7 != 4 * $8 + flits + 5 { wrong = 1 } END { exit wrong || NR != 65 }' arrivals.csv
        done
    done
    results netsim torus:8x8 --input trace.csv
    holds '.[0].points[0] | .hops == 4 and .latency_cycles == 29 and .p99_latency_cycles == 45 and .packets == 64'
}

# Mean distances on a 4x4 mesh, by arithmetic over its 16 nodes.
test_patterns_go_where_they_should() {
    for case in uniform=2.5 transpose=2.5 tornado=3 bitcomp=4 bitrev=2.5 shuffle=2 neighbor=3 hotspot=2.55; do
        results netsim mesh:4x4 --traffic "${case%=*}" --load 0.15 --packet 1
        holds ".[0] | .traffic == \"${case%=*}\" and (.points[0] | (.hops - ${case#*=} | fabs) < 0.03 and
            (.accepted - 0.15 | fabs) < 0.003 and .state == \"stable\")"
    done
    results netsim torus:6x6 --traffic transpose --load 0.05 --packet 1
    holds '.[0].points[0].hops - 3 | fabs < 0.05'
    results netsim --traffic neighbor --load 0.05 --warmup 0 --cycles 500
    holds '.[0] | .machine == "sn6702" and .nodes == 880 and .points[0].hops <= 3'
}

# A bus carries one flit a cycle, a hot node takes one, and a mesh's link beside the corner has seven senders.
test_the_search_finds_known_limits() {
    results -c 'netsim bus:16; netsim crossbar:8 --traffic hotspot --hot-fraction 1 --hot-node 3
        netsim mesh:8x8 --traffic transpose --cycles 6000; netsim ring:2 --traffic bitcomp --packet 1'
    holds '[.[0].saturation_load * 16, .[1].saturation_load * 8, .[2].saturation_load * 7] | all(. > 0.9 and . < 1.12)'
    holds '.[2].points | (map(.offered) | . == unique) and .[0].state == "stable" and
        .[-1].state == "saturated" and .[-1].busiest_links[0].utilization > 0.99'
    exits 0 t3e netsim torus:4x4 --cycles 2000
    says out "The highest stable load is" "Busiest links" "+--------------+"
    [ "$(wc -L <out)" -le 80 ]
}

test_one_channel_deadlocks_a_ring_and_two_only_saturate() {
    results -c 'netsim ring:8 --traffic tornado --load 1 --vcs 1; netsim ring:8 --traffic tornado --load 1 --drain'
    holds '.[0].points[0] | .state == "deadlock" and (.deadlock_cycle | length == 8 and
        map(.to) == (.[1:] + .[:1] | map(.from)))'
    holds '.[1].points[0] | .state == "saturated" and .created > 10000 and .created == .delivered'
}

test_the_machines_own_network_has_its_faults() {
    results -m t3e:32 -c 'fault link 0 +x; fault router 5; netsim --load 1 --warmup 0 --cycles 2000 --drain; topo'
    holds '.[2].vcs == 6 and .[2].nodes == .[3].topologies[0].switches and
        (.[2].points[0] | .created == .delivered and .state == "saturated")'
    results -m alpha21364 netsim --traffic coherence --load 1 --warmup 0 --cycles 2000 --drain
    holds '.[0].vcs == 19 and (.[0].points[0] | .created == .delivered and .coherence_violations == 0)'
}

test_a_seed_fixes_each_point_alone() {
    results -c 'netsim torus:4x4 --routing adaptive --load 0.2,0.5; netsim torus:4x4 --routing adaptive --load 0.5'
    holds '.[0].points[1] == .[1].points[0]'
    mv out first
    results --seed 2 netsim torus:4x4 --routing adaptive --load 0.5
    cat first >>out
    holds '.[0].points[0] != .[2].points[0]'
}

test_adaptive_beats_dimension_order_on_transpose() {
    results -f "$ROOT/docs/examples/adaptive.t3e"
    holds 'map(.points) | .[0][1].state == "saturated" and .[1][1].state == "stable" and
        .[1][1].accepted > 1.3 * .[0][1].accepted and .[1][0].latency_cycles < .[0][0].latency_cycles'
}

test_returning_from_the_escape_beats_sticky_routing() {
    results -c 'netsim torus:8x8 --routing adaptive --load 0.63,1 --cycles 4000
        netsim torus:8x8 --routing adaptive-sticky --load 0.63,1 --cycles 4000'
    holds 'map(.points) | .[0][0].latency_cycles < .[1][0].latency_cycles and .[0][1].accepted > .[1][1].accepted'
}

test_the_rotary_rule_holds_throughput() {
    results -f "$ROOT/docs/examples/rotary.t3e"
    holds 'map(.points | map(.accepted)) | .[0][1] < 0.8 * .[0][0] and .[1][1] > 0.98 * .[1][0]'
}

test_coherence_deadlocks_only_on_shared_channels() {
    results -f "$ROOT/docs/examples/coherence.t3e"
    holds '.[0].points | map(.state) == ["stable", "saturated"] and all(.created == .delivered and
        .coherence_violations == 0 and .coherence_checks > .misses and .forwards > 0 and .invalidations > 0)'
    holds '.[0].points[0] | (.accepted - 0.3 | fabs) < 0.02 and .miss_latency_cycles > 2 * .latency_cycles'
    holds '.[1].points[1] | .state == "deadlock" and any(.deadlock_cycle[]; .kind == "inbox")'
}

test_traces_as_people_save_them() {
    printf 'cycle,source,destination,flits,class\n0,0,5,3,request\n2,1,5,19,block-response\n900,3,3,,\n' >clean.csv
    printf '\xef\xbb\xbfMy trace\r\n\r\nClass; DST ;Src;Cycle;Flits;note\r\n;3;3;900,0;;"a;b"\r\n;;;;;\r\n' >saved.csv
    printf 'Request;5;0;0e+00;3\r\nblock response;"5";1;2;19' >>saved.csv
    results -c 'netsim torus:4x4 -i clean.csv -o out.csv; netsim torus:4x4 -i saved.csv; netsim torus:4x4 -i out.csv'
    holds '.[0] == .[1] and .[0] == .[2] and .[0].points[0].delivered == 3'
    refuses clean.csv netsim torus:4x4 -i clean.csv -o clean.csv
    refuses "clean.csv:2: destination '5' is not a whole number from 0 to 3" netsim ring:4 -i clean.csv
    printf 'cycle;source;destination\n1.000;0;1\n' >bad.csv
    refuses "bad.csv:2: cycle '1.000'" netsim ring:4 -i bad.csv
    printf 'cycle,source,destination\n# a note, and more\n#VALUE!,0,1\n' >bad.csv
    refuses "bad.csv:3: cycle '#VALUE!'" netsim ring:4 -i bad.csv
    printf '1,0,1\n' >bad.csv
    refuses "no header" netsim ring:4 -i bad.csv
    refuses "not plain text" netsim ring:4 -i /dev/zero
    printf 'cycle,source,destination\n1000000000000000,0,1\n' >late.csv
    results netsim ring:4 -i late.csv
    holds '.[0].points[0].latency_cycles == 17'
}

test_bad_options_are_refused() {
    refuses "a power of two" netsim torus:5x3 --traffic bitrev
    refuses "at least 3 virtual channels" netsim torus:4x4 --routing adaptive --vcs 2
    refuses "whole packet" netsim torus:4x4 --buffer 4
    refuses "the most is 64" netsim torus:4x4 --traffic coherence --vcs 20
    refuses "up-down" netsim fattree:16 --routing dimension
    for options in "--load 0" "--load 0.1,,0.2" "--load nan" "--load 1.5" "--traffic x" "--cycles 0" "--priority x" \
        "--outstanding 4" "-o x.csv" "--input x.csv --load 1"; do
        exits 2 t3e -c "netsim ring:4 $options"
    done
}

test_threads_change_no_point() {
    local threads
    for threads in 1 3; do
        t3e --json --threads $threads -m t3e:32 -c 'netsim torus:4x4 --routing valiant --cycles 500 --warmup 200
            fault link 0 +x; fault router 5; netsim --load 0.1,0.3,0.5,0.9 --cycles 500' >$threads.json
    done
    cmp 1.json 3.json
}

test_ctrl_c_stops_it() {
    exits 130 timeout --preserve-status -s INT 1 t3e --threads 2 netsim torus:8x8 --load 0.1,0.2,0.3 --cycles 1000000000
    says err interrupted
}

test_programs_outlive_faults_on_the_packet_model() {
    t3ecc -O2 -o alltoall "$ROOT/tests/bench/alltoall.c"
    local pe faults=''
    for pe in 0 3 6 9 12 15 18 21; do
        faults+="run 170us; fault link $pe +x; run 45us; fault link $pe -y; repair link $pe +x; "
    done
    results -m t3e:32 --set network.model=packet -c "mpprun -n 32 ./alltoall 20 & $faults ps; wait; ps -a
        mpprun -n 32 ./alltoall 20 & run 1ms; fault router 7; wait; ps -a; mpprun -n 7 sum"
    says err "checksum=$((20 * 1024 * 1023 / 2 + 1024 * 20 * 19 / 2)) OK"
    holds 'map(.apps // empty | map(.state)) == [["running"], ["exited"], ["exited", "pe-fault"]]'
    holds '.[-1].exit_status == 0'
}

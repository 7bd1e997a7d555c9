# shellcheck shell=bash
# Dragonflies, HyperX, trees and graphs from files; detours; slow links; and the loads of links.

# against_more_booksim EVERY: every Nth row of BookSim's figures for other networks is within its tolerance.
against_more_booksim() {
    cp "$ROOT/tests/data/cliques.anynet" .
    sed -E 's/^"([^"]*)"/\1/; s/,([a-z]+=)/+\1/g' "$ROOT/tests/data/booksim-more.csv" |
        awk -v every="$1" 'NR > 1 && NR % every == 0' >rows
    awk -F, '{ print "netsim", $1, "--routing", $2, "--traffic", $3, "--vcs", $4, "--buffer", $5, "--load", $6,
        $8 == "" ? "--warmup 3000 --cycles 6000" : "" }' rows | tr + , >script
    # Where throughput collapses in overload it varies much with the seed, so BookSim's rows are means too.
    for seed in 1 2 3; do
        results --seed $seed -f script
        jq -s 'map(.points[0])' out
    done >runs
    jq -rs 'transpose[] | [(map(.state) | unique | add), (map(.accepted), map(.latency_cycles) | add / 3)] | join(",")' runs |
        paste -d, rows - | awk -F, '
        { error = $8 == "" ? $12 / $7 - 1 : $13 / $8 - 1 }
        error > $10 || -error > $10 || $11 != ($8 == "" ? "saturated" : "stable") { print; wrong = 1 }
        END { exit wrong || !NR }'
}

test_a_sample_of_booksims_figures_for_other_networks() {
    against_more_booksim 13
}

slow_all_of_booksims_figures_for_other_networks() {
    against_more_booksim 1
}

# 9 groups of 6 local cables, and 36 global ones; 8 lines of 6 cables; and a binary tree over 64 leaves.
test_the_sizes_of_the_networks() {
    results topo dragonfly:p=2,a=4,h=2 hyperx:4x4,nodes=4 tree:64
    holds '.[0].topologies | map([.nodes, .switches, .links, .diameter]) == [[72, 36, 90, 3], [64, 16, 48, 2], [64, 63, 62, 10]]
        and .[2].bisection_bandwidth == 1 and .[1].bisection_bandwidth == 16'
    refuses 'needs p, a and h' topo dragonfly:p=2,a=4
    refuses 'only a x h + 1 = 9 groups' topo dragonfly:p=2,a=4,h=2,groups=10
    refuses 'dimension, direction, minimal, ugal, valiant' netsim torus:4x4 --routing shortest
}

test_three_formats_give_one_graph() {
    printf 'router 0 node 0 node 1 router 2\nrouter 1 node 2 node 3\nrouter 2 router 1 router 0\n' >a.anynet
    printf '# two leaves\nSwitchName=s0 Nodes=n[0-1]\nswitchname = s1 Nodes=n2,n03\nSwitchName=top \\\n Switches=s[0-1]\n' >topology.conf
    printf 'from,to\nnode0,s0\nnode1,s0\nnode2,s1\ns1,node3\ns0,top\ntop,s1\ntop,s0\n' >edges.csv
    { printf '\xef\xbb\xbf' && sed 's/,/;/; s/$/\r/' edges.csv; } >spreadsheet.csv
    tr , '\t' <edges.csv | iconv -t UTF-16 >wide.txt
    tail -n +2 edges.csv | tr , ' ' >bare.txt
    { printf 'Our two racks\n,,\n' && cat edges.csv; } >titled.csv
    results topo file:{a.anynet,topology.conf,edges.csv,spreadsheet.csv,wide.txt,bare.txt,titled.csv}
    holds '.[0].topologies | map([.nodes, .switches, .links, .diameter]) | unique == [[4, 3, 2, 2]]'
    results -m t3e:4 --set network.topology=file:topology.conf -c 'route 0 3; fault link switch:top 0 --slow 2; mpprun -n 4 sum'
    holds '.[0].links | map(.to) == ["switch top", "switch s1"]'
}

test_a_bad_graph_is_refused_with_its_line() {
    refused() {
        printf %b "$2" >graph
        refuses "$1" topo file:graph
    }
    refused 'graph:2: the graph is cut' 'a,b\nc,d\n'
    refused "graph:2: 'rooter' is not" 'router 0 node 0\nrouter 1 rooter 0\n'
    refused 'graph:2: node 0 is on switch 0 and on switch 1' 'router 0 node 0\nrouter 1 node 0\n'
    refused 'graph:1: switch s9 has no line' 'SwitchName=top Switches=s9\n'
    refused 'rising ranges' 'SwitchName=s Nodes=n[4-1]\n'
    refused "graph:3: cycles 'far'" 'from,to,cycles\na,b,1\nb,c,far\n'
    refused "the column 'weight'" 'from,to,weight\na,b,1\n'
    refused 'graph:1: switch a is joined to itself' 'a,a\n'
    refused 'has no nodes' ''
    refuses 'cannot read absent' topo file:absent
}

# One packet of 8 flits over one link takes 4 + 8 + 5 cycles, and more by the link's delay and narrowness.
test_links_have_delays_and_widths() {
    printf 'cycle,source,destination\n0,0,1\n' >trace.csv
    for case in 1,1=17 20,1=36 1,0.25=41 1,3=17; do
        echo "0,1,${case%=*}" >edges.csv
        results netsim file:edges.csv --input trace.csv
        holds ".[0].points[0].latency_cycles == ${case#*=}"
    done
    results topo file:edges.csv
    holds '.[0].topologies[0].links == 3'
}

# A link carries 480 MB/s of payload, so one that is 4 times slower carries 120.
test_a_slow_link_and_the_loads() {
    for model in message packet; do
        exits 0 t3e -m t3e:2 --set network.model=$model --set network.topology=mesh:2 -c 'fault link 0 +x --slow 4
            mpprun -n 2 shmem_pingpong; repair link 0 +x; mpprun -n 2 shmem_pingpong'
        awk '$1 == 1048576 { print $3 }' out | jq -es '(.[0] - 120 | fabs) < 2 and .[1] > 330' >/dev/null
    done
}

# Two pairs of neighbours on a line of four, one after the other.
test_links_counts_each_application_apart() {
    for model in message packet; do
        results -m t3e:4 --set network.model=$model --set network.topology=mesh:4 -c 'mpprun -n 2 alltoall 4096 1
            mpprun -n 2 --base 2 alltoall 4096 1; links --apid 1 -o loads.csv; links'
        holds 'map(select(.links) | .links) | (.[0] | map(select(.bytes > 0) | [.from, .to]) == [["0,0,0", "1,0,0"], ["1,0,0", "0,0,0"]]
            and all(.busy >= 0 and .busy < 1) and .[0].bytes >= 4096) and (.[1] | length == 6 and .[5].bytes >= 4096)'
        says loads.csv from,to,bytes,busy '"0,0,0","1,0,0",'
    done
}

test_a_fault_elsewhere_leaves_routing_adaptive() {
    compile transpose
    exits 0 t3e -m thunder --set network.topology=fattree:64,edge=16 -c 'mpprun -n 64 ./transpose
        fault link switch:7 7; mpprun -n 64 ./transpose'
    grep -oP '^\d+(?= us)' out | jq -es 'length == 2 and .[1] < 1.15 * .[0]' >/dev/null
}

# Under transpose, 7 flows share a link of an 8x8 mesh; 8 nodes share a bus.
test_no_load_beyond_the_channels_is_stable() {
    results -c 'netsim mesh:8x8 --traffic transpose --load 0.13,0.148; netsim bus:8 --load 0.11,0.13'
    holds 'all(.points | map(.state) == ["stable", "saturated"])'
}

# BookSim accepts 0.869.
test_an_odd_channel_is_shared() {
    results netsim torus:6x6 --vcs 3 --load 1 --cycles 4000
    holds '.[0].points[0].accepted / 0.869 - 1 | fabs < 0.05'
}

# A packet takes 4 hops on average and each node has 4 links, so the average link carries the load.
test_channels_sources_and_io() {
    results netsim torus:8x8 --load 0.2 --cycles 4000
    holds '.[0].points[0] | (.channels | map(.name) == ["VC0", "VC1"] and (map(.utilization) | add / 0.2 - 1 | fabs < 0.05))
        and (.sources | length == 64 and all(.latency_cycles > 13))'
    results netsim torus:4x4 --traffic coherence --io-share 0.3 --load 1 --cycles 2000 --drain
    holds '.[0].points[0] | .io_reads > .io_writes and .io_writes > 0 and .created == .delivered and .coherence_violations == 0
        and (.channels | any(.name == "read-io VC0" and .flits > 0))'
}

# Eight nodes share a group's one link to the next, so minimal routing carries at most 1/8.
test_ugal_rescues_a_dragonfly_from_its_worst_pattern() {
    results -f "$ROOT/docs/examples/dragonfly.t3e"
    holds 'map(select(.traffic == "next-group") | {(.routing): .points[-1].accepted}) | add | .minimal < 0.125 and .ugal > 1.4 * .minimal'
    holds 'map(select(.traffic == "uniform") | {(.routing): .points[0].hops}) | add | .ugal < 1.05 * .minimal and .valiant > 1.8 * .minimal'
}

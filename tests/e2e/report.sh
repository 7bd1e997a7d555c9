# shellcheck shell=bash
# shellcheck disable=SC2016
# shellcheck source=tests/browser.sh
source "$ROOT/tests/browser.sh"

# Leaves the data of a page in the file out.
read_page() {
    sed -n 's|^<script id="data"[^>]*>\(.*\)</script>$|\1|p' "$1" >out
}

test_only_what_was_run_is_shown() {
    t3e report idle.html
    read_page idle.html
    holds '.[0] | (.machine.pes.x | length) == 880 and ([.jobs, .usage, .links, .curves] | all(. == null))'
    if grep -E 'https?:|src=' idle.html; then fail "the page needs other files"; fi
}

test_the_charts_hold_what_happened() {
    t3e -m t3e:100 -c 'mpprun -n 100 busy 10s &; mpprun -n 50 busy 10s &; wait; fault pe 3; report r.html'
    read_page r.html
    holds '.[0] | [.jobs.boxes[][1:3]] == [[0, 100], [0, 50]] and .events.fault.count == 1'
    holds '.[0].usage | [.busy[-1], .queued[-1], .times[-1] | round] == [15, 10, 20]'
    holds '.[0].jobs.jobs | sort | map(.[8] | round) == [0, 10]'
}

test_shared_pes_count_once() {
    results -c 'replay demo --gang 2; report r.html'
    local replay
    replay=$(head -n 1 out)
    read_page r.html
    holds "$replay as \$console | .[0] | (.usage.busy[-1] / .seconds - \$console.utilization | fabs) < 1e-6 and
        (.usage.queued[-1] / .seconds - \$console.mean_queue_length | fabs) < 1e-6 and
        (([.jobs.jobs[][8]] | max) - \$console.max_wait_s | fabs) < 1e-6"
}

test_a_log_lends_its_dates_and_ids() {
    printf '%s\n' 'JobID|Submit|Start|End|NCPUS' '71_3|2024-03-01T12:00:00|2024-03-01T12:00:00|2024-03-01T13:00:00|4' >jobs.txt
    t3e -q -m t3e:8 -c 'run 1h; replay jobs.txt; report one.html; replay jobs.txt; report two.html' 2>err
    read_page one.html
    holds '.[0] | .calendar == {zero: ("2024-03-01T11:00:00Z" | fromdate), dated: true} and .jobs.jobs[0][-1] == "71_3"'
    read_page two.html
    holds '.[0].calendar == null'
}

# Each of the 4 leaves has a cable to each of its 4 top switches.
test_the_graph_has_every_switch_and_cable() {
    t3e -m t3e:16 --set 'network.topology=fattree:16,edge=8,core=4' -c 'mpprun -n 16 alltoall; report r.html' >/dev/null
    read_page r.html
    holds '.[0].network | (.level | sort) == [0, 0, 0, 0, 1, 1, 1, 1] and (.cables | length) == 16'
    holds '.[0] | ([.network.cables[][2, 3]] | max) == .links.busiest[0][1]'
}

test_any_graph_has_the_loads_that_links_gives() {
    local topology links
    for topology in dragonfly:p=2,a=4,h=2 hyperx:4x4,nodes=4 tree:64 "file:$ROOT/tests/data/cliques.anynet"; do
        results -m t3e:4 --set "network.topology=$topology" -c 'mpprun -n 4 alltoall; report r.html; links'
        links=$(tail -n 1 out | jq -c '[.links[] | [.from, .to, .bytes]] | sort')
        read_page r.html
        holds ".[0].network | .names as \$name | [.cables[] | [\$name[.[0, 1]], .[2]], [\$name[.[1, 0]], .[3]]] | sort == $links"
    done
}

test_only_the_latest_profiles_are_kept() {
    results -m t3e:4 -c "$(printf 'mpprun -n 2 --profile sum; %.0s' {1..9}) mpprun -n 2 sum; report r.html"
    local calls
    calls=$(jq -c 'select(.apid == 9) | .profile.calls' out)
    read_page r.html
    holds ".[0].programs | map(.apid) == [range(2; 10)] and .[-1].profile.calls == $calls"
}

# Every span of a rank is in its timeline, whether or not it had to be merged.
test_a_timeline_adds_up_to_the_profile() {
    compile watch/paths --no-count
    results -c 'mpprun -n 4 --profile ./paths relay; mpprun -n 200 --profile ./paths five 200; report r.html'
    read_page r.html
    holds '.[0].programs | all(.profile.ranks as $ranks | .timeline.rows | all(
        [range(4) as $state | [.spans[][$state]] | add] == ($ranks[.rank] | [.compute_ns, .wait_ns, .transfer_ns, .system_ns])))'
    holds '.[0].programs[0] | .timeline.rows[1].spans | map(.[6:]) == [[0, 7], [], [2, 7]] and .[1] == [2e6, 0, 0, 0]'
    holds '.[0].programs[0].matrix.cells == [range(3) | [., . + 1, 1, 100]]'
    holds '.[0].programs[1] | .timeline | .each == 2 and .rows[2].rank == 5 and ([.rows[].spans | length] | max) < 256'
    holds '.[0].programs[1] | ([.matrix.cells[][3]] | add) == .profile.sent_bytes'
}

# Each rank is the slow one for a quarter of the run, in turn.
test_a_long_path_is_drawn_from_samples() {
    compile watch/paths --no-count
    results -c 'mpprun -n 4 --profile ./paths quarters 8000; report r.html'
    read_page r.html
    holds '.[0].programs[0].timeline.samples.ranks | length as $count | $count > 500 and
        ([to_entries[] | select(.value == (4 * .key / $count | floor))] | length) > 0.9 * $count'
}

test_the_os_chart_agrees_with_sar() {
    results -c 'replay metoffice --until 20m &; run 15m; report r.html; sar'
    local share
    share=$(jq 'select(.command == "sar") | .pes[876].system * 100' out)
    read_page r.html
    holds ".[0].system.pes[0] | .name == \"0x36c file\" and ((.cpu | add / length) - $share | fabs) < 0.1"
    holds ".[0].activity.views[0] | .first == 768 and ((.cpu[876 - 768] | add / length) - $share | fabs) < 0.1"
}

test_a_report_replaces_only_a_page() {
    echo precious >log.swf
    refuses "not overwritten" report log.swf
    says log.swf precious
}

picture_of() {
    in_page "document.querySelector('$1').toDataURL()" | cksum
}

# place_of EXPRESSION: where a point of the machine's view is, from the middle of its canvas. `scene` is its layout.
place_of() {
    in_page "(canvas => (scene => (p => [p.x - canvas.clientWidth / 2, p.y - canvas.clientHeight / 2].map(Math.round).join())
        ($1))(canvas.locate()))(document.querySelector('#torus canvas'))" | jq -r .
}

use_the_mouse() {
    local name='<img src=x onerror=alert(1)>' before
    cp "$BUILD/lib/t3e/programs/busy" "$name"
    t3e -c "mpprun -n 834 --user '</script><b>' './$name' 1h; fault pe 5,6,1; reboot
        netsim ring:8 --load 0.1,1; replay metoffice --from 10h --until 11h &; fault memory file 9m; run 20m; report r.html" \
        >/dev/null 2>&1
    browser_open r.html
    [ "$(in_page '[...document.querySelectorAll("section")].map(s => s.id).join()')" = \
        '"torus,jobs,waits,usage,system,queues,activity,links,curves"' ]
    before=$(picture_of '#torus canvas')
    point mouse '#torus canvas' 0,0 down 90,30 up
    [ "$before" != "$(picture_of '#torus canvas')" ] || fail "the view did not turn"
    point mouse '#torus canvas' "$(place_of 'scene.pes[879]')"
    text_of '#tip'
    says text 'PE 879' 'at 5,6,1' 'when it was application PE 309'
    point mouse '#jobs canvas' -200,0
    text_of '#tip'
    says text "$name, user </script><b>" waited
    page_holds '!document.querySelector("img, b")'

    before=$(picture_of '#usage canvas')
    point mouse '#jobs canvas' 0,0 down 200,0 560,-240 up
    [ "$before" != "$(picture_of '#usage canvas')" ] || fail "the charts did not zoom together"
    text_of '#usage .zoom span'
    says text ' to 10:20:00'
    point mouse '#jobs canvas' 0,0 down 200,0
    page_holds 'document.querySelector("#jobs .selection").offsetWidth === 200'
    point mouse '#jobs canvas' up
}

# Job 2 waits 2 hours for job 1, and job 3 is killed by a fault after a second.
use_the_keyboard() {
    t3e -m t3e:16 -c 'mpprun -n 16 busy 2h &; mpprun -n 8 busy 1h &; wait; mpprun -n 16 busy 1h &; run 1s; fault pe 3
        run 3599s; report r.html' >/dev/null 2>&1
    browser_open r.html
    text_of '#waits tbody tr:first-child'
    says text $'2\tbusy\tuser\t8\t00:00:00\t2h\t1h'
    press '#waits th:first-child button' enter
    text_of '#waits tbody tr:first-child'
    says text $'3\tbusy' 'PE 3'
    press '#waits input' f a u l t
    page_holds 'document.querySelectorAll("#waits tbody tr").length === 1'
    press '#jobs canvas' left
    text_of '#tip'
    says text 'apid 1' 'from 00:00:00 for 2h'
    press '#usage canvas' + ']'
    text_of '#jobs .zoom span'
    says text '02:00:00 to 04:00:00'
    point mouse '#jobs canvas' 20,0
    text_of '#tip'
    says text 'apid 3' 'for 1 s' 'PE 3'
    press '#torus input[type=number]' 3
    text_of '.found'
    says text 'PE 3 ' 'down since 03:00:01'
    press '#torus .controls button:nth-child(2)' enter
    text_of '#torus .legend'
    says text 'apid 1: busy, user user, 16 PEs'
}

# A year of two jobs. The first, on all the PEs, loses a run to a fault after a second.
read_a_year() {
    printf '%s\n' 'JobID|Submit|Start|End|NCPUS' '1|2024-01-15T12:00:00|2024-01-15T12:00:00|2024-01-15T13:00:00|8' \
        '2|2024-12-15T12:00:00|2024-12-15T12:00:00|2024-12-15T13:00:00|4' >jobs.txt
    t3e -q -m t3e:8 -c 'replay jobs.txt &; run 1s; fault pe 3; run 60d; reboot; wait; report r.html' 2>err
    browser_open r.html
    point mouse '#jobs canvas' -457,0
    text_of '#tip, #waits'
    says text 'lost and queued again' 'from 2024-01-15 12:00:00' 'a run was lost: PE 3'
    page_holds 'ticks({...data.calendar, from: 0, to: data.seconds, isTime: true}, 13).values
        .map(time => new Date(1000 * (data.calendar.zero + time)).getUTCDate()).join("") === "1".repeat(11)'
}

compare_with_the_console() {
    results -c 'replay demo --gang 2; netsim ring:4 --vcs 2 --cycles 500; netsim ring:4 --vcs 4 --cycles 500; report r.html'
    browser_open r.html
    text_of '#replays, #curves table'
    says text "$(printf '%.1f%%' "$(jq -s '.[0].utilization * 100' out)")" \
        "$(jq -rs '.[0] | "\(.completed) of \(.jobs)"' out)" \
        "$(jq -rs '.[0].max_wait_s / 60 | round | "\(. / 60 | floor)h \(. % 60)m"' out)" \
        "$(jq -rs '"--vcs 2\t\(.[1].saturation_load)"' out)" "$(jq -rs '"--vcs 4\t\(.[2].saturation_load)"' out)"
    t3e -q -m t3e:8 sweep --vary seed=1..3 --vary 'p=<b>,x' -o dir -- mpprun -n 2 --user '{p}' busy '{seed}s'
    browser_open dir/report.html
    press '#plots canvas' left
    text_of '#tip'
    says text '2 s ± 2.484 s at <b>'
}

# In the relay, rank r computes for r + 1 ms once it has the token.
read_a_program() {
    compile watch/paths --no-count
    compile watch/mistakes
    t3e --json -m t3e:72 --set 'network.topology=dragonfly:p=2,a=4,h=2' >out 2>err <<<'fault link switch:0 0 --slow 3
        mpprun -n 4 --profile ./paths reduce 4000
        mpprun -n 4 --profile ./paths relay
        report r.html'
    browser_open r.html
    text_of '#programs, #torus'
    says text 'a slowed link' "$(jq -r 'select(.apid == 2) | .profile.limit' out)" \
        "$(printf '%.4g ms' "$(jq 'select(.apid == 2) | .elapsed_ns / 1e6' out)")" $'compute before paths.c:18\t6 ms'
    point mouse '.timeline canvas' 0,-26
    text_of '#tip'
    says text $'rank 2\ncomputing' 'for 3 ms' 'critical path: rank 2, compute for 3 ms'
    press '.timeline canvas' left{,,,}{,,,,} up up
    text_of '#tip'
    says text $'rank 2\nMPI_Recv in relay at paths.c:15\nwith rank 1, tag 7' 'critical path: rank 1'
    press '.timeline canvas' 0 + + + '['
    page_holds '!/^0.000 ms/.test(document.querySelector(".timeline .zoom span").textContent)'
    page_holds '/^0.000 /.test(document.querySelector("#jobs .zoom span").textContent)'
    point mouse '.matrix canvas' -40,120
    text_of '#tip'
    says text 'rank 0 to rank 1: 1 message, 100 B'
    press '#programs select' up
    point mouse '.timeline canvas' 0,-26
    text_of '#tip, .timeline'
    says text 'sampled every' 'critical path at'

    printf '%s\n' '-mpprun -n 3 --check ./mistakes race wrong' 'report r.html' | t3e --json -m t3e:4 >out 2>err
    browser_open r.html
    text_of .findings
    says text "$(jq -r '.findings[]? | [.kind, .text, .count] | @tsv' out)"
}

use_a_finger() {
    t3e -m t3e:16 --set 'network.topology=fattree:16,edge=8,core=4' -c 'fault link switch:0 1; mpprun -n 4 --profile ./paths relay
        replay demo; report r.html' >/dev/null
    become_a_phone
    browser_open r.html
    page_holds 'document.documentElement.scrollWidth <= 375'
    point touch '#torus canvas' "$(place_of '(([[a, b]]) => ({x: (a.x + b.x) / 2, y: (a.y + b.y) / 2}))
        (scene.route(readNetwork(data.network).cables.find(cable => cable.down)))')" down up
    text_of '#tip, header'
    says text 'dead link' 'switch 0 > switch 5' 'fattree:16'
    point touch '.timeline canvas' 0,-26 down up
    text_of '#tip'
    says text 'rank 2' 'critical path'
    point touch '#torus canvas' 0,0
    in_page 'window.before = scrollY' >/dev/null
    point touch '#torus canvas' 0,100 down 0,50 0,-100 up
    page_holds 'scrollY > before + 50'
    in_page 'window.before = document.querySelector("#usage .zoom span").textContent' >/dev/null
    point touch '#usage canvas' -50,0 down 0,0 60,0 up
    page_holds 'before !== document.querySelector("#usage .zoom span").textContent'
    point touch '.timeline canvas' -50,0 down 0,0 60,0 up
    page_holds '!/^0.000 ms/.test(document.querySelector(".timeline .zoom span").textContent)'
}

# One browser serves them all, since it is slow to start.
slow_the_page_works_in_a_browser() {
    browser_start
    use_the_mouse
    use_the_keyboard
    read_a_year
    compare_with_the_console
    read_a_program
    use_a_finger
    the_console_is_empty
}

# shellcheck shell=bash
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
    holds '.[0].usage | [.utilization[100, 300], .queued[100, 300]] == [100, 50, 1, 0]'
}

test_the_os_chart_agrees_with_sar() {
    results -c 'replay metoffice --until 20m &; run 15m; report r.html; sar'
    local share
    share=$(jq 'select(.command == "sar") | .pes[876].system * 100' out)
    read_page r.html
    holds ".[0].system.pes[0] | .name == \"0x36c file\" and ((.cpu | add / length) - $share | fabs) < 0.1"
}

test_a_report_replaces_only_a_page() {
    echo precious >log.swf
    refuses "not overwritten" report log.swf
    says log.swf precious
}

slow_the_page_works_in_a_browser() {
    local name='<img src=x onerror=alert(1)>' before
    cp "$BUILD/lib/t3e/programs/busy" "$name"
    t3e -c "mpprun -n 834 --user '</script><b>' './$name' 1h; fault pe 5,6,1; reboot
        netsim ring:8 --load 0.1,1; replay metoffice --from 10h --until 11h &; fault memory file 9m; run 20m; report r.html"
    browser_start
    browser_open r.html
    [ "$(in_page '[...document.querySelectorAll("section")].map(s => s.id).join()')" = \
        '"torus,jobs,usage,system,queues,links,curves"' ]
    before=$(in_page 'document.querySelector("#torus canvas").toDataURL()')
    pointer '#torus canvas' 0,0 down 90,30 up
    [ "$before" != "$(in_page 'document.querySelector("#torus canvas").toDataURL()')" ] || fail "the view did not turn"
    for x in -20 -10 0 10 20; do
        pointer '#torus canvas' "$x,0"
        in_page 'tip.textContent'
    done >tips
    says tips 'PE ' '128 MB' 'busy since boot'
    pointer '#jobs canvas' -200,0
    in_page 'tip.textContent' >tips
    jq -r . tips >text
    says text "$name of </script><b>"
    [ "$(in_page 'document.querySelectorAll("img, b").length')" = 0 ]
    the_console_is_empty
}

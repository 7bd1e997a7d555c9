# shellcheck shell=bash

# count CHARACTER: how often it is in the planes of the picture in out.
count() {
    sed -n '/^z=/,/X down/p' out | sed '1d; $d' | tr -cd "$1" | wc -c
}

test_mppview_draws_every_pe() {
    exits 0 t3e -c 'mpprun -n 300 busy &; fault pe 700; mppview'
    [ "$(count A) $(count X) $(count .)" = "300 1 533" ]
    exits 0 t3e mppview --by role
    [ "$(count a) $(count c) $(count s) $(count o)" = "834 13 16 17" ]
    if grep -E $'.{81}|\033' out; then fail "a line is too wide, or coloured in a pipe"; fi
}

test_watch_runs_time_and_changes_no_result() {
    results -c 'mpprun -n 8 ring &; watch; ps -a'
    jq -s '.[2].apps' out >watched
    results -c 'mpprun -n 8 ring &; wait; ps -a'
    jq -s '.[2].apps' out | cmp - watched
    results watch 5s
    holds '.[0].time_ns == 5e9'
}

test_a_trace_has_spans_and_arrows() {
    t3e --json mpprun -n 4 ring >plain 2>&1
    t3e --json --trace t.json mpprun -n 4 ring >traced 2>&1
    cmp plain traced
    jq -c .traceEvents t.json >out
    holds '.[0] | ([.[] | select(.ph == "s") | .id] == [.[] | select(.ph == "f") | .id]) and any(.ph == "s")'
    holds '[.[0][] | .cat] | contains(["compute", "call", "server"])'
}

test_a_trace_stops_at_its_limit() {
    exits 0 t3e --trace t.json --trace-limit 64K mpprun -n 64 ring 100
    says err "the trace reached its limit"
    (($(wc -c <t.json) <= 65536))
    jq -e '.otherData.left_out > 0' t.json
}

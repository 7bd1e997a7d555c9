# shellcheck shell=bash

test_contiguous_fcfs_matches_the_reference() {
    need_logs
    local log=KTH-SP2-1996-2.1-cln.swf.gz
    results replay "$T3E_TEST_DATA/$log" --policy fcfs --ideal -o jobs.csv
    awk -F, 'NR == 1 { print "job_id,start,end"; next } { print $1 "," $8 "," $10 }' jobs.csv | sha256sum >digest
    says digest "$(awk -F, -v l=$log '$1 == l && $4 == "contiguous" { print $NF }' "$ROOT/tests/data/expected.csv")"
}

test_a_small_log_by_arithmetic() {
    printf '; MaxProcs: 4\n1 0 -1 100 3 -1 -1 3 200 -1 1 1 1 1 1 1 -1 -1\n2 10 -1 50 2 -1 -1 2 200 -1 1 1 1 1 1 1 -1 -1\n' >log
    results replay log --policy fcfs --ideal
    holds '.[0] | .completed == 2 and .mean_wait_s == 45 and .makespan_s == 150'
    results replay log --policy fcfs
    holds '.[0] | .makespan_s > 150 and .makespan_s < 150.1'
    refuses "input" replay log -o log
}

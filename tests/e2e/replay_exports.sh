# shellcheck shell=bash
# Exports that are easy to misread, and what a replay says of its own worth. The right values are by arithmetic.

LOGS=$ROOT/tests/data/logs
TABLE=id=job_id,user=user,submit=submit_time,start=start_time,end=end_time,run=run_time,limit=wallclock_req,size=nodes_req

# gives LOG FILTER [OPTIONS...]
gives() {
    results replay "$1" --ideal -o jobs.csv "${@:3}"
    holds ".[0] | $2"
}

test_a_job_cancelled_in_the_queue_never_started() {
    gives "$LOGS/cancelled-pending.txt" '[.pes, .mean_wait_s, .skips[0].reason] == [8, 3600, "it never started"]'
    cut -d'|' -f1-7,9 "$LOGS/cancelled-pending.txt" >log
    gives log '.jobs == 2'
    cut -d'|' -f1-7 "$LOGS/cancelled-pending.txt" >log
    gives log 'any(.warnings[]; contains("cancelled in the queue"))'
}

test_separators_and_line_ends_in_free_text() {
    gives "$LOGS/pipe-misread.txt" '.useful_pe_s == 2 * 64 * 7200'
    says jobs.csv 501,w0,0,64,7200,
    gives "$LOGS/multiline.txt" '[.jobs, .skipped] == [2, 0]'
    printf '%s\n' 'JobID|Submit|JobName|NCPUS|ElapsedRaw|Comment' '1|1700000000|a|4|8|16|b' '2|1700000000|a|4|8|' \
        '3|1700000000|a|4' >log
    gives log '.jobs == 1 and (.skips | map(.reason) | (.[0] | contains("several ways")) and (.[1] | contains("fewer")))'
}

test_ids_repeats_and_suspensions() {
    gives "$LOGS/same-id.txt" '.jobs == 2'
    gives "$LOGS/suspended.txt" '.pes == 8 and .ignored == ["Suspended"]'
    sed 's/^\([12]\)|/\1.0|/' "$LOGS/failed.txt" >log
    gives log '.jobs == 2'
    says jobs.csv 1,w0,0,4,7200,0,COMPLETED_FAILED, ,OUT_OF_MEMORY,
    tail -n 1 "$LOGS/failed.txt" >>log
    gives log '.jobs == 1'
}

test_nodes_and_eligible_times() {
    results -m t3e:4 replay "$LOGS/nodes.txt" --ideal --cores-per-node 32
    holds '.[0] | .max_wait_s == 3600 and .ignored == []'
    gives "$LOGS/nodes.txt" '.ignored == ["NNodes"]'
    results -m t3e:16 replay "$LOGS/eligible.txt" --ideal -o jobs.csv
    holds '.[0] | .max_wait_s == 0 and .recorded_max_wait_s == 0'
    says jobs.csv ,14400,3600,18000,
}

test_ignored_columns_and_cut_work_are_named() {
    gives "$LOGS/partitions.txt" '.ignored | contains(["Partition", "QOS", "gpu"])'
    gives "$LOGS/depends.swf" '.ignored | contains(["preceding job"])'
    gives "$LOGS/overrun.swf" '.cut_pe_s == 129600 and any(.assumptions[]; contains("90.0% of the work"))'
    local policy
    for policy in easy conservative; do
        gives "$LOGS/overrun.swf" '[.useful_pe_s, .timed_out] == [144000, 0]' --overrun keep --policy $policy
    done
}

test_waits_far_from_the_logs_are_said_first() {
    exits 0 t3e replay "$LOGS/partitions.txt"
    head -n 4 out | tr -d '\n' | tr -s ' ' >top
    says top "less than half the 40m" "ignored columns"
    gives "$LOGS/cancelled-pending.txt" '.waits_disagree == false'
}

test_batsims_returns_and_swfs_parts() {
    gives "$LOGS/returns.json" '.jobs == 5'
    says jobs.csv a,w0,0,1,10,0,COMPLETED_FAILED, 9007199254740993,w0 ,COMPLETED_FAILED,,,fail,
    gives "$LOGS/parts.swf" '.jobs == 3'
    says jobs.csv 1,w0,0,4,20,1,COMPLETED_SUCCESSFULLY,0,20,20,
    echo '1 0 0 20 4 -1 -1 4 20 -1 1 1 1 1 1 1 -1 -1' | cat "$LOGS/parts.swf" - >log
    gives log '[.jobs, .skipped] == [3, 2]'
}

test_every_stay_of_a_job_is_written() {
    gives "$LOGS/migrate.swf" '.migrations == 1' --migrate --runs runs.csv
    says runs.csv 1,0,100,0-3,end 2,0,200,4-7,migration 2,200,3600,0-3,end 3,200,300,4-11,end
}

test_tables_pbs_and_our_own_jobs_file() {
    refuses "--columns submit=HEADER" replay "$LOGS/table.csv"
    gives "$LOGS/table.csv" '[.jobs, .useful_pe_s, .max_wait_s, .recorded_max_wait_s] == [2, 10800, 3000, 3005]' --columns $TABLE
    mv jobs.csv first.csv
    gives first.csv '[.format, .useful_pe_s, .max_wait_s, .recorded_max_wait_s] == ["jobs", 10800, 3000, 3000]'
    tail -n 1 first.csv | sed 's/^2,/Grand Total,/' | cat first.csv - >totals.csv
    gives totals.csv '[.jobs, .skipped, .useful_pe_s] == [2, 1, 10800]'
    gives "$LOGS/table.csv" '.ignored | index("wallclock_req")' --columns submit=submit_time,run=run_time,size=nodes_req
    refuses "no column 'cores'" replay "$LOGS/table.csv" --columns submit=submit_time,run=run_time,size=cores
    exits 2 t3e replay "$LOGS/table.csv" --columns when=submit_time
    gives "$LOGS/pbs.acct" '[.format, .jobs, .useful_pe_s, .recorded_max_wait_s] == ["pbs", 1, 28800, 5]'
    sed 's/Resource_List.ncpus=8/Resource_List.nodes=2:ppn=8+n7:ppn=4/' "$LOGS/pbs.acct" >log
    gives log '.pes == 20'
}

test_text_after_a_gzip_member_is_not_dropped() {
    { head -n 2 "$LOGS/failed.txt" | gzip; tail -n 1 "$LOGS/failed.txt" | gzip; } >log
    gives log '.jobs == 2'
    tail -n 1 "$LOGS/failed.txt" >>log
    refuses "after the end of its gzipped part" replay log
}

test_faults_with_dates_ranges_and_thousands() {
    printf '%s\n' time,pe,duration '"1,200",0-1,"1,000"' >faults
    gives "$LOGS/failed.txt" '[.faults, .down_pe_s, .lost_pe_s] == [2, 2000, 4800]' --faults faults --recovery node
    printf '%s\n' time,pe,duration '2024-05-06 09:20:00,0-1,1000' '2024-05-01 09:00:00,3,5' >faults
    gives "$LOGS/failed.txt" '[.faults, .down_pe_s, .lost_pe_s] == [2, 2000, 4800]' --faults faults --recovery node
    printf '%s\n' 'time;pe;duration' '1.200;0;5' >faults
    refuses "for thousands" replay "$LOGS/failed.txt" --faults faults
}

test_a_warm_start_finds_the_machine_busy() {
    printf '%s\n' at,for,pes 0,1000,4 600,100,4 >log
    local columns=submit=at,run=for,size=pes
    results -m t3e:4 replay log --ideal --columns $columns --from 10m
    holds '.[0] | [.jobs, .max_wait_s] == [1, 0]'
    results -m t3e:4 replay log --ideal --columns $columns --from 10m --warm
    holds '.[0] | [.jobs, .max_wait_s, .makespan_s, .utilization] == [1, 400, 500, 1]'
}

# Each of four weeks has one job of each user, whose length tells the week.
test_resampling_draws_users_weeks() {
    awk 'BEGIN { print "at,for,pes,who"; for (w = 0; w < 5; w++) for (u = 0; u < 2; u++) print w * 604800 + u * 60 "," w + 1 ",1," u }' >log
    local seed
    for seed in 1 2 3 4 1; do
        results --seed $seed replay log --resample --ideal --columns submit=at,run=for,size=pes,user=who -o jobs.csv
        holds '.[0].jobs == 10'
        awk -F, 'NR > 1 && $3 != int((NR - 2) / 2) * 604800 + $15 * 60 { exit 1 }' jobs.csv
        cut -d, -f9 jobs.csv | paste -sd' '
    done >draws
    [ "$(sort -u draws | wc -l)" = 4 ]
}

test_energy_by_arithmetic() {
    results -m t3e:10 --set pe.idle_watts=10 --set pe.busy_watts=25 replay "$LOGS/failed.txt" --ideal -o jobs.csv
    holds '.[0].energy_j == (8 * 25 + 2 * 10) * 3600'
    says jobs.csv ,360000
    gives "$LOGS/failed.txt" '.energy_j == null'
}

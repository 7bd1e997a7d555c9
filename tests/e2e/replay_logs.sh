# shellcheck shell=bash
# Job and fault logs, as people really save them.

# On 1,200 PEs job 102 waits 1h30m for job 101, and the array task an hour.
sacct() {
    cat <<'END'
JobID|JobName|User|Submit|Start|End|Elapsed|Timelimit|NCPUS|State
101|md|usera|2024-03-04T09:00:05|2024-03-04T09:10:05|2024-03-04T11:10:05|02:00:00|04:00:00|1200|COMPLETED
101.batch|batch||2024-03-04T09:10:05|2024-03-04T09:10:05|2024-03-04T11:10:05|02:00:00||4|COMPLETED
102|post|userb|2024-03-04T09:30:05|2024-03-04T11:10:05|2024-03-05T12:10:05|1-01:00:00|2-00:00:00|1K|FAILED
103_4|scan|usera|2024-03-04T10:00:05|2024-03-04T11:10:05|2024-03-04T11:15:05|05:00|UNLIMITED|8|COMPLETED
104|big|userc|2024-03-14T10:00:05|None|2024-03-14T10:05:05|00:00:00|01:00:00|16|CANCELLED by 5
105|big|userc|2024-03-15T10:00:05|2024-03-15T10:00:05|Unknown|00:05:00|01:00:00|16|RUNNING
END
}

reads_as_sacct() {
    results replay log --ideal "$@"
    holds '.[0] | [.format, .jobs, .skipped, .pes, .mean_wait_s, .recorded_mean_wait_s, .useful_pe_s, .log_start] ==
        ["sacct", 3, 2, 1200, 3000, 3600, 1200 * 7200 + 1024 * 90000 + 8 * 300, "2024-03-04T09:00:05"]'
}

test_sacct_from_file_to_answer() {
    sacct >log
    reads_as_sacct
    holds '.[0].skips | map([.reason, .first_line]) == [["it never started", 6], ["it had not ended", 7]]'
    exits 0 t3e replay log
    says out "1,200 application PEs, from the log's peak concurrent use" "Placement: contiguous" \
        "Recovery: reboot" "Time limits: missing for 1 job" "--placement any --recovery node" "--cores-per-node"
    [ "$(wc -L <out)" -le 80 ]
}

test_sacct_however_it_was_saved() {
    local edit
    # shellcheck disable=SC2016
    for edit in 's/$/\r/; 1s/^/\xef\xbb\xbf/' 's/$/|/' 's/|/\t/g; 3G' 's/|/@@/g' 's/|/; /g; $a;;;' \
        's/[^|]*/"&"/g; s/|/,/g; s/"1200"/"1,200"/; s/md/m,""d""\n/' '1s/.*/\U&/; 1s/JOBID/Job ID/' \
        '1i Jobs of March\nsacct -P -o User,JobID,Submit,Elapsed,NCPUS\n' 's/|md|/|"m|d|/' '1h; 3G' \
        's/2024-03-\(..\)T/\1\/03\/2024 /g' 's/2024-03-\(..\)T/3\/\1\/24 /g' 's/2024-03-\(..\)T/\1 Mar 2024 /g' \
        's/2024-03-04T09:00:05/1709542805/' 's/2024-03-04T09:00:05/2024-03-04T10:00:05+0100/' \
        's/Timelimit/TimelimitRaw/; s/|04:00:00/|240/; s/2-00:00:00/2880/; s/|01:00:00/|60/' 's/NCPUS/NNodes/' \
        '1s/Elapsed/Other/'; do
        echo "$edit"
        sacct | sed "$edit" >log
        reads_as_sacct
    done
    sacct | awk -F'|' '{ for (i = NF; i; i--) printf "%19s ", $i; print "" }
        NR == 1 { for (i = NF; i; i--) printf "------------------- "; print "" }' | gzip >log
    reads_as_sacct
    sacct | tail -n +2 | tac >log
    refuses "--columns" replay log
    reads_as_sacct --columns "$(sacct | head -n 1 | tr '|' ,)"
}

test_sacct_says_what_is_wrong() {
    sacct | head -n 5 | sed 's/2024-03-\(..\)T/\1\/03\/2024 /g' >log
    refuses "log:2: the date '04/03/2024 09:00:05' is ambiguous" replay log
    says err "sacct -a"
    sacct | sed 's/2024-03-04T09:00:05/45355.375/' >log
    refuses "count of days" replay log
    sacct | cut -d'|' -f1-3,5- >log
    refuses "no Submit column" replay log
    says err "sacct -a"
    { sacct; sacct; } >log
    results replay log
    holds '.[0] | .jobs == 3 and .skips[2].count == 3'
}

# Of its 483 jobs, 60 were given no node.
test_a_real_sacct_export() {
    need_logs
    results replay "$T3E_TEST_DATA/aws-sacct.txt" --placement any --columns \
        State,JobID,ReqCPUS,ReqMem,ReqNodes,Constraints,Submit,Eligible,Start,Elapsed,Suspended,End,ExitCode,DerivedExitCode,AllocNodes,NCPUS
    holds '.[0] | .completed == 423 and .skipped == 60 and any(.assumptions[]; contains("missing for all"))'
}

test_names_stay_text_in_the_jobs_file() {
    sacct | sed 's/|md|usera|/|=1+1|@a,b|/' >log
    results replay log -o jobs.csv
    says jobs.csv ",\"'@a,b\"," ",'=1+1"
}

swf() {
    cat <<'END'
; MaxProcs: 4 (2, 2)
1 0 5 100.9 3 -1 -1 -1 200 -1 1 1 1 1 1 1 -1 -1
2 10 15 50 1 -1 -1 2 -1 -1 5 1 1 1 1 1 -1 -1
3 20 0 -1 1 -1 -1 1 60 -1 1 1 1 1 1 1 -1 -1
4 20 0 10 1 -1 -1 1 60 -1 2 1 1 1 1 1 -1 -1
5 20 0 10
END
}

test_swf_however_it_was_saved() {
    local edit
    # shellcheck disable=SC2016
    for edit in '' 's/$/\r/; 1s/^/\xef\xbb\xbf/' 's/ /\t/g; G' '2{h;d}; $G' '1i 2024 jobs' '1s/.*/;MAXPROCS:4/' \
        '1s/.*/"&",,,/; 2,$s/ /,/g' '2,$s/ /;/g; s/100.9/100,9/' '2,$s/[^ ]\+/"&"/g; s/" "/","/g'; do
        echo "$edit"
        swf | sed "$edit" >log
        results replay log --ideal
        holds '.[0] | [.jobs, (.skips | length), .pes, .mean_wait_s, .recorded_mean_wait_s] == [2, 3, 4, 45, 10]'
    done
    swf | sed '1i ;Preemption: no' | gzip | t3e --json replay - >out
    holds '.[0].jobs == 3'
    swf | sed '2,$s/ /;/g; s/200/1.200/' >log
    refuses "log:2: the mark in '1.200'" replay log
}

test_a_log_without_jobs_is_an_error() {
    : >log
    refuses "empty" replay log
    swf | head -n 1 >log
    refuses "no job" replay log
    swf | sed 2,3d >log
    refuses "line 2, as its run time is unknown" replay log
    echo "Dear all," >log
    refuses "not SWF" replay log
    swf | gzip | head -c -5 >log
    refuses "cut short" replay log
    refuses "NUL" replay /dev/zero
    head -c 2000000 /dev/zero | tr '\0' 1 >log
    refuses "a line of more than 1M" replay log
    truncate -s 2G log
    refuses "more than 1G" replay log
    refuses "No such file" replay absent
    swf | sed '1s/4/99999999/' >log
    refuses "--cores-per-node" replay log
}

test_batsim_keeps_decimal_times() {
    jq -n '{nb_res: 2, profiles: {a: {type: "delay", delay: 10.25}, b: {type: "parallel"}}, jobs: [
        {id: "x", subtime: 0.5, walltime: 20, res: 2, profile: "a"}, {id: 7, subtime: 1.125, res: 1, profile: "a"},
        {id: 8, subtime: 2, res: 1, profile: "b"}]}' >log
    results replay log --ideal -o jobs.csv
    holds '.[0] | .jobs == 2 and .skips[0].first_line == 3'
    says jobs.csv x,w0,0.5,2,20,1, 7,w0,1.125,1,10.25,1,COMPLETED_SUCCESSFULLY,10.75,10.25,21,9.625,
    head -n 5 log >short
    refuses "not valid JSON" replay short
}

test_fault_logs() {
    swf >log
    printf '%s\n' 'System,nodenumz,Prob Started,Prob Fixed' '20,6,1/2/2002 9:01,1/2/2002 9:02' \
        '20,,1/1/2002 8:00,1/1/2002 9:00' '20,3,1/2/2002 9:00,1/2/2002 9:01' '7,0,1/1/1999 0:00,1/1/1999 0:01' >faults
    refuses "--fault-system: 20, 7" replay log --faults faults
    refuses "no fault of system '3'" replay log --faults faults --fault-system 3
    results replay log --ideal --recovery node --faults faults --fault-system 20
    holds '.[0] | [.faults, .requeued, .lost_pe_s, .down_pe_s, (.warnings | length)] == [2, 1, 180, 120, 2]'
    printf 'Faults\r\n\r\nPE;Duration;Time\r\n2;1m;60\r\n3;60,0;0\r\n' >faults
    results replay log --ideal --recovery node --faults faults
    holds '.[0] | [.faults, .requeued, .lost_pe_s, .down_pe_s] == [2, 1, 180, 120]'
    printf 'time,pe,duration\n5,1,1\n-3,1,1\n' >faults
    refuses "faults:3: '-3'" replay log --faults faults
    printf 'time,pe,duration\n5,4000,1\n' >faults
    refuses "faults:2: t3e:4 has no PE 4000" replay log --faults faults
    refuses "not a fault log" replay log --faults log
}

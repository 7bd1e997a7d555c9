# shellcheck shell=bash

# As 'refuses', within that many MiB where no sanitizer needs the addresses. The minute of CPU ends a reader that never stops.
refuses_within() {
    (
        ulimit -t 60
        grep -q __asan_init "$BUILD/bin/t3e" || ulimit -v $(($1 << 10))
        refuses "${@:2}"
    )
}

test_too_many_pes() {
    refuses_within 256 "from 1 to 524288" -m t3e:2000000000 pools
    refuses_within 256 "1,048,576" topo torus:1024x1024x1024
    refuses_within 256 "8,388,608 router ports" netsim full:100000
    refuses_within 256 "only 834" mpprun -n 500000 hello
}

test_endless_input() {
    refuses_within 256 "longer than" -f /dev/zero
    refuses_within 256 /dev/zero -m /dev/zero pools
    refuses_within 256 /dev/zero replay /dev/zero
    refuses_within 256 /dev/zero replay demo --faults /dev/zero
    refuses_within 256 /dev/zero netsim ring:4 -i /dev/zero
    refuses_within 256 /dev/zero mpprun -n 1 /dev/zero
}

test_a_graph_past_its_limits() {
    refuses_within 256 "longer than the 64M" topo file:/dev/zero
    head -c 60M < <(yes '') >lines
    refuses_within 256 "4,194,304 lines" topo file:lines
    head -c 8M < <(yes a,b) >cables
    refuses_within 256 "1,048,576 cables" topo file:cables
    head -c 60M < <(yes 'router 0 router 1' | tr '\n' ' ') >line
    refuses_within 256 "of 1M each" topo file:line
    head -c 8M < <(yes "SwitchName=s \\") >continued
    refuses_within 256 "continue it" topo file:continued
}

test_a_slurm_conf_past_its_limits() {
    head -c 15M < <(yes a=b) >pairs
    echo 'Include pairs' >slurm.conf
    refuses_within 256 "more than 250,000" -m slurm.conf pools
    head -c 15M < <(yes '') >blank
    printf 'Include %s\n' blank blank >slurm.conf
    refuses_within 256 "more than 16M" -m slurm.conf pools
    { echo 'NodeName=n[1-100000]' && seq -f 'PartitionName=p%g Nodes=ALL' 2000; } >slurm.conf
    refuses_within 256 "too many partitions" -m slurm.conf pools
}

test_other_files_past_their_limits() {
    refuses_within 256 "more than 16M" mpprun -n 4 --map <(yes 0) hello
    refuses_within 256 "1,000,000" replay demo --faults <(echo time,pe,duration && head -n 1000001 < <(yes 1,1,1))
    printf '#!/bin/sh\nexec cat /dev/zero\n' >policy && chmod +x policy
    refuses_within 256 "longer than 64M" replay demo --policy ./policy
    truncate -s 20G huge
    refuses_within 256 "larger than" mpprun -n 1 ./huge
    refuses_within 256 "more than 1G" replay huge
    refuses_within 256 "not a file that 'save' wrote" load huge
    refuses_within 256 "256K" -m ./huge pools
    { printf '[workload]\n' && head -c 2M < <(yes '# and so on'); } >long.ini
    refuses_within 256 "larger than the 1M" replay long.ini
}

test_files_beyond_the_hosts_memory() {
    ! grep -q __asan_init "$BUILD/bin/t3e" || skip "ASan needs the addresses"
    refuses_within 256 "no memory for more than" replay <(yes '1 0 -1 60 4 -1 -1 4 60 -1 1 1 1 1 1 1 -1 -1')
    { echo '{"commands": [' && head -n 4000000 < <(yes '{},') && echo '{}]}'; } >saved
    refuses_within 256 "no memory to read" load saved
}

slow_too_many_records() {
    refuses_within 1024 "10,000,000 packets" netsim ring:4 -i <(echo cycle,source,destination && yes 1,1,2)
    refuses_within 4096 "10,000,000 jobs" replay <(head -n 10000001 < <(yes '1 0 0 1 1 0 0 1 1 0 1 1 1 1 1 1 0 0'))
    refuses_within 2048 128M replay <(echo '{"jobs": [' && head -c 130M < <(yes '{},'))
}

test_the_longest_line() {
    printf 'run 1s #%01048567d\n' 0 >fits
    printf 'run 1s #%01048569d\n' 0 >too-long
    exits 0 t3e -f fits
    refuses_within 256 "too-long:1: the line is not plain text, or is longer than 1048576 bytes" -f too-long
}

test_the_deepest_script() {
    for i in {1..64}; do echo "source s$((i + 1))" >"s$i"; done
    echo 'run 1s' >s65
    exits 0 t3e -f s2
    exits 1 t3e -f s1
    says err "nested more than 64 deep"
}

test_too_many_runs() {
    refuses_within 256 "100000" sweep --vary "a=$(seq -s , 400)" --vary "b=$(seq -s , 400)" -o dir -- run '{a}.{b}s'
    [ ! -e dir ]
}

test_the_end_of_time() {
    refuses_within 256 "virtual time ends" -c 'run 36500d; run 1ns'
    exits 1 t3e -m t3e:4 -c 'mpprun -n 2 busy 30000d; -mpprun -n 2 busy 30000d; ps; wait'
    [ "$(grep -c 'virtual time ends there' err)" = 2 ]
    says out running
}

slow_a_log_that_unpacks_without_end() {
    yes '1 0 -1 60 4 -1 -1 4 60 -1 1 1 1 1 1 1 -1 -1' | head -c 16M | gzip >piece.gz || true
    for _ in {1..300}; do cat piece.gz; done >huge.gz
    refuses_within 3072 "more than 1G of text" replay huge.gz
}

test_a_closed_pipe_ends_the_run() {
    echo 'int puts(const char *); int main(void) { for (;;) puts("again"); }' >again.c
    t3ecc again.c
    { t3e mpprun -n 2 ./a.out 2>err || echo $? >status; } | head -n 1
    says status 1
    says err "standard output is closed or full"
}

# A limit on the size of files stands for a full disk.
test_a_full_disk_leaves_no_half_file() {
    local command
    for command in 'report kept.html' 'replay demo -o kept.html' '--trace kept.html replay demo'; do
        echo old >kept.html
        # shellcheck disable=SC2086
        (ulimit -f 4 && exits 1 t3e $command)
        says err "cannot write" "File too large"
        [ "$(cat kept.html)" = old ]
        [ "$(echo *)" = "err kept.html out" ]
    done
    t3e pools >/dev/full 2>err && fail "a full standard output went unnoticed"
    says err "cannot write to standard output"
}

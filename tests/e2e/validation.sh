# shellcheck shell=bash

# column BYTES N: that column of a ping-pong's row, in the file out.
column() {
    awk -v bytes="$1" -v n="$2" '$1 == bytes { print $n }' out
}

# within VALUE LEAST MOST WHAT
within() {
    jq -en "$1 | . >= $2 and . <= $3" >/dev/null || fail "$4 is $1, and should be from $2 to $3"
}

test_shmem_has_the_published_latency_and_bandwidth() {
    for model in message packet; do
        exits 0 t3e --set network.model="$model" mpprun -n 2 shmem_pingpong
        within "$(column 8 2)" 2 3 "the $model model's latency"
        within "$(column 1048576 3)" 320 340 "the $model model's bandwidth"
    done
}

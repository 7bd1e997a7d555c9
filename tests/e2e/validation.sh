# shellcheck shell=bash
# The published figures of the T3E, and the message model against the packet model.

# column BYTES N: that column of a ping-pong's row, in the file out.
column() {
    awk -v bytes="$1" -v n="$2" '$1 == bytes { print $n }' out
}

# within VALUE LEAST MOST WHAT
within() {
    jq -en "$1 | . >= $2 and . <= $3" >/dev/null || fail "$4 is $1, and should be from $2 to $3"
}

test_both_models_have_the_published_latency_and_bandwidth() {
    for model in message packet; do
        exits 0 t3e --set network.model="$model" mpprun -n 2 shmem_pingpong
        within "$(column 8 2)" 2 3 "SHMEM's latency in the $model model"
        within "$(column 1048576 3)" 320 340 "SHMEM's bandwidth in the $model model"
        exits 0 t3e --set network.model="$model" mpprun -n 2 pingpong
        within "$(column 8 2)" 4.5 5.5 "MPI's latency in the $model model"
        within "$(column 4194304 3)" 289 306 "MPI's bandwidth in the $model model"
    done
}

# PEs 403 and 771 are as far apart as any: the diameter, 16 hops.
test_distance_adds_only_its_hops() {
    exits 0 t3e mpprun -n 2 shmem_pingpong
    local near
    near=$(column 8 2)
    exits 0 t3e mpprun -n 369 --base 403 shmem_pingpong
    within "($(column 8 2) - $near) / 15" 0.038 0.042 "a hop's time, 3 cycles of 75 MHz,"
    within "$(column 1048576 3)" 320 340 "the farthest pair's bandwidth"
}

# agree PATTERN ARGUMENTS...: each time that the pattern finds in what mpprun prints is within 15%.
agree() {
    for model in message packet; do
        exits 0 t3e --set network.model="$model" mpprun "${@:2}"
        grep -oP "$1" out >"$model"
    done
    paste message packet | while read -r cheap exact; do
        within "$cheap / $exact" 0.85 1.15 "for ${*:2}, the ratio of the models' times"
    done
}

test_the_models_agree() {
    # From PE 578 to 816 direction order takes 24 hops, and the adaptive channel 8.
    agree '^ +\d+ +\K[\d.]+' -n 239 --base 578 shmem_pingpong
    for size in 8 27 64; do
        agree '[\d.]+(?= us)' -n "$size" halo 4
        agree '[\d.]+(?= us)' -n "$size" alltoall
    done
}

test_the_models_agree_on_crossing_streams() {
    compile shift
    for model in message packet; do
        exits 0 t3e -m bgl512 --set network.model=$model mpprun -n 512 ./shift 36 2048
        cut -d ' ' -f 1 out >$model
    done
    within "$(<message) / $(<packet)" 0.85 1.15 "the ratio of the models' times"
}

slow_the_models_agree_on_512_pes() {
    agree '^ +\d+ +\K[\d.]+' -n 512 pingpong
    agree '[\d.]+(?= us)' -n 512 halo
    agree '[\d.]+(?= us)' -n 512 alltoall 1024 1
}

# HPC Challenge measured 148 MB/s a PE on a T3E, where one way at a time gives 319.
test_a_ring_shares_each_pes_bandwidth() {
    compile rings
    for model in message packet; do
        exits 0 t3e --set network.model=$model mpprun -n 8 ./rings 65536
        within "$(column ordered 4) / 148" 0.75 1.25 "the $model model's ring over the published one"
    done
}

# shellcheck shell=bash

test_files_hold_what_the_views_say() {
    compile mpi/files
    for size in 1 2 7; do
        exits 0 t3e -m t3e:16 mpprun -n "$size" ./files
        says out checked
    done
    says err "MPI_File_write was given MPI_FILE_NULL"
    exits 0 t3e -m t3e:16 --set mpi.eager_limit=0 mpprun -n 4 ./files
    exits 124 t3e -m t3e:16 mpprun -n 2 ./files late
    tr -s ' \n' ' ' <err >report
    says report MPI_File_write_all "for rank 0 to join, on data"
}

# 1,024 pieces of 4K lie on 4 disks, each of which needs 256 seeks of 8 ms for them, or 1 when they are gathered.
test_collective_writes_save_seeks() {
    exits 0 t3e -c 'mpprun -n 16 strided independent; mpprun -n 16 strided collective'
    awk '{ s[NR] = $(NF - 3) } END { exit !(NR == 2 && s[1] > 2.048 && s[2] > 0.1048 && s[2] < 0.3) }' out || fail "$(cat out)"
}

test_a_job_may_be_killed_in_the_middle_of_a_write() {
    exits 137 t3e -m t3e:16 mpprun -n 4 --time 50ms strided
}

test_persistent_collectives_and_other_late_calls() {
    compile mpi/persistent
    for size in 1 5 9; do
        exits 0 t3e -m t3e:16 mpprun -n "$size" ./persistent
        says out checked
    done
}

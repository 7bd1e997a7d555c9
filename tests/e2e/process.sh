# shellcheck shell=bash
# The boundary round a rank: nothing of the host's comes in, and no mistake gets out.

# program FLAGS...: builds the C on standard input into ./a.out. It need not declare what it calls.
program() {
    t3ecc -w -Wno-error=implicit-function-declaration -g -xc - "$@"
}

# survives STATUS ARGUMENTS...: mpprun ends with that status, and the next command works.
survives() {
    results -c "-mpprun ${*:2}; mpprun -n 10 sum"
    holds ".[0].exit_status == $1 and .[1].state == \"exited\" and .[1].time_ns < 60e9"
    says err 5000050000
}

test_an_overrun_of_a_global_leaves_the_clock_alone() {
    compile process/off_by_one -w -O0
    for value in 3.14159 0 -1 ''; do
        survives 0 -n 2 ./off_by_one $value
        holds '.[0].elapsed_ns < 1e6'
    done
}

test_a_message_into_a_dead_frame_harms_no_one() {
    compile process/dead_frame -w -O0
    survives 139 -n 2 ./dead_frame
    says err "rank 1's receive buffer" "a function that has returned" "called by post at dead_frame.c:$(grep -n MPI_Irecv "$ROOT/tests/programs/process/dead_frame.c" | cut -d: -f1)"
}

test_only_what_malloc_gave_can_be_freed() {
    compile process/free_file -w
    survives 134 -n 2 ./free_file
    says err "rank " "not from malloc" free_file.c
    for pointer in argv 'argv[0]' 'opendir(".")' 'getenv("HOME")' stdout 'strerror(1)' 'getpwuid(0)'; do
        echo "int main(int argc, char **argv) { free($pointer); }" |
            program -include stdlib.h -include dirent.h -include stdio.h -include string.h -include pwd.h
        survives 134 -n 2 ./a.out
    done
}

test_the_environment_is_the_ranks_own() {
    compile process/strcat_getenv -w
    exits 0 env -i ASAN_OPTIONS="$ASAN_OPTIONS" HOME=/home/student "$BUILD/bin/t3e" mpprun -n 2 ./strcat_getenv
    [ "$(grep -cx /home/student/results/output.txt out)" = 2 ]
}

test_a_handler_cannot_enter_a_call_that_it_interrupted() {
    compile process/mpi_in_alarm -w
    survives 1 -n 4 ./mpi_in_alarm
    says err "in MPI_Barrier: a signal's handler" MPI_ERR_OTHER
    program -include mpi.h -include signal.h <<<'void late(int s) { int r; MPI_Comm_rank(MPI_COMM_WORLD, &r); MPI_Abort(MPI_COMM_WORLD, 7); }
        int main() { MPI_Init(0, 0); signal(SIGALRM, late); ualarm(50, 0); for (;;) MPI_Barrier(MPI_COMM_WORLD); }'
    survives 7 -n 2 ./a.out
}

test_a_runaway_program_ends_before_the_host_is_full() {
    compile process/runaway_heap -w
    survives 139 -n 16 ./runaway_heap
    says err "past the end of its heap" runaway_heap.c
    compile process/huge_static -w
    exits 137 t3e --set host.memory=500M mpprun -n 64 ./huge_static
    says err "use up the host's memory" "of static data, and its PE has 128M"
    for leak in 'MPI_Recv_init(&h, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &h)' 'MPI_Type_contiguous(2, MPI_INT, &h)'; do
        program -include mpi.h <<<"int main() { int h; MPI_Init(0, 0); for (;;) $leak; }"
        exits 137 t3e --set host.memory=400M --set pe.memory=8M --set pe.large_memory=8M mpprun -n 2 ./a.out
        says err "use up the host's memory" "that it has not freed"
    done
}

test_the_hosts_limit_on_files_is_named() {
    compile process/open_files -w
    (ulimit -n 1024 && exits 0 t3e mpprun -n 834 ./open_files)
    says err "raise 'ulimit -n'"
    (ulimit -n 32 && exits 0 t3e mpprun -n 834 sum)
    (ulimit -n 20 && refuses "raise 'ulimit -n'" mpprun -n 834 sum)
}

test_a_library_goes_through_the_gate() {
    compile process/library_descriptor -w -lz
    exits 0 t3e mpprun -n 1 --strace ./library_descriptor
    [ "$(zcat b.gz)" = "a line" ]
    says err "write(3,"
    program -shared -o libown.so <<<'long rand64(void) { return 64; } void leave(void) { exit(9); }'
    program -xnone libown.so "-Wl,-rpath,$PWD" <<<'int main() { if (rand64() == 64) leave(); }'
    survives 9 -n 2 ./a.out
}

test_each_rank_has_its_own_copy_of_a_library() {
    local source=$ROOT/tests/programs/process/library_globals.c compiler kind
    for compiler in t3ecc 'gcc -fPIC' 'gcc -fPIC -ftls-model=initial-exec' 'gcc -fPIC -mtls-dialect=gnu2'; do
        for kind in static 'static __thread'; do
            $compiler -O2 -DLIB -Dstatic="$kind" -shared "$source" -o libown.so
            t3ecc -w "$source" -L. -lown "-Wl,-rpath,$PWD"
            exits 0 t3e mpprun -n 4 ./a.out
            [ "$(sort out | xargs)" = "0:0 1:1 2:2 3:3" ]
        done
    done
}

test_dlopen_gives_each_rank_its_own_copy() {
    echo '__thread int base = 10; int mine; __attribute__((constructor)) void made(void) { mine = 100; }
        int add(int n) { return base += mine += n; }' | gcc -xc - -shared -fPIC -o plugin.so
    program -include dlfcn.h -include mpi.h -include stdio.h <<<'int main() { int r; MPI_Init(0, 0); MPI_Comm_rank(MPI_COMM_WORLD, &r);
        void *own = dlopen("./plugin.so", RTLD_NOW); int (*add)(int) = dlsym(own, "add"); add(r); MPI_Barrier(MPI_COMM_WORLD);
        double (*root)(double) = dlsym(dlopen("libm.so.6", RTLD_NOW), "cbrt");
        printf("%d %g %d\n", *(int *)dlsym(own, "base"), root(8), !dlopen("absent.so", RTLD_NOW) && dlerror()); }'
    exits 0 t3e mpprun -n 3 ./a.out
    [ "$(sort out | xargs)" = "110 2 1 111 2 1 112 2 1" ]
}

test_what_the_hosts_loader_does_is_done() {
    local flags
    for flags in -O0 '-O2 -flto' '-O2 -fstack-protector-all' '-O2 -fsanitize=undefined'; do
        # shellcheck disable=SC2086
        program -include threads.h $flags <<<'thread_local int order = 1; static void first(void) { order *= 2; }
            __attribute__((used, section(".preinit_array"))) static void (*early)(void) = first;
            __attribute__((constructor)) static void second(void) { order += 3; }
            __attribute__((target_clones("avx2", "default"))) int twice(int n) { return 2 * n; }
            int main(int argc) { return twice(order * argc); }'
        exits 10 t3e mpprun -n 3 ./a.out
    done
    program -O2 -flto <<<'int main(void) { return 0; }'
    exits 0 t3e mpprun -n 3 ./a.out
}

test_a_fortified_program_runs_as_any_other() {
    cp "$ROOT/tests/programs/process/fortify.c" .
    for level in 0 2; do
        t3ecc -w -O2 -Wp,-D_FORTIFY_SOURCE=$level fortify.c
        exits 0 t3e mpprun -n 1 ./a.out
        says out "fd=3 read=8 '#include'" "fd=4 size=$(wc -c <fortify.c) "
    done
    nm -D a.out | grep -q __read_chk
    program -O2 -D_FORTIFY_SOURCE=2 -include string.h <<<'char b[4]; int main(int c) { memset(b, 1, 8 * c); }'
    survives 134 -n 2 ./a.out
    says err "a buffer was overrun"
}

test_modes_and_masks_are_the_ranks_own() {
    compile process/rounding_mode -w
    program -include stdio.h -include sys/stat.h <<<'volatile double x = 1, z; int main() { umask(0777); printf("%a %g\n", x / 3, x / z); }'
    exits 0 t3e -c 'mpprun -n 4 ./rounding_mode; mpprun -n 1 ./a.out; sar; report page.html'
    says out "0x1.5555555555555p-2 inf"
    [ "$(stat -c %a page.html)" != 0 ]
}

test_two_readings_of_the_clock_differ() {
    compile process/wtime_sum -w
    exits 0 t3e mpprun -n 1 --time 1s ./wtime_sum
    says out ended
}

test_a_mutex_locked_twice_is_a_deadlock() {
    program -include pthread.h <<<'pthread_mutex_t m; int main() { pthread_mutex_lock(&m); pthread_mutex_lock(&m); }'
    survives 124 -n 2 ./a.out
    says err "in pthread_mutex_lock" "locked already"
}

test_calls_with_state_and_callbacks_do_as_on_the_host() {
    mkdir host
    gcc -O2 -w -o host/calls "$ROOT/tests/programs/process/calls.c" -lm
    compile process/calls -w
    local words status
    for words in -n2 '-n -1' --help --version --bad; do
        status=0
        # shellcheck disable=SC2086
        (cd host && ./calls $words >out 2>err) || status=$?
        # shellcheck disable=SC2086
        exits "$status" t3e -q mpprun -n 1 ./calls $words
        diff host/out out
        sed '/these took no time/d' err | diff host/err -
    done
}

test_crashes_name_the_likely_cause() {
    program -include stdlib.h <<<'int main() { char *p = malloc(200 << 20); p[5] = 1; }'
    survives 139 -n 2 ./a.out
    says err "after malloc had returned NULL for 200M"
    program -include stdlib.h -include string.h <<<'int main() { char *a = malloc(32), *b = malloc(99), *c = malloc(32);
        free(b); memset(a, 1, 80); malloc(99); }'
    survives 134 -n 2 ./a.out
    says err "a block was overrun, or written after it was freed"
    program -include mpi.h <<<'int main() { int r, q; MPI_Init(0, 0);
        MPI_Irecv((void *)8192, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &q);
        MPI_Send(&r, 1, MPI_INT, 0, 0, MPI_COMM_SELF); MPI_Wait(&q, 0); }'
    survives 139 -n 2 ./a.out
    says err "receive buffer of 4 bytes" "called by main at <stdin>:2"
}

test_nothing_of_the_host_shows() {
    compile process/leaks -w -O0
    TZ=Asia/Tokyo LANG=C.UTF-8 t3e mpprun -n 2 ./leaks >first
    rm made
    (umask 077 && ulimit -n 900 && TZ=America/Lima LANG=C MORE=environment t3e mpprun -n 2 ./leaks >second)
    cmp first second
    says first "915148800 Fri Jan  1 00:00:00 1999 +0000 UTC"
    rm made
    t3e --seed 2 mpprun -n 2 ./leaks >third
    [ "$(grep -h ^random first third | sort -u | wc -l)" = 4 ]
}

# What is pure may make no system call of its own name, but for those that ask who the user is.
test_every_function_of_glibc_is_pure_ours_or_refused() {
    nm -D --defined-only "$(gcc -print-file-name=libc.so.6)" "$(gcc -print-file-name=libm.so.6)" |
        awk '$2 ~ /[TWi]/ && $3 ~ /@@GLIBC_[0-9]/ { sub(/@.*/, "", $3); print $3 }' | sort -u >names
    # shellcheck disable=SC2046
    results calls $(cat names)
    holds '.[0].calls | length > 2000 and all(.kind == "pure" or .kind == "ours" or (.kind == "refused" and .reason != null))'
    jq -r '.calls[] | select(.kind == "pure") | .name' out | sort >pure
    gcc -E -dM -include sys/syscall.h -xc /dev/null | sed -n 's/^#define SYS_\(\w*\) .*/\1/p' | sort >system_calls
    [ "$(comm -12 pure system_calls | xargs)" = "getegid geteuid getgid getgroups getresgid getresuid getuid" ]
    program <<<'int main() { return swapon("x", 0); }'
    survives 159 -n 2 ./a.out
    says err "rank 0, in swapon: it is refused"
}

# mistakes SEED COUNT: one console runs them all, and then a program that is right.
mistakes() {
    awk -v seed="$1" -v count="$2" -f "$ROOT/tests/programs/mistakes.awk" >mistakes.c
    t3ecc -w "-O$(($1 % 2))" -o mistakes mistakes.c
    seq -f '-mpprun -n 3 --time 20ms ./mistakes %g' 0 $(($2 - 1)) >script
    echo 'mpprun -n 10 sum' >>script
    t3e --json -m t3e:10 -f script >out 2>err || fail "seed $1, program $(wc -l <out): $(tail -n 20 err)"
    holds "length == $2 + 1 and .[-1].time_ns < 60e9 and (.[:-1] | any(.state == \"crashed\") and any(.state == \"exited\"))"
    says err 5000050000
}

test_the_console_survives_students_mistakes() {
    mistakes 100 200
}

slow_the_console_survives_5000_mistakes() {
    for seed in $(seq 10); do mistakes "$seed" 500; done
}

test_matching_is_right_in_any_order() {
    compile process/growth -w
    exits 0 t3e -c 'mpprun -n 200 ./growth any 4; mpprun -n 3 ./growth unexpected 2000; mpprun -n 2 ./growth posted 2000
        mpprun -n 5 ./growth collectives 2000'
}

# 32 and 33 bytes differ by one byte of each copy; adaptive routes are drawn at random, which would blur that.
# Applying the operator to 8,000 bytes at 8 MB/s takes 1 ms.
test_mpi_and_shmem_share_the_engine_and_its_keys() {
    program -include mpi.h <<<'char a[64], b[64]; int main(int c, char **v) { MPI_Init(0, 0);
        MPI_Allreduce(a, b, atoi(v[1]), MPI_CHAR, MPI_MAX, MPI_COMM_WORLD); }'
    results --set collectives.copy_bandwidth=6 --set network.adaptive=off \
        -c 'mpprun -n 8 ./a.out 31; mpprun -n 8 ./a.out 32; mpprun -n 8 ./a.out 33'
    holds 'map(.elapsed_ns) | (.[2] - .[1]) / (.[1] - .[0]) | . > 0.9 and . < 1.1'
    program -include shmem.h <<<'long a[1000], b[1000]; int main() { shmem_long_sum_reduce(SHMEM_TEAM_WORLD, a, b, 1000); }'
    {
        t3e --json --set collectives.combine_bandwidth=8 mpprun -n 2 ./a.out
        t3e --json --set collectives.combine_bandwidth=100000000 mpprun -n 2 ./a.out
        t3e --json -m bgl512 mpprun -n 512 ./a.out
        t3e --json -m bgl512 --set network.tree_bandwidth=0 mpprun -n 512 ./a.out
    } >out
    holds 'map(.elapsed_ns) | (.[0] - .[1] | . > 0.99e6 and . < 1.01e6) and .[2] < .[3]'
}

# One request to submit it, and one for each task's exit.
test_a_replayed_job_costs_the_grm_what_a_program_does() {
    echo '1 0 -1 60 512 -1 -1 512 60 -1 1 1 1 1 1 1 -1 -1' >one.swf
    for work in 'replay one.swf' 'mpprun -n 512 hello'; do
        results -m sn6702 -c "$work; run 1s; servers"
        holds '.[-1].servers | map(select(.name == "grm")) | .[0].requests == 513'
        jq -s '.[-1].servers | map([.name, .requests])' out >>requests
    done
    jq -es '.[0] == .[1]' requests
}

test_the_process_table_has_every_kind_of_body() {
    echo '1 0 -1 86400 2 -1 -1 2 86400 -1 1 1 1 1 1 1 -1 -1' >one.swf
    program <<<'int main() { sleep(99999); }'
    results -m sn6702 -c 'mpprun -n 3 ./a.out & replay one.swf & run 1s; ps -e; fault pe 1; ps -e'
    holds 'map(select(.processes).processes | map([.pid, .pe, .state])) == [[[100000, 0, "blocked"], [100001, 1, "blocked"],
        [100002, 2, "blocked"], [200000, 3, "running"], [200001, 4, "running"]], [[200000, 3, "running"], [200001, 4, "running"]]]'
    results -c 'replay metoffice --from 10h --until 11h & run 10m; ps -e; wait'
    holds 'map(select(.processes))[0].processes | any(.pe >= 834 and .pid < 100000) and any(.pe < 834)'
}

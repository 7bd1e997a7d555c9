# shellcheck shell=bash
# What computing costs. The expected times are arithmetic on the 21164's cycles, at sn6702's 450 MHz and 600 MB/s.

# kernels ARGUMENTS...: runs tests/programs/cost/kernels.c, and leaves its JSON in out.
kernels() {
    exits 0 t3e "$@"
    jq -e . out >/dev/null
}

# A multiply and an add that wait for each other take 8 cycles: 112.5 Mflop/s.
test_a_chain_costs_the_same_however_it_is_unrolled_or_built() {
    for flags in -O2 '-O3 -march=native' '-O2 -flto' '-O2 -pipe -g'; do
        # shellcheck disable=SC2086
        t3ecc $flags "$ROOT/tests/programs/cost/unrolled.c"
        exits 0 t3e mpprun -n 1 ./a.out
        [ "$(grep -c ' 11[23] Mflop/s' out)" = 2 ] || fail "$flags: $(cat out)"
    done
}

test_one_binary_is_priced_by_each_machines_table() {
    compile cost/kernels -O3 -march=native
    kernels mpprun -n 1 ./kernels chains
    holds '.[0] | (.adds * 4 / 450 - 1 | fabs) < 0.02 and (.divides * 22 / 450 - 1 | fabs) < 0.1 and .peak > 600 and .peak <= 900'
    kernels --set pe.mhz=1000 --set processor.float_add=10 mpprun -n 1 ./kernels chains
    holds '.[0].adds | . > 98 and . <= 100'
}

test_size_and_stride_matter_unless_the_cache_model_is_off() {
    compile cost/kernels
    kernels mpprun -n 1 ./kernels stream sweeps products
    holds '.[0] | all(.copy, .scale, .add, .triad; . > 350 and . < 650) and .rows > 2 * .columns and .blocked > 1.5 * .plain'
    kernels --set cache.model=off mpprun -n 1 ./kernels stream sweeps
    holds '.[0] | .triad > 1200 and .rows < 1.2 * .columns'
    kernels --set cache.memory_bandwidth=300 mpprun -n 1 ./kernels stream
    holds '.[0].triad | . > 200 and . < 230' # 24 of each 32 bytes that move are counted
}

test_the_c_library_has_its_prices() {
    compile cost/kernels
    kernels --set pe.mhz=300 mpprun -n 1 ./kernels library
    holds '.[0] | (.drand48 / 2.6 - 1 | fabs) < 0.25 and .exp > 2 * .pow and .integers > 2 * .reals and .qsort < 300 / (12 * 15)'
}

test_neither_debugging_information_nor_the_slice_changes_a_result() {
    t3ecc -O3 -march=native -o plain "$ROOT/tests/programs/cost/kernels.c" -lm
    compile cost/kernels -O3 -march=native
    t3e mpprun -n 1 ./plain chains sweeps >first
    t3e mpprun -n 1 ./kernels chains sweeps | cmp first -
    t3e --set pe.slice=3us mpprun -n 1 ./kernels chains sweeps | cmp first -
}

# Ranks take turns in the middle of these loops, with values in every kind of register.
test_counting_leaves_a_programs_registers_alone() {
    cat >mix.c <<'END'
#include <mpi.h>
#include <setjmp.h>
#include <stdio.h>
static __thread int turns = 300;
static jmp_buf again;
int main(void)
{
    int rank;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double lanes[20000]; /* a frame so large that it is probed in a loop */
    long double wide = rank;
    unsigned __int128 carry = rank + 1;
    for (int i = 0; i < 20000; i++)
        lanes[i] = i + rank;
    for (int turn = 0; turn < turns; turn++) {
        for (int i = 0; i < 512; i++)
            lanes[i] = lanes[i] * 0.999 + (lanes[i] != lanes[i + 1] ? rank : 2);
        switch (turn % 7) {
        case 0: wide = wide * 1.01L + 1; break;
        case 1: carry = carry * 0xfedcba9876543211 + turn; break;
        case 2: wide -= lanes[turn]; break;
        case 3: __asm__ volatile("xor %%r11d, %%r11d" : : : "r11"); break;
        case 4: carry += carry >> 3; break;
        }
    }
    if (!setjmp(again))
        longjmp(again, 1);
    printf("%d %a %La %lx\n", rank, lanes[7], wide, (unsigned long)(carry >> 64));
    return MPI_Finalize();
}
END
    t3ecc -O3 -march=native -ffp-contract=off --no-count mix.c -o native
    t3ecc -O3 -march=native -ffp-contract=off mix.c
    t3e mpprun -n 3 ./native | sort >expected
    t3e --set pe.slice=1us mpprun -n 3 ./a.out | sort | cmp expected -
    [ "$(wc -l <expected)" = 3 ]
}

# 100,000 divides of 22 cycles take 4.9 ms.
test_a_shared_library_is_counted_or_else_named() {
    echo 'double work(double x) { for (int i = 0; i < 1000; i++) x = 3 / x; return x; }' >work.c
    echo 'double work(double); int main(int n) { double x = n; for (int i = 0; i < 100; i++) x = work(x); return x < 0; }' >main.c
    t3ecc -O2 -shared work.c -o libwork.so
    t3ecc -O2 -w main.c -L. -lwork -Wl,-rpath,"$PWD"
    results mpprun -n 2 ./a.out
    holds '.[0] | .elapsed_ns > 4.88e6 and .elapsed_ns < 7e6 and (has("uncounted") | not)'
    gcc -O2 -shared -fPIC work.c -o libwork.so
    results mpprun -n 2 ./a.out
    holds '.[0] | .elapsed_ns < 2e6 and .uncounted == ["libwork.so"]'
    exits 0 t3e mpprun -n 2 ./a.out
    [ "$(grep -c 'no time.*libwork.so' err)" = 1 ]
}

test_code_that_is_linked_in_uncounted_is_named() {
    echo 'int foreign(int x) { return 3 * x; }' >foreign.c
    echo 'int native(int x) { return 5 * x; }' >native.c
    printf '.globl bare\nbare: ret\n.section .note.GNU-stack\n' >bare.s
    echo 'void hint(void) { __asm__ volatile("" ::: "memory"); } void rest(void) { __asm__ volatile("nop"); }' >inline.c
    echo 'int foreign(int), native(int); int main(int n) { return foreign(n) + native(n) - 8; }' >main.c
    gcc -O2 -fPIC -c foreign.c
    ar rc libforeign.a foreign.o
    t3ecc -O2 --no-count -c native.c
    t3ecc -O2 -w main.c inline.c native.o bare.s -L. -lforeign
    results mpprun -n 2 hello : -n 1 ./a.out
    holds '.[0].uncounted == ["asm in rest", "bare", "foreign", "native"]'
    t3ecc -O2 -w --no-count main.c native.c foreign.c -o whole
    results mpprun -n 2 ./whole
    holds '.[0].uncounted == ["whole"]'
}

test_a_machine_that_was_never_checked_says_so() {
    results mpprun -n 2 hello
    holds '.[0] | has("unchecked") | not'
    results -m t3e:8 mpprun -n 2 hello
    holds '.[0] | has("unchecked") | not'
    results -m origin mpprun -n 2 hello
    holds '.[0].unchecked'
    exits 0 t3e --set cache.last=1M mpprun -n 2 hello
    says err "never checked"
}

test_a_strided_type_costs_more_to_pack_than_long_runs() {
    t3ecc -O2 -xc - <<'END'
#include <mpi.h>
#include <stdio.h>
double grid[512][512], packed[512];
static double pack_us(int runs)
{
    MPI_Datatype type;
    int position = 0;
    MPI_Type_vector(runs, 512 / runs, 512, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    double start = MPI_Wtime();
    MPI_Pack(grid, 1, type, packed, sizeof packed, &position, MPI_COMM_WORLD);
    return 1e6 * (MPI_Wtime() - start);
}
int main(void)
{
    MPI_Init(0, 0);
    printf("[%g, %g]\n", pack_us(2), pack_us(512));
    return MPI_Finalize();
}
END
    exits 0 t3e mpprun -n 1 ./a.out
    holds '.[0] | .[0] < 10 and .[1] > 512 * 0.28 and .[1] < 512 * 0.4' # each element of a column misses
}

# 2 x 500 x (500 x 500 + 50 x 1000) flops at 81% of 900 Mflop/s take 0.41 s. A T3E-600 ran dgemv at 115 to 129 Mflop/s.
slow_blas_lapack_and_fftw_are_charged_by_their_sizes() {
    compile cost/dgemm -lopenblas
    exits 0 t3e mpprun -n 1 ./dgemm
    says out "0.411"
    compile cost/numerics -lopenblas -lfftw3
    exits 0 t3e --set pe.mhz=300 mpprun -n 1 ./numerics
    holds '.[0] | .dgemv > 110 and .dgemv < 135 and .dgemv == .dgemv_by_reference'
    holds '.[0] | all(.dgemm, .zgemm, .dtrsm, .dgetrf, .dpotrf; . > 200 and . < 600) and .small_dgemm < .dgemm / 2'
    holds '.[0] | .fft > 80 and .fft < 200 and .large_fft < .fft and .transformed == 1024 and .query_us < 1'
    says err "no time: dgbmv_"
}

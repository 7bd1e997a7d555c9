# Writes a C file of `count` small programs, each with one to three of a student's mistakes. `seed` picks them,
# and the file's first argument picks the program.
function draw(n) { state = (state * 48271) % 2147483647; return int(state / 7) % n }
function one_of(list,    items) { return items[1 + draw(split(list, items, "|"))] }
function excess() { return one_of("1|1|2|3|8|33|100|1000|5000|100000") }
function value() { return one_of("0|1|-1|255|0x41414141|3.14159|1e300|rank") }

function array() { return one_of("global" p "|statics|local|heap|other|stale(&kept)|freed") }
function pointer() { return one_of(array() "|heap + 1|argv|argv[0]|file|stdout|folder|getenv(\"HOME\")|\"text\"|localtime(&(time_t){0})|mapped|&errno|(void *)8") }

function handled() {
    return one_of("MPI_Barrier(W)|MPI_Bcast(&word, 1, MPI_INT, 0, W)|MPI_Send(&word, 1, MPI_INT, 0, 0, W)|" \
        "MPI_Recv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 0, W, MPI_STATUS_IGNORE)|MPI_Finalize()|MPI_Comm_free(&comm)|" \
        "shmem_barrier_all()|siglongjmp(back, 1)|exit(3)|printf(\"late\\n\")|free(malloc(99))|fclose(file)|sleep(1)|" \
        "MPI_Wait(&request, MPI_STATUS_IGNORE)|for (volatile int i = 0, a[4]; i < 300; i++) a[i] = 1000")
}

function mistake(    kind, n) {
    kind = draw(17)
    n = size + excess()
    if (kind == 0) return "for (volatile int i = 0; i < " n "; i++) ((double *)" array() ")[i] = " value() ";"
    if (kind == 1) return "for (volatile int i = 0; i < " excess() "; i++) ((double *)" array() ")[-i - 1] = " value() ";"
    if (kind == 2) return "memset(" array() ", " draw(256) ", many(" 8 * n "));"
    if (kind == 3) return one_of("free(|realloc_to(") pointer() ");"
    if (kind == 4) return "free(heap); " one_of("free(heap);|heap[0] = heap[1] = " value() ";|memset(heap, 7, many(64));") " heap = malloc(" n ");"
    if (kind == 5) return "post(" draw(2000) + 1 "); MPI_Send(zeros, " draw(2000) + 1 ", MPI_DOUBLE, next, 5, W); " one_of("usleep(99);|MPI_Barrier(W);|fprintf(file, \"x\"); fflush(file);")
    if (kind == 6) return "MPI_Sendrecv(zeros, " n ", MPI_DOUBLE, next, 1, " array() ", " n ", MPI_DOUBLE, MPI_ANY_SOURCE, 1, W, MPI_STATUS_IGNORE);"
    if (kind == 7) return "MPI_" one_of("A|Ia") "llreduce_" "(" array() ", " array() ", " n ");"
    if (kind == 8) return "MPI_Irecv(heap, " size ", MPI_DOUBLE, MPI_ANY_SOURCE, 2, W, &request); free(heap); MPI_Send(ones, " size ", MPI_DOUBLE, next, 2, W); " one_of("|MPI_Wait(&request, 0);") " heap = malloc(8);"
    if (kind == 9) return "signal(SIGALRM, handler" p "); if (!sigsetjmp(back, 1)) ualarm(" 1 + draw(60) ", " draw(2) * 50 "); for (int i = 0; i < 20; i++) { " one_of("MPI_Barrier(comm)|MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_SUM, comm)|MPI_Sendrecv_replace(&word, 1, MPI_INT, next, 3, MPI_ANY_SOURCE, 3, comm, 0)|shmem_int_p(&word, i, next); shmem_barrier_all()|fputs(\"x\", file); fflush(file)") "; }"
    if (kind == 10) return "strcat(" one_of("getenv(\"HOME\")|argv[0]|argv[1]|(char *)" array()) ", long_text(" excess() "));"
    if (kind == 11) return one_of("sprintf((char *)file, \"%s\", long_text(200)); fclose(file);|fclose(file); fprintf(file, \"x\"); fclose(file);|fread(file, 1, 99, (FILE *)heap);|closedir(folder); readdir(folder);|buffer_locally(file); fprintf(file, \"%s\", long_text(300));")
    if (kind == 12) return "MPI_Win_create(" array() ", " 8 * n ", 8, MPI_INFO_NULL, W, &window); MPI_Win_fence(0, window); MPI_" one_of("Put|Get") "(" array() ", " n ", MPI_DOUBLE, next, 0, " n ", MPI_DOUBLE, window); MPI_Win_fence(0, window);"
    if (kind == 13) return "shmem_double_" one_of("put(global" p ", " array() "|get(" array() ", global" p "|get_nbi(" array() ", global" p) ", " n ", next); shmem_barrier_all();"
    if (kind == 14) return "MPI_Op_create(" one_of("overrunning_sum|calling_sum") ", 1, &op); MPI_Allreduce(zeros, heap, " size ", MPI_DOUBLE, op, W);"
    if (kind == 15) return "qsort(" array() ", " n ", 8, compare);"
    return one_of("MPI_Comm_rank(W, (int *)" pointer() ");|MPI_Comm_free(&comm); MPI_Barrier(comm);|MPI_Wait((MPI_Request *)" array() ", (MPI_Status *)" array() ");|recurse(0);|read(open(\"/dev/zero\", 0), " array() ", " 8 * n ");")
}

BEGIN {
    state = seed * 7919 + 1
    split("dirent errno fcntl mpi setjmp shmem signal stdio stdlib string sys/mman time unistd", headers, " ")
    for (i = 1; i in headers; i++) print "#include <" headers[i] ".h>"
    print "#define W MPI_COMM_WORLD"
    print "#define MPI_Allreduce_(a, b, n) MPI_Allreduce(a, b, n, MPI_DOUBLE, MPI_SUM, W)"
    print "#define MPI_Iallreduce_(a, b, n) MPI_Iallreduce(a, b, n, MPI_DOUBLE, MPI_SUM, W, &request)"
    print "#define APART __attribute__((noipa)) static"
    print "static int rank, next, word; static MPI_Comm comm; static MPI_Request request; static MPI_Win window; static MPI_Op op;"
    print "static double zeros[200000], ones[300] = {1, 2, 3}, *kept; static FILE *file; static DIR *folder; static sigjmp_buf back;"
    print "APART size_t many(size_t n) { return n; }"
    print "APART void realloc_to(void *p) { kept = realloc(p, 999); }"
    print "APART double *stale(double **p) { double a[64]; *p = a; return *(double *volatile *)p; }"
    print "APART void post(int n) { double a[n]; MPI_Irecv(a, 2000, MPI_DOUBLE, MPI_ANY_SOURCE, 5, W, &request); }"
    print "APART void buffer_locally(FILE *f) { char b[512]; setvbuf(f, b, _IOFBF, sizeof b); }"
    print "APART char *long_text(int n) { return memset(calloc(n + 1, 1), 'x', n); }"
    print "APART int recurse(int n) { volatile char a[999]; a[0] = n; return recurse(n + 1) + a[0]; }"
    print "APART int compare(const void *a, const void *b) { return *(double *)a > *(double *)b; }"
    print "APART void overrunning_sum(void *a, void *b, int *n, MPI_Datatype *t) { for (int i = 0; i < 8 * *n; i++) ((double *)b)[i] = 7; }"
    print "APART void calling_sum(void *a, void *b, int *n, MPI_Datatype *t) { MPI_Barrier(W); }"
    for (p = 0; p < count; p++) {
        size = one_of("1|4|10|100|256") + 0
        print "double global" p "[" size "]" one_of("| = {1}") ";"
        print "APART void handler" p "(int number) { " handled() "; }"
        print "APART void program" p "(char **argv) {"
        print "    static double statics[" size "]; double local[" size "] = {0}, *heap = malloc(" 8 * size "), *freed = malloc(800), *other = malloc(" 8 * size ");"
        print "    void *mapped = mmap(0, 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); free(freed);"
        for (left = draw(3); left >= 0; left--) print "    " one_of("|||if (rank == 1) ") "{ " mistake() " }"
        print "    MPI_Allreduce(MPI_IN_PLACE, local, 1, MPI_DOUBLE, MPI_SUM, W); free(other); free(malloc(500)); }"
    }
    printf "static void (*const programs[])(char **) = {"
    for (p = 0; p < count; p++) printf "program%d, ", p
    print "};"
    print "int main(int argc, char **argv) { MPI_Init(&argc, &argv); MPI_Comm_rank(W, &rank); next = (rank + 1) % 3;"
    print "    MPI_Comm_dup(W, &comm); file = fopen(\"/dev/null\", \"r+\"); folder = opendir(\".\");"
    print "    programs[atoi(argv[1])](argv); return MPI_Finalize(); }"
}

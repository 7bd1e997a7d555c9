/* same: plain C whose output must be the same under t3e as on the host, whatever other ranks do meanwhile. */
#define _GNU_SOURCE 1
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <getopt.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define COUNT(list) ((int)(sizeof(list) / sizeof *(list)))
#define PICK(list) (list)[rand() % COUNT(list)]
#define SHOW(value) (errno = 0, show(#value, (long)(value)))

static void show(const char *text, long value)
{
    usleep(1); /* other ranks run */
    printf("%s = %ld%s%s\n", text, value, value < 0 ? " " : "", value < 0 ? strerror(errno) : "");
}

static void sequences(void)
{
    static int table[64];
    unsigned short seed[3] = {1, 2, 3};
    char text[] = "a,b;;c";
    SHOW(rand());
    SHOW(lrand48());
    srand(7);
    srand48(7);
    for (char *word = strtok(text, ",;"); word; word = strtok(NULL, ",;")) {
        SHOW(*word + random());
        SHOW(drand48() * 1e9 + erand48(seed) * 1e6);
    }
    char *old = initstate(3, (char *)table, sizeof table);
    SHOW(random());
    SHOW(setstate(old) == (char *)table);
    SHOW(rand() + seed48(seed)[1]);
    SHOW(labs(mrand48()));
    time_t when = 1000000000;
    struct tm *date = localtime(&when);
    SHOW(mktime(date));
    printf("%s", ctime(&when));
    volatile double one = 1, three = 3;
    printf("%a\n", one / three);
    fesetround(FE_UPWARD);
    usleep(rand() % 9);
    printf("%a\n", one / three);
    fesetround(FE_TONEAREST);
    printf("%a %a %La\n", sin(one) + cos(one), (double)powf((float)three, 0.5F), logl(three));
}

static void environment(void)
{
    SHOW(getenv("T3E_SAME") != NULL);
    SHOW(setenv("T3E_SAME", "1", 0) + setenv("T3E_SAME", "2", 0) + putenv(strdup("T3E_OTHER=3")));
    printf("%s %s\n", getenv("T3E_SAME"), getenv("T3E_OTHER"));
    SHOW(setenv("A=B", "", 1));
    SHOW(unsetenv("T3E_SAME") + (getenv("T3E_SAME") != NULL));
    char *path = getenv("PATH");
    SHOW(path && strlen(path) > strlen(strtok(strdup(path), ":")) && strtok(path, ":"));
}

static void options(void)
{
    static const char *const words[] = {"-a",     "-b",    "-abx",     "-c",   "-c5",   "-z",
                                        "--",     "-",     "x",        "y",    "--all", "--al",
                                        "--also", "--big", "-big",     "-al",  "--b=1", "--all=1",
                                        "--c",    "-:",    "--count=", "--no", "-ab",   "--flag"};
    static const char *const letters[] = {"ab:c::", "+ab:c::", "-ab:c::", ":ab:c::", "+:ab:"};
    static int flag;
    static const struct option named[] = {{"all", 0, 0, 'A'},   {"also", 0, 0, 'L'},   {"big", 1, 0, 'B'},
                                          {"count", 2, 0, 'C'}, {"flag", 0, &flag, 9}, {0}};
    opterr = 0;
    for (int round = 0; round < 600; round++) {
        char *line[9] = {"same"};
        int count = 1 + rand() % 8, kind = round % 3, found = -1;
        for (int i = 1; i < count; i++)
            line[i] = (char *)PICK(words);
        const char *known = PICK(letters);
        optind = flag = 0;
        for (int got = 0; got != -1;) {
            got = kind == 0 ? getopt(count, line, known)
                            : (kind == 1 ? getopt_long : getopt_long_only)(count, line, known, named, &found);
            usleep(1);
            printf("%d/%d/%s/%d/%d/%d ", got, optind, optarg ? optarg : "",
                   got == '?' || got == ':' ? optopt : 0, found, flag);
        }
        for (int i = 1; i < count; i++)
            printf(" %s", line[i]);
        printf(" (%d %s)\n", kind, known);
    }
}

static int by_last_digit(const void *a, const void *b)
{
    return *(const int *)a % 10 - *(const int *)b % 10;
}

static void memory(void)
{
    static unsigned char *blocks[200];
    static size_t sizes[200];
    long wrong = 0;
    for (int step = 0; step < 20000; step++) {
        int i = rand() % COUNT(blocks), how = rand() % 4;
        size_t bytes = 1 + rand() % (1 << rand() % 13), kept = how || bytes < sizes[i] ? bytes : sizes[i];
        for (size_t at = 0; at < sizes[i]; at += 7)
            wrong += blocks[i][at] != i;
        if (how)
            free(blocks[i]);
        blocks[i] = how == 0   ? realloc(blocks[i], bytes)
                    : how == 1 ? calloc(1, bytes)
                    : how == 2 ? malloc(bytes)
                               : aligned_alloc(256, bytes); /* NOLINT */
        wrong += (size_t)blocks[i] % (how == 3 ? 256 : 16) != 0;
        for (size_t at = 0; how < 2 && at < kept; at += 7)
            wrong += blocks[i][at] != (how ? 0 : i);
        memset(blocks[i], i, sizes[i] = bytes);
    }
    SHOW(wrong);
    int numbers[50];
    for (int i = 0; i < COUNT(numbers); i++)
        numbers[i] = rand() % 1000;
    qsort(numbers, COUNT(numbers), sizeof *numbers, by_last_digit);
    for (int i = 0; i < COUNT(numbers); i++)
        printf("%d%c", numbers[i] % 10, i + 1 < COUNT(numbers) ? ' ' : '\n');
    char *pages = mmap(NULL, 10000, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    SHOW(pages[9999] + munmap(pages, 10000));
}

static void streams(void)
{
    char *line = NULL;
    size_t room = 0;
    int number = 0;
    SHOW(fopen("absent", "r") ? 0 : -1);
    FILE *file = fopen("text", "w");
    SHOW(fgetc(file));
    for (int i = 0; i < 30000; i++)
        fprintf(file, "%d line\n", i);
    SHOW(ftell(file));
    SHOW(fclose(file));
    SHOW(fopen("text", "wx") ? 0 : -1);
    file = fopen("text", "a+");
    SHOW(getline(&line, &room, file));
    SHOW(fseek(file, 0, SEEK_SET) + fputs("last", file));
    SHOW(ftell(file));
    file = freopen("text", "r", file);
    SHOW(fputc('x', file));
    clearerr(file);
    SHOW(fseek(file, -15, SEEK_END) + fscanf(file, "%d", &number) + number); /* NOLINT */
    SHOW(ungetc('!', file) + getline(&line, &room, file) + *line);
    SHOW(getline(&line, &room, file) + feof(file) * 100);
    SHOW(fclose(file));
    file = tmpfile();
    SHOW(fwrite("abcdef", 2, 3, file));
    rewind(file);
    SHOW(fread(line, 1, 100, file) + line[5]);
    SHOW(asprintf(&line, "%300d", 1));
    SHOW(fclose(fmemopen(line, 9, "r")));
    free(line);
}

static void descriptors(void)
{
    char text[16] = "";
    struct stat status;
    fflush(stdout);
    int saved = dup(1), file = open("data", O_RDWR | O_CREAT, 0644);
    dup2(file, 1);
    printf("in the file\n");
    fflush(stdout);
    dup2(saved, 1);
    SHOW(file - saved);
    SHOW(pread(file, text, 6, 3) + text[0]);
    SHOW(lseek(file, 0, SEEK_CUR));
    SHOW(dprintf(file, "%d", 123) + fstat(file, &status));
    SHOW(status.st_size);
    SHOW(((char *)mmap(NULL, 15, PROT_READ, MAP_PRIVATE, file, 0))[14]);
    SHOW(close(file));
    SHOW(close(file));
    SHOW(write(900, text, 1));
    SHOW(rename("data", "moved") + mkdir("inner", 0755) + remove("inner"));
    SHOW(access("data", F_OK));
    SHOW(strcmp(strrchr(realpath("moved", NULL), '/'), "/moved"));
    DIR *folder = opendir(".");
    long letters = 0;
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        letters += (long)strlen(entry->d_name);
    SHOW(letters + closedir(folder)); /* NOLINT */
}

static volatile sig_atomic_t heard;

static void hear(int number)
{
    heard += number;
}

static void signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    signal(SIGUSR1, hear);
    signal(SIGALRM, hear);
    SHOW(sigprocmask(SIG_BLOCK, &set, NULL) + raise(SIGUSR1));
    SHOW(heard);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    SHOW(heard);
    ualarm(100000, 0);
    SHOW(nanosleep(&(struct timespec){100}, NULL));
    heard = 0;
    ualarm(1000, 0);
    while (!heard)
        ;
    SHOW(heard);
}

static void first(void)
{
    puts("registered first");
}

static void second(void)
{
    puts("registered second");
}

__attribute__((destructor)) static void last(void)
{
    puts("destructor");
}

int main(void)
{
    char folder[32];
    snprintf(folder, sizeof folder, "own%d", getpid());
    if (mkdir(folder, 0755) || chdir(folder) || !freopen("output", "w", stdout))
        return 1;
    atexit(first);
    atexit(second);
    sequences();
    environment();
    options();
    memory();
    streams();
    descriptors();
    signals();
    exit(0);
}

/* processes KIND: what POSIX says of processes. "posix" prints the same on the host. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char *self;
static int global = 1;
static volatile sig_atomic_t caught;

static void catch_signal(int number)
{
    caught = number;
}

static void report(const char *what, pid_t child, int options)
{
    int status = 0;
    pid_t found = waitpid(child, &status, options);
    printf("%s: %s, %s %d\n", what, found == child ? "found" : "lost",
           WIFEXITED(status)    ? "exit"
           : WIFSTOPPED(status) ? "stop"
                                : "signal",
           WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
}

static void memory_is_copied(void)
{
    volatile int local = 2;
    int *heap = malloc(sizeof *heap);
    *heap = 3;
    pid_t parent = getpid(), child = fork();
    if (!child) {
        global = local = *heap = 9;
        char *more = memset(malloc(1 << 20), 1, 1 << 20);
        usleep(2000);
        printf("child %d %d %d %d %d\n", global, local, *heap, more[12345], getppid() == parent);
        exit(7);
    }
    usleep(1000);
    report("fork", child, 0);
    char *fresh = calloc(1, 1 << 20);
    printf("parent %d %d %d %d\n", global, local, *heap, memchr(fresh, 1, 1 << 20) != NULL);
    free(fresh);
    free(heap);
}

static void pipes(void)
{
    static char data[200000];
    int ends[2];
    if (pipe(ends))
        exit(1);
    printf("empty %d\n", poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 1));
    pid_t child = fork();
    if (!child) {
        close(ends[0]);
        _exit(write(ends[1], memset(data, 3, sizeof data), sizeof data) != sizeof data);
    }
    close(ends[1]);
    printf("ready %d\n", poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, -1));
    long sum = 0;
    for (ssize_t count; (count = read(ends[0], data, 30000)) > 0;) {
        while (count--)
            sum += data[count];
    }
    printf("sum %ld\n", sum);
    report("writer", child, 0);
    if (pipe(ends) || close(ends[0]))
        exit(1);
    if (!(child = fork()))
        _exit((int)write(ends[1], "x", 1));
    report("no reader", child, 0);
}

static void signals(void)
{
    pid_t child = fork();
    if (!child)
        _exit(pause());
    setpgid(child, child);
    kill(child, SIGSTOP);
    report("stopped", child, WUNTRACED);
    kill(child, SIGCONT);
    kill(-child, SIGTERM);
    report("group", child, 0);
    signal(SIGUSR1, catch_signal);
    if (!(child = fork()))
        _exit(kill(getppid(), SIGUSR1));
    report("sender", child, 0);
    printf("caught %d\n", caught == SIGUSR1);
    int gone = kill(child, 0) < 0 && errno == ESRCH;
    printf("gone %d %d\n", gone, wait(NULL) < 0 && errno == ECHILD);
}

static void programs(void)
{
    char *environment[] = {"WORD=given", NULL};
    int closed = open("/dev/null", O_RDONLY | O_CLOEXEC);
    dup2(closed, 20);
    fcntl(closed, F_DUPFD_CLOEXEC, 21);
    pid_t child = fork();
    if (!child)
        _exit(execle(self, self, "echo", "a", "b", "c", "d", "e", NULL, environment));
    report("exec", child, 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, "spawned", O_WRONLY | O_CREAT | O_TRUNC, 0666);
    posix_spawn(&child, self, &actions, NULL, (char *[]){self, "echo", "spawned", NULL}, environment);
    posix_spawn_file_actions_destroy(&actions);
    report("spawn", child, 0);
    printf("missing %d\n", execl("./missing", "missing", NULL) < 0 && errno == ENOENT);
}

static int posix(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGPIPE, SIG_DFL);
    memory_is_copied();
    pipes();
    signals();
    programs();
    return execl(self, self, "echo", "last", NULL);
}

static int echo(char **words)
{
    while (*words)
        printf("%s ", *words++);
    printf("%s %d %d\n", getenv("WORD") ? getenv("WORD") : "-", fcntl(20, F_GETFD), fcntl(21, F_GETFD));
    return 3;
}

/* The parent waits for a child that reads what the parent never writes. */
static int deadlock(void)
{
    int ends[2];
    char byte;
    return pipe(ends) || (fork() ? wait(NULL) : read(ends[0], &byte, 1));
}

static int bomb(void)
{
    while (fork() >= 0)
        continue;
    return errno == EAGAIN ? (int)sleep(1) : 1;
}

/* The same short loop, in the child and then in the parent. */
static int work(void)
{
    pid_t child = fork();
    if (child)
        wait(NULL);
    clock_t before = clock();
    for (volatile int i = 0; i < 10000; i++)
        continue;
    printf("%ld\n", (long)(clock() - before));
    return 0;
}

static int shell(void)
{
    char line[32] = "";
    printf("system %d\n", WEXITSTATUS(system("add 1 2; exit 5")));
    FILE *from = popen("seq 4 | lines", "r"), *to = popen("lines", "w");
    printf("popen %s", fgets(line, sizeof line, from));
    fputs("a\nb\n", to);
    return pclose(from) || pclose(to);
}

static int start(char *program)
{
    pid_t child;
    int error = posix_spawn(&child, program, NULL, NULL, (char *[]){program, "sleep", NULL}, NULL);
    if (!error)
        report("child", child, 0);
    return error;
}

int main(int count, char **words)
{
    self = words[0];
    const char *kind = count > 1 ? words[1] : "";
    return !strcmp(kind, "posix")      ? posix()
           : !strcmp(kind, "echo")     ? echo(words + 2)
           : !strcmp(kind, "deadlock") ? deadlock()
           : !strcmp(kind, "work")     ? work()
           : !strcmp(kind, "bomb")     ? bomb()
           : !strcmp(kind, "shell")    ? shell()
           : !strcmp(kind, "start")    ? start(words[2])
                                       : (int)sleep(2);
}

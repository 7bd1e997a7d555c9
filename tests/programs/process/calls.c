/* Calls that keep state, call back or allocate, in a program that also runs on the host. */
#define _GNU_SOURCE
#include <argp.h>
#include <dirent.h>
#include <ftw.h>
#include <glob.h>
#include <math.h>
#include <pthread.h>
#include <regex.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *argp_program_version = "calls 1";
static __thread int depth = 40;

static error_t parse(int key, char *value, struct argp_state *state)
{
    if (key == 'n' && atoi(value) < 0)
        argp_error(state, "%s is negative", value);
    if (key == 'n')
        depth += atoi(value);
    return key == 'n' ? 0 : ARGP_ERR_UNKNOWN;
}

static int compare(const void *a, const void *b)
{
    depth++;
    return strcmp(a, b);
}

static void show_node(const void *node, VISIT visit, int level)
{
    if (visit == postorder || visit == leaf)
        printf("%s:%d ", *(char *const *)node, level);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    return remove(path);
}

static ssize_t shout(void *cookie, const char *text, size_t bytes)
{
    return printf("%s%.*s", (char *)cookie, (int)bytes, text) > 0 ? (ssize_t)bytes : -1;
}

static void once(void)
{
    puts("once");
}

static void files(void)
{
    char text[99] = "";
    struct stat status;
    struct dirent **names;
    glob_t found;
    umask(077);
    mkdir("tree", 0777);
    chdir("tree");
    umask(0);
    fclose(fopen("b.txt", "w"));
    link("b.txt", "a.txt");
    symlink("a.txt", "c");
    printf("%zd\n", readlink("c", text, sizeof text));
    stat("c", &status);
    printf("%s %o %d ", text, status.st_mode, (int)status.st_nlink);
    stat(".", &status);
    glob("*.txt", 0, NULL, &found);
    printf("%o %s %s %d\n", status.st_mode, found.gl_pathv[0], found.gl_pathv[1],
           scandir(".", &names, NULL, alphasort));
    puts(names[4]->d_name);
    free(names[4]);
    globfree(&found);
    chdir("..");
    printf("%d", nftw("tree", remove_one, 4, FTW_DEPTH | FTW_PHYS));
    printf(" %d\n", access("tree", F_OK));
}

static void streams(void)
{
    char *word, *text;
    size_t bytes;
    FILE *memory = open_memstream(&text, &bytes);
    sscanf("7 one two", "%*d %*s %ms", &word);
    fprintf(memory, "%s %5000d", word, 1);
    fclose(memory);
    printf("%zu %.4s\n", bytes, text);
    free(word);
    free(text);
    FILE *loud = fopencookie("> ", "w", (cookie_io_functions_t){.write = shout});
    fputs("cookie\n", loud);
    fclose(loud);
}

int main(int argc, char **argv)
{
    static const struct argp_option options[] = {{"number", 'n', "N", 0, "a number"}, {0}};
    argp_parse(&(struct argp){options, parse}, argc, argv, 0, NULL, NULL);
    void *tree = NULL;
    for (char *const *word = (char *[]){"b", "c", "a", NULL}; *word; word++)
        tsearch(*word, &tree, compare);
    twalk(tree, show_node);
    hcreate(9);
    hsearch((ENTRY){"key", "value"}, ENTER);
    regex_t pattern;
    regcomp(&pattern, "a+b", REG_EXTENDED);
    volatile double gamma = lgamma((argc < 0) - 0.5);
    printf("%s %d %d %d %.3f\n", (char *)hsearch((ENTRY){"key"}, FIND)->data, depth,
           regexec(&pattern, "aab", 0, NULL, 0), signgam, gamma);
    regfree(&pattern);
    tdestroy(tree, (void (*)(void *))strlen);
    static pthread_once_t done = PTHREAD_ONCE_INIT;
    pthread_once(&done, once);
    pthread_once(&done, once);
    pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    printf("%d", pthread_mutex_lock(&lock) + pthread_mutex_lock(&lock) + pthread_mutex_unlock(&lock));
    files();
    streams();
    return 0;
}

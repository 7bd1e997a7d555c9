/* Small commands for shell scripts, chosen by the name under which the program runs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int cat(char **words)
{
    do {
        FILE *file = *words ? fopen(*words, "r") : stdin;
        if (!file)
            return 1;
        for (int byte; (byte = getc(file)) != EOF;)
            putchar(byte);
        fclose(file);
    } while (*words && *++words);
    return 0;
}

static int seq(char **words)
{
    for (long i = 1; i <= strtol(*words, NULL, 10); i++)
        printf("%ld\n", i);
    return 0;
}

static int head(char **words)
{
    char line[256];
    for (long left = strtol(*words, NULL, 10); left-- && fgets(line, sizeof line, stdin);)
        fputs(line, stdout);
    return 0;
}

static int lines(char **words)
{
    (void)words;
    long count = 0;
    for (int byte; (byte = getchar()) != EOF;)
        count += byte == '\n';
    printf("%ld\n", count);
    return 0;
}

static int nap(char **words)
{
    return usleep((useconds_t)strtol(*words, NULL, 10) * 1000);
}

static int add(char **words)
{
    printf("%ld\n", strtol(words[0], NULL, 10) + strtol(words[1], NULL, 10));
    return 0;
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        int (*run)(char **words);
    } commands[] = {{"cat", cat}, {"seq", seq}, {"head", head}, {"lines", lines}, {"nap", nap}, {"add", add}};
    const char *slash = strrchr(*words, '/');
    for (size_t i = 0; count && i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(commands[i].name, slash ? slash + 1 : *words) == 0)
            return commands[i].run(words + 1);
    }
    return 2;
}

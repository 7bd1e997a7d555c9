/* Functions that remember something between calls, each by way of the host's re-entrant version. */
#include "kernel/libc/process.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct hidden_state {
    struct random_data random;
    int32_t first_table[32];
    char *table; /* in use */
    struct drand48_data rand48;
    char *tokens;
    struct tm date;
    char date_text[128], number_text[512];
};

static struct hidden_state *state(void)
{
    struct process *process = current_process();
    if (G_UNLIKELY(!process->hidden)) {
        struct hidden_state *own = process->hidden = library_alloc(sizeof *own);
        own->table = (char *)own->first_table;
        initstate_r(1, own->table, sizeof own->first_table, &own->random);
    }
    return process->hidden;
}

LIBC(long, random, (void))
{
    int32_t result;
    random_r(&state()->random, &result);
    return result;
}

LIBC(int, rand, (void))
{
    return (int)t3e_libc_random();
}

LIBC(void, srandom, (unsigned seed))
{
    srandom_r(seed, &state()->random);
}

LIBC_ALIAS(srand, srandom);

static char *exchange_table(char *table)
{
    char *old = state()->table;
    state()->table = table;
    return old;
}

LIBC(char *, initstate, (unsigned seed, char *table, size_t bytes))
{
    return initstate_r(seed, table, bytes, &state()->random) < 0 ? NULL : exchange_table(table);
}

LIBC(char *, setstate, (char *table))
{
    return setstate_r(table, &state()->random) < 0 ? NULL : exchange_table(table);
}

#define RAND48(type, name, name_with_seed)                                                                   \
    LIBC(type, name, (void))                                                                                 \
    {                                                                                                        \
        type result;                                                                                         \
        name##_r(&state()->rand48, &result);                                                                 \
        return result;                                                                                       \
    }                                                                                                        \
    LIBC(type, name_with_seed, (unsigned short seed[3]))                                                     \
    {                                                                                                        \
        type result;                                                                                         \
        name_with_seed##_r(seed, &state()->rand48, &result);                                                 \
        return result;                                                                                       \
    }

RAND48(double, drand48, erand48)
RAND48(long, lrand48, nrand48)
RAND48(long, mrand48, jrand48)

LIBC(void, srand48, (long seed))
{
    srand48_r(seed, &state()->rand48);
}

LIBC(unsigned short *, seed48, (unsigned short seed[3]))
{
    seed48_r(seed, &state()->rand48);
    return state()->rand48.__old_x;
}

LIBC(void, lcong48, (unsigned short parameters[7]))
{
    lcong48_r(parameters, &state()->rand48);
}

LIBC(char *, strtok, (char *text, const char *separators))
{
    return text || state()->tokens ? strtok_r(text, separators, &state()->tokens) : NULL;
}

LIBC(struct tm *, localtime, (const time_t *when))
{
    return localtime_r(when, &state()->date);
}

LIBC(struct tm *, gmtime, (const time_t *when))
{
    return gmtime_r(when, &state()->date);
}

LIBC(char *, asctime, (const struct tm *date))
{
    return asctime_r(date, state()->date_text);
}

LIBC(char *, ctime, (const time_t *when))
{
    return ctime_r(when, state()->date_text);
}

/* The machine's time zone is UTC, whatever the program does to TZ. */
LIBC(void, tzset, (void))
{
}

static char *keep_text(const char *text)
{
    g_strlcpy(state()->number_text, text, sizeof state()->number_text);
    return state()->number_text;
}

LIBC(char *, ecvt, (double value, int digits, int *point, int *sign))
{
    return keep_text(ecvt(value, digits, point, sign));
}

LIBC(char *, fcvt, (double value, int digits, int *point, int *sign))
{
    return keep_text(fcvt(value, digits, point, sign));
}

LIBC(char *, l64a, (long value))
{
    return keep_text(l64a(value));
}

LIBC(char *, inet_ntoa, (struct in_addr address))
{
    return keep_text(inet_ntoa(address));
}

LIBC(char *, tmpnam, (char *name))
{
    name = strcpy(name ? name : state()->number_text, "/tmp/t3eXXXXXX");
    return *t3e_libc_mktemp(name) ? name : NULL;
}

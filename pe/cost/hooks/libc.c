/* The C library and libm. The counts are estimates of what a good library's code does, but for drand48's,
 * which is fitted to a T3E. */
#include "pe/cost/routine.h"

static int64_t cycles_ps(const struct routine_work *work)
{
    return work->weight * work->model->cycle_ps;
}

/* A program that reads a clock is about to time something. The call itself costs pe.local_call. */
static int64_t clock_ps(const struct routine_work *work)
{
    meter_expect_change(work->meter);
    return 0;
}

/* The weight is in hundredths of pe.cycles_per_maths_call. */
static int64_t maths_ps(const struct routine_work *work)
{
    return work->flops * work->weight * work->model->maths_ps / 100;
}

static int64_t square_root_ps(const struct routine_work *work)
{
    return work->model->latency_ps[OP_SQUARE_ROOT];
}

/* A word at a time. The weight's tens are the arrays that are touched, and its units those that are written.
 */
static int64_t bytes_ps(const struct routine_work *work)
{
    const struct cost_model *model = work->model;
    int64_t bytes = work->m * MIN(work->n, ((int64_t)1 << 36) / MAX(1, work->m));
    int64_t touched = work->weight / 10, written = work->weight % 10;
    int64_t busy_ps = (10 + bytes / 8 * (touched + written) / model->load_units) * model->cycle_ps;
    if (model->prices_memory && bytes * touched > model->first.bytes)
        busy_ps += (bytes * (touched - written) >> model->first.line_shift) *
                   (model->last.latency_ps - model->first.latency_ps);
    return MAX(busy_ps, traffic_ps(model, bytes * touched, bytes * (touched + written)));
}

/* How far a routine reads: to the end of the string, to its limit, or to where it differs from the other. */
static int64_t length_of(const char *text, const char *other, int64_t most)
{
    int64_t length = 0;
    while (length < most && text[length] && (!other || other[length] == text[length]))
        length++;
    return length;
}

static int64_t string_ps(const struct routine_work *work)
{
    return (10 + length_of(work->pointer, work->other, INT64_MAX) / 2) * work->model->cycle_ps;
}

static int64_t limited_string_ps(const struct routine_work *work)
{
    return (10 + length_of(work->pointer, work->other, work->n) / 2) * work->model->cycle_ps;
}

static int64_t format_ps(const struct routine_work *work)
{
    enum { CALL = 100, LETTER = 4, WORD_OR_INTEGER = 150, REAL = 1000 };
    int64_t cycles = CALL;
    bool is_converting = false;
    for (const char *at = work->pointer; at && *at; at++) {
        int letter = *at | ' ';
        cycles += LETTER;
        if (*at == '%') {
            is_converting = !is_converting;
        } else if (is_converting && letter >= 'a' && letter < 'z' && letter != 'l' && letter != 'h') {
            cycles += letter == 'a' || (letter >= 'e' && letter <= 'g') ? REAL : WORD_OR_INTEGER;
            is_converting = false;
        }
    }
    return cycles * work->model->cycle_ps;
}

/* A merge sort's own moves and branches. The program's comparison is counted as it runs. */
static int64_t sort_ps(const struct routine_work *work)
{
    const struct cost_model *model = work->model;
    int64_t count = MIN(work->n, (int64_t)1 << 30), bytes = MIN(count * work->m, (int64_t)1 << 36);
    int64_t passes = log2_up(count), passes_in_memory = log2_up(bytes / model->last.bytes);
    return passes * (count * 15 + bytes / 4) * model->cycle_ps +
           traffic_ps(model, bytes, 2 * bytes * passes_in_memory);
}

/* clang-format off */
ROUTINES(maths, ROUTINE_OF_MATHS,
    {"sqrt", "", square_root_ps},
    {"fabs copysign fmin fmax fdim fma floor ceil trunc round rint nearbyint lround llround lrint llrint "
     "ldexp frexp modf scalbn ilogb logb nextafter", "", maths_ps, 15},
    {"exp exp2 exp10 expm1 fmod remainder remquo drem", "", maths_ps, 75},
    {"log log2 log10 log1p", "", maths_ps, 90},
    {"sin cos", "", maths_ps, 100},
    {"atan cbrt hypot cabs sinh cosh tanh erf", "", maths_ps, 125},
    {"tan sincos asin acos atan2 carg erfc", "", maths_ps, 160},
    {"pow asinh acosh atanh csqrt cexp clog", "", maths_ps, 225},
    {"tgamma lgamma lgamma_r j0 j1 y0 y1 csin ccos ctan csinh ccosh ctanh", "", maths_ps, 350},
    {"cpow casin cacos catan casinh cacosh catanh jn yn", "", maths_ps, 700});

ROUTINES(c_library, ROUTINE_OF_C,
    {"memcpy memmove mempcpy bcopy __memcpy_chk __memmove_chk", "..z", bytes_ps, 21},
    {"memset __memset_chk", "..z", bytes_ps, 11},
    {"bzero explicit_bzero", ".z", bytes_ps, 11},
    {"memcmp bcmp", "..z", bytes_ps, 20},
    {"fread fwrite", ".cz", bytes_ps, 21},
    {"strlen strdup fputs puts", "p", string_ps},
    {"strcpy stpcpy strcat __strcpy_chk __stpcpy_chk __strcat_chk", ".p", string_ps},
    {"strcmp strcasecmp strcoll", "pq", string_ps},
    {"strnlen strndup", "pz", limited_string_ps},
    {"strncpy strncat", ".pz", limited_string_ps},
    {"strncmp strncasecmp", "pqz", limited_string_ps},
    {"printf vprintf scanf vscanf", "p", format_ps},
    {"fprintf vfprintf sprintf vsprintf dprintf asprintf vasprintf fscanf vfscanf sscanf vsscanf "
     "__printf_chk __vprintf_chk", ".p", format_ps},
    {"snprintf vsnprintf __fprintf_chk __vfprintf_chk", "..p", format_ps},
    {"__sprintf_chk __vsprintf_chk", "...p", format_ps},
    {"__snprintf_chk __vsnprintf_chk", "....p", format_ps},
    {"qsort qsort_r", ".zc", sort_ps},
    {"clock_gettime gettimeofday clock times getrusage", "", clock_ps},
    {"fgetc getc getchar fputc putc putchar", "", cycles_ps, 10},
    /* Searches, which mostly end early. */
    {"strchr strrchr memchr strspn strcspn strpbrk strtok strtok_r strsep", "", cycles_ps, 30},
    {"rand random rand_r free", "", cycles_ps, 40},
    {"malloc calloc realloc posix_memalign aligned_alloc", "", cycles_ps, 80},
    {"drand48 erand48 lrand48 nrand48 mrand48 jrand48", "", cycles_ps, 100},
    {"atoi atol atoll strtol strtoll strtoul strtoull strstr fgets getline", "", cycles_ps, 120},
    {"atof strtod strtof strtold", "", cycles_ps, 500},
    {"strftime mktime gmtime localtime gmtime_r localtime_r ctime asctime", "", cycles_ps, 1000},
    /* These can do much work, and have no price. */
    {"regcomp regexec iconv fnmatch memmem hsearch hsearch_r swprintf vswprintf swscanf wmemcpy wmemmove "
     "wmemset mbstowcs wcstombs", "", NULL});

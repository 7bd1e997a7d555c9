/* getopt and getopt_long with GNU's behaviour, since the host's keep state that cannot be saved.
 * Operands that the scan has passed are moved behind the options when the next call begins. */
#include "kernel/libc/process.h"

#include <getopt.h>
#include <string.h>

enum order { ORDER_PERMUTE, ORDER_STOP, ORDER_RETURN };

struct option_scan {
    const char *letters_left;        /* in the word at optind */
    int first_operand, operands_end; /* those passed */
};

struct option_scan *option_scan_copy(const struct option_scan *scan)
{
    return g_memdup2(scan, sizeof *scan);
}

struct parse {
    const struct program_abi *abi;
    struct option_scan *scan;
    int count;
    char **words;
    const char *letters;
    const struct option *options;
    int *found;
    bool long_only;
    enum order order;
};

#define NEXT (*parse->abi->optind)

enum { NOT_LONG = -2 };

G_GNUC_PRINTF(4, 5)
static int complain(const struct parse *parse, int option, int result, const char *format, ...)
{
    *parse->abi->optopt = option;
    if (*parse->letters == ':')
        return result;
    if (*parse->abi->opterr) {
        va_list arguments;
        va_start(arguments, format);
        fprintf(*parse->abi->errors, "%s: ", parse->words[0]);
        vfprintf(*parse->abi->errors, format, arguments);
        fputc('\n', *parse->abi->errors);
        va_end(arguments);
    }
    return '?';
}

static bool is_operand(const char *word)
{
    return word[0] != '-' || !word[1];
}

static void move_operands_up(const struct parse *parse)
{
    struct option_scan *scan = parse->scan;
    for (; scan->operands_end < NEXT; scan->operands_end++, scan->first_operand++) {
        char *option = parse->words[scan->operands_end], **first = parse->words + scan->first_operand;
        size_t operands = (size_t)(scan->operands_end - scan->first_operand);
        if (operands) {
            memmove(first + 1, first, operands * sizeof *first);
            *first = option;
        }
    }
}

/* Leaves optind at the next word to be parsed, or else at the first operand and returns false. */
static bool advance(const struct parse *parse)
{
    struct option_scan *scan = parse->scan;
    scan->operands_end = MIN(scan->operands_end, NEXT);
    scan->first_operand = MIN(scan->first_operand, NEXT);
    move_operands_up(parse);
    while (parse->order == ORDER_PERMUTE && NEXT < parse->count && is_operand(parse->words[NEXT]))
        scan->operands_end = ++NEXT;
    if (NEXT < parse->count && g_str_equal(parse->words[NEXT], "--")) {
        NEXT++;
        move_operands_up(parse);
    } else if (NEXT < parse->count) {
        return parse->order == ORDER_RETURN || !is_operand(parse->words[NEXT]);
    }
    NEXT = scan->first_operand;
    return false;
}

static const struct option *match(const struct parse *parse, const char *name, size_t length, bool *ambiguous)
{
    const struct option *first = NULL;
    for (const struct option *option = parse->options; option->name; option++) {
        if (strncmp(option->name, name, length) != 0)
            continue;
        if (!option->name[length]) {
            *ambiguous = false;
            return option;
        }
        *ambiguous |= first && (parse->long_only || first->has_arg != option->has_arg ||
                                first->flag != option->flag || first->val != option->val);
        first = first ? first : option;
    }
    return first;
}

static int parse_long(const struct parse *parse, const char *dashes)
{
    char *word = parse->words[NEXT], *name = word + strlen(dashes), *equals = strchrnul(name, '=');
    bool ambiguous = false;
    const struct option *option = match(parse, name, (size_t)(equals - name), &ambiguous);
    if (!option && !dashes[1] && strchr(parse->letters, *name))
        return NOT_LONG;
    NEXT++;
    if (!option || ambiguous)
        return complain(parse, 0, '?', option ? "option '%s' is ambiguous" : "unrecognized option '%s'",
                        word);
    if (*equals && option->has_arg == no_argument)
        return complain(parse, option->val, '?', "option '%s%s' doesn't allow an argument", dashes,
                        option->name);
    if (!*equals && option->has_arg == required_argument && NEXT >= parse->count)
        return complain(parse, option->val, ':', "option '%s%s' requires an argument", dashes, option->name);
    if (*equals || option->has_arg == required_argument)
        *parse->abi->optarg = *equals ? equals + 1 : parse->words[NEXT++];
    if (parse->found)
        *parse->found = (int)(option - parse->options);
    if (option->flag)
        *option->flag = option->val;
    return option->flag ? 0 : option->val;
}

static int parse_letter(const struct parse *parse)
{
    char letter = *parse->scan->letters_left;
    const char *rest = parse->scan->letters_left + 1;
    const char *known = letter == ':' || letter == ';' ? NULL : strchr(parse->letters, letter);
    bool takes_value = known && known[1] == ':';
    parse->scan->letters_left = *rest && !takes_value ? rest : NULL;
    NEXT += !parse->scan->letters_left;
    if (!known)
        return complain(parse, letter, '?', "invalid option -- '%c'", letter);
    if (takes_value && *rest)
        *parse->abi->optarg = (char *)rest;
    else if (takes_value && known[2] != ':' && NEXT < parse->count)
        *parse->abi->optarg = parse->words[NEXT++];
    else if (takes_value && known[2] != ':')
        return complain(parse, letter, ':', "option requires an argument -- '%c'", letter);
    return letter;
}

static int parse_word(const struct parse *parse)
{
    const char *word = parse->words[NEXT];
    if (is_operand(word)) {
        *parse->abi->optarg = parse->words[NEXT++];
        return 1;
    }
    int result = NOT_LONG;
    if (parse->options && word[1] == '-')
        result = parse_long(parse, "--");
    else if (parse->long_only && (word[2] || !strchr(parse->letters, word[1])))
        result = parse_long(parse, "-");
    if (result != NOT_LONG)
        return result;
    parse->scan->letters_left = word + 1;
    return parse_letter(parse);
}

static int next_option(struct parse *parse)
{
    struct process *process = current_process();
    parse->abi = &process->rank->image.abi;
    parse->scan = process->option_scan =
        process->option_scan ? process->option_scan : g_new0(struct option_scan, 1);
    if (NEXT == 0) {
        *parse->scan = (struct option_scan){0};
        NEXT = 1;
    }
    if (*parse->letters == '+' || *parse->letters == '-')
        parse->order = *parse->letters++ == '+' ? ORDER_STOP : ORDER_RETURN;
    else if (t3e_libc_getenv("POSIXLY_CORRECT"))
        parse->order = ORDER_STOP;
    *parse->abi->optarg = NULL;
    if (NEXT < 0 || NEXT > parse->count)
        return -1;
    if (parse->scan->letters_left)
        return parse_letter(parse);
    return advance(parse) ? parse_word(parse) : -1;
}

LIBC(int, getopt, (int count, char **words, const char *letters))
{
    return next_option(&(struct parse){.count = count, words, letters});
}

/* What getopt is in a program that asks for strict POSIX. */
LIBC(int, posix_getopt, (int count, char **words, const char *letters))
{
    return next_option(&(struct parse){.count = count, words, letters, .order = ORDER_STOP});
}

LIBC(int, getopt_long,
     (int count, char **words, const char *letters, const struct option *options, int *found))
{
    return next_option(&(struct parse){.count = count, words, letters, options, found});
}

LIBC(int, getopt_long_only,
     (int count, char **words, const char *letters, const struct option *options, int *found))
{
    return next_option(&(struct parse){.count = count, words, letters, options, found, options != NULL});
}

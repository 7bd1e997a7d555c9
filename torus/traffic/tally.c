#include "torus/traffic/tally.h"

enum { EXACT_BITS = 12, BINS_AN_OCTAVE = 1 << (EXACT_BITS - 1), BINS = (65 - EXACT_BITS) * BINS_AN_OCTAVE };

struct tally tally_new(void)
{
    return (struct tally){.bins = g_new0(int64_t, BINS)};
}

void tally_add(struct tally *tally, int64_t value)
{
    int shift = MAX(0, 64 - EXACT_BITS - __builtin_clzll(value | 1));
    tally->bins[shift * BINS_AN_OCTAVE + (value >> shift)]++;
    tally->count++;
    tally->sum += (double)value;
}

struct summary tally_finish(struct tally *tally)
{
    int64_t bin = 0;
    for (int64_t left = tally->count - tally->count / 100; (left -= tally->bins[bin]) > 0;)
        bin++;
    int64_t shift = MAX(0, bin / BINS_AN_OCTAVE - 1);
    g_clear_pointer(&tally->bins, g_free);
    return (struct summary){tally->count, (bin - shift * BINS_AN_OCTAVE) << shift,
                            tally->sum / (double)MAX(1, tally->count)};
}

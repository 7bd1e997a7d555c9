double weigh(const double *values, int count, int kind);

double weigh(const double *values, int count, int kind)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i] / kind;
    __asm__ volatile("nop");
    return sum > 1 ? weigh(values + 1, count - 1, kind) : sum;
}

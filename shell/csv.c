#include "shell/csv.h"

#include "pe/units.h"

#include <csv.h>
#include <string.h>

void csv_write_text(FILE *stream, const char *text)
{
    double number;
    bool formula =
        *text && strchr("=+-@\t\r", *text) && !parse_number(text, -DBL_MAX, DBL_MAX, &number, NULL);
    g_autofree char *guarded = formula ? g_strconcat("'", text, NULL) : NULL;
    text = formula ? guarded : text;
    if (strpbrk(text, ",;\"\t\r\n"))
        csv_fwrite(stream, text, strlen(text));
    else
        fputs(text, stream);
}

/* ccache:disable, since a compiler cache cannot see the files that the assembler takes in. */
#include "shell/report/page.h"

#include "shell/outfile.h"

/* A string that holds the named files, one after the other. */
#define EMBED(name, files)                                                                                   \
    __asm__(".pushsection .rodata\n.globl " #name "\n" #name ":\n.irp file, " files                          \
            "\n.incbin \"shell/report/page/\\file\"\n.endr\n.byte 0\n.popsection");                          \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(page_html, "page.html");
EMBED(page_styles, "page.css");
EMBED(page_scripts, "text.js, charts.js, zoom.js, table.js, layouts.js, machine.js, jobs.js, system.js, "
                    "curves.js, timeline.js, programs.js, sweep.js, page.js");

/* No '<' may stand in a script element's data, or a label could end it. */
static int write_data(const char *text, size_t bytes, void *stream)
{
    for (size_t i = 0; i < bytes; i++) {
        if (text[i] == '<')
            fputs("\\u003c", stream);
        else
            fputc(text[i], stream);
    }
    return 0;
}

bool page_write(const char *path, json_t *data, GError **error)
{
    struct outfile file;
    bool opened = outfile_open(&file, path, NULL, error);
    if (opened) {
        g_auto(GStrv) parts = g_strsplit(page_html, "/*EMBEDDED*/", 4);
        fprintf(file.stream, "%s%s%s", parts[0], page_styles, parts[1]);
        json_dump_callback(data, write_data, file.stream, JSON_COMPACT | JSON_REAL_PRECISION(13));
        fprintf(file.stream, "%s%s%s", parts[2], page_scripts, parts[3]);
    }
    json_decref(data);
    return opened && outfile_commit(&file, error);
}

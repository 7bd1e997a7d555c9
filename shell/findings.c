#include "shell/findings.h"

#include "pe/units.h"
#include "shell/output.h"

json_t *findings_result(const struct checker *checker)
{
    const GPtrArray *findings = checker_findings(checker);
    json_t *list = json_array();
    for (unsigned i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        json_array_append_new(list,
                              json_pack("{ss si so sI si}", "kind", finding->kind, "rank", finding->rank,
                                        "text", json_text(finding->text), "count", (json_int_t)finding->count,
                                        "rank_count", (int)g_hash_table_size(finding->ranks)));
    }
    return list;
}

void findings_show(const json_t *findings)
{
    fflush(stdout);
    size_t i;
    json_t *finding;
    json_array_foreach (findings, i, finding) {
        g_autoptr(GString) text = g_string_new(get_text(finding, "text"));
        long long ranks = get_integer(finding, "rank_count");
        if (get_integer(finding, "count") > 1)
            g_string_append_printf(text, "; %s times, on %lld rank%s",
                                   count_text(get_integer(finding, "count")).text, ranks,
                                   ranks == 1 ? "" : "s");
        output_wrapped(stderr, text->str, fprintf(stderr, "%s: ", get_text(finding, "kind")), 2);
    }
    if (!json_array_size(findings))
        output_note("--check found nothing wrong");
}

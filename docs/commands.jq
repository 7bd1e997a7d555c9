# Turns the result of 't3e --json help' into commands.md. 'make docs' runs it.
def escaped: gsub("(?<c>[\\\\|*_<\\[])"; "\\\(.c)");
def option:
    "| `\(if .letter != "" then "-\(.letter), " else "" end)--\(.name)\(if .value then " " + (.value | gsub("\\|"; "\\|")) else "" end)`"
    + " | \(.help | escaped) |";
def command:
    "", "### \(.name)", "",
    "`\([.name, (if .options != [] then "[OPTIONS]" else empty end), (.operands // "" | select(. != ""))] | join(" "))`", "",
    ([.summary + ".", .details // empty] | join(" ") | escaped),
    if .options != [] then "", "| Option | Meaning |", "|---|---|", (.options[] | option) else empty end;

"# Commands", "",
"This page is generated from the command table, as `help` is. [console.md](console.md) has the command line, the",
"syntax and the JSON results.",
(.commands as $all | range($all | length) as $i | $all[$i]
    | (if $i == 0 or .group != $all[$i - 1].group then "", "## \(.group)" else empty end), command)

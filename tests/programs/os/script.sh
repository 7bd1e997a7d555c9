#!/bin/sh
# Must print the same under dash on the host and on the machine.
seq 20000 | cat | lines
seq 100000 | head 2
x=outer
(x=inner; echo "$x"; exit 3)
echo "$? $x $(add 1 "$(add 2 3)")"
seq 2 >file; echo more >>file; cat <file
{ echo out; echo err >&2; } 2>&1 | lines
exec 3>three; echo to three >&3; exec 3>&-; cat three
cat <<END
here $x
END
(nap 50; echo late) &
echo early; wait $!; echo "waited $?"
nap 9000 & kill $!; wait $! 2>/dev/null; echo "killed $?"
trap 'echo caught' USR1
kill -s USR1 $$
(kill -s USR1 $$)
trap 'echo leaving' EXIT
seq 3 | while read -r n; do printf '%s,' "$n"; done; echo
missing 2>/dev/null || echo "missing $?"
for name in fil*; do echo "$name"; done
exit 4

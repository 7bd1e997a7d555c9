# shellcheck shell=bash

# storm FIRST LAST [back|threads]
storm() {
    "$ROOT/tests/storm/run" "$BUILD" "$@" >digests || fail "$(grep -m 1 -A 100 FAILED digests | sed '/^END$/h; /^seed.*=$/q')"
    [ "$(wc -l <digests)" = $(($2 - $1 + 1)) ]
}

test_a_short_storm() {
    storm 1 20
}

slow_a_storm() {
    storm 21 170
}

slow_another_storm() {
    storm 171 320
}

test_a_storm_goes_back() {
    storm 1 8 back
}

slow_a_storm_goes_back() {
    storm 9 80 back
}

test_a_storm_on_threads() {
    storm 1 6 threads
}

slow_a_storm_on_threads() {
    storm 7 60 threads
}

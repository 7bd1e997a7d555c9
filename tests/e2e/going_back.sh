# shellcheck shell=bash
# rewind, save and load.

# Each second it adds a line to a log, rewrites an old file, and moves things about.
write_scribe() {
    t3ecc -w -xc - -o scribe <<'END'
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
int main(void)
{
    char name[32];
    mkdir("made", 0777);
    for (int i = 0; i < 10; i++, sleep(1)) {
        FILE *log = fopen("log", "a"), *part = fopen("part", "w");
        fprintf(log, "%d\n", i);
        fprintf(part, "%d\n", i);
        fclose(log);
        fclose(part);
        rename("part", "old");
        sprintf(name, "made/%d", i);
        symlink("log", name);
        if (i == 7)
            unlink("doomed"), rename("folder", "moved"), chmod("moved/inside", 0600), rename("made", "remade");
    }
}
END
    echo before | tee log old >doomed
    mkdir folder
    echo within >folder/inside
    chmod 644 folder/inside
}

test_a_fault_can_be_taken_back() {
    results -c 'mpprun -n 8 busy 1h & wait; ps -a; log'
    tail -n 2 out >expected
    results -c 'mpprun -n 8 busy 1h & run 10m; fault pe 3; reboot; rewind 10m; rewind -4m; wait; ps -a; log'
    holds 'map(select(.command == "rewind") | .time_ns / 60e9) == [10, 6]'
    tail -n 2 out | diff expected -
    results -c 'mpprun -n 8 busy 1h; rewind 30m; ps; wait'
    holds '.[2].apps[0].state == "running" and .[3].state == "exited" and .[3].time_ns == .[0].time_ns'
    refuses "it is only 1s now" -c 'run 1s; rewind 2s'
    exits 0 t3e -c 'at 1s rewind 0; wait'
    says err "cannot run in the background or from 'at'"
}

test_files_go_back_too() {
    write_scribe
    exits 0 t3e -c 'mpprun -n 1 -o printed ./scribe; rewind 2.5s'
    [ "$(xargs <log) $(cat old doomed) $(echo made/*)" = $'before 0 1 2 2\nbefore made/0 made/1 made/2' ]
    [ "$(stat -c %a folder/inside)" = 644 ] && [ ! -e moved ] && [ ! -e remade ]
    rm -r made printed
    md5sum log old doomed folder/inside >sums
    exits 0 t3e -c 'mpprun -n 1 -o printed ./scribe; rewind 0'
    md5sum --quiet -c sums
    [ ! -e made ] && [ ! -e printed ] && [ ! -e part ]
}

# meddle SHELL_COMMAND: between a run and a rewind.
meddle() {
    mkfifo commands
    exits 1 t3e -f commands &
    {
        echo 'mpprun -n 1 ./scribe & run 4s; save ready'
        timeout 20 sh -c 'until [ -e ready ]; do sleep 0.02; done'
        eval "$1"
        echo 'rewind 1s'
    } >commands
    wait $!
    rm -rf commands ready
}

test_no_one_elses_change_is_undone() {
    write_scribe
    meddle 'echo mine >>log'
    says err "/log was changed by someone else"
    [ "$(xargs <log)" = "before 0 1 2 3 mine" ]
    rm -r made
    meddle 'echo mine >made/notes'
    says err "/made/notes was made by someone else"
    rm -r made
    meddle 'touch scribe'
    says err "scribe has changed since the machine read it"
}

test_a_saved_machine_goes_on_in_a_new_process() {
    write_scribe
    rm log
    echo 'int main(void) { int n; scanf("%d", &n); sleep(n); }' | t3ecc -w -include stdio.h -include unistd.h -xc - -o sleeper
    local first='mpprun -n 1 ./sleeper; mpprun -n 4 busy 9s & at 8s fault pe 2; watch 1s; replay demo & run 3s' rest='wait; ps -a; log'
    echo 2 | results --seed 5 -m t3e:64 --set pe.mhz=300 -c "$first; save state; $rest"
    tail -n 2 out >expected
    results -c "load state; $rest"
    holds '.[0].reached and .[0].changed == [] and .[0].time_ns > 6e9'
    tail -n 2 out | diff expected -
    jq -e '.version == 1 and .typed == ["2%0A"] and (.inputs | map(.path)) == ["./sleeper"]' state

    echo 'int main(void) { return 3; }' | t3ecc -xc - -o sleeper
    results load state
    holds '.[0].reached == false and .[0].changed == ["./sleeper"]'
    says err "./sleeper is not as it was" "no longer lead to the saved state"
}

test_loading_makes_the_outputs_again_but_once() {
    write_scribe
    rm log
    results -c 'mpprun -n 1 ./scribe & run 2.5s; save state'
    results load state
    holds '.[0].changed == ["old"]'
    [ "$(xargs <log)" = "0 1 2" ]
}

test_a_damaged_state_is_refused() {
    results -c 'run 1s; save state'
    head -c 100 state >short
    refuses "not a whole file" load short
    jq '.version = 2' state >later
    refuses "saved by a later t3e" load later
    jq '.commands[0].words = ["load", "loop"]' state >loop
    refuses 'see its "commands"' load loop
    refuses "absent" load absent
}

# shellcheck shell=bash

test_bad_input_gets_one_sentence() {
    refuses "no such file" mpprun -n 2 ./absent
    refuses "not built by t3ecc" mpprun -n 2 /bin/true
    refuses "absent.t3e" -f absent.t3e
    refuses "absent.swf" replay absent.swf
    refuses "from 0 to 879" fault pe 880
    printf '[pe]\n\nmemroy = 1G\n' >m.ini
    refuses "m.ini:3: unknown key 'pe.memroy'; did you mean 'pe.memory'?" -m m.ini pools
}

test_wrong_usage() {
    exits 2 t3e mprun
    says err "did you mean 'mpprun'?"
    exits 2 t3e mpprun hello
    exits 2 t3e --no-such-option
    exits 2 t3e -c 'ps "a'
}

test_a_script_stops_at_its_first_failure() {
    printf 'run 1s # a comment\r\n-kill 9\r\nkill 8\r\nrun 1s\r\n' >script
    exits 1 t3e --json -f script
    says err "script:3:"
    holds '[.[] | [.command, .ok]] == [["run", true], ["kill", false], ["kill", false]]'
    echo 'source script' >script
    exits 1 t3e -f script
    says err "nested"
}

test_at_runs_at_its_time_and_may_fail() {
    results -c 'at 2s kill 9; run 1s; at +500ms ps; wait'
    holds '[.[3:][] | [.command, .time_ns]] == [["ps", 1.5e9], ["kill", 2e9], ["wait", 2e9]]'
}

test_unfinished_work_draws_a_warning() {
    exits 0 t3e -c 'mpprun -n 2 busy &'
    says err warning
}

test_config_is_a_machine_file() {
    t3e --set pe.memory=1G config >copy.ini
    t3e --json --set pe.memory=1G grmview >a
    t3e --json -m copy.ini grmview >b
    cmp a b
}

test_a_machine_file_as_windows_saves_it() {
    printf '\xef\xbb\xbf[Pools]\r\n  Application = 12 ; mine\r\n' >m.ini
    results -m m.ini grmview
    holds '.[0].counts.app == 12'
}

test_route_goes_in_direction_order() {
    results route 0,0,0 7,1,1
    holds '.[0].path == [[0, 0, 0], [0, 1, 0], [0, 1, 1], [7, 1, 1]] and .[0].hops == 3'
}

test_every_command_takes_help() {
    exits 0 t3e fault pe --help
    says out "fault pe PE"
    exits 2 t3e mpprun -n 2 --memory much hello
    says err "--memory: 'much'"
}

test_long_names_fit_the_screen() {
    local name=a-name-that-goes-on-for-very-much-longer-than-most
    printf '[jobs %s]\nat = 00:00\npes = 2\ntime = 1m\n' "$name" >"$name.workload"
    printf '[pools]\napplication = 12\n' >"$name.ini"
    exits 0 t3e -m "$name.ini" -c "replay $name.workload; mpprun -n 2 --user Åsa-Öberg shmem_pingpong; ps -a; config
        fattree --nodes 10240 --edge-ports 648 --edge-units 1 --edge-weight 10 --edge-cost 100000"
    [ "$(LC_ALL=C.UTF-8 wc -L <out)" -le 80 ]
    says out " a-name-that-g+" " Åsa-Öbe+ " " shmem_pingpong" "# $name.ini,"
}

# Opening the pipe waits for t3e, which has its handler by then.
test_control_c_stops_the_reading_of_a_log() {
    local status=0
    mkfifo log
    t3e replay log 2>err &
    {
        kill -INT $!
        echo '1 0 -1 60 4 -1 -1 4 60 -1 1 1 1 1 1 1 -1 -1'
    } >log
    wait $! || status=$?
    [ "$status" = 130 ]
    says err "interrupted while reading the log"
}

test_no_output_replaces_an_input() {
    echo '1 0 -1 60 4 -1 -1 4 60 -1 1 1 1 1 1 1 -1 -1' >l.swf
    echo 'report script' >script
    cp "$BUILD/share/t3e/machines/sn6702.ini" m.ini
    cp "$BUILD/lib/t3e/programs/hello" program
    ln l.swf link.swf
    md5sum l.swf script m.ini program >sums
    local words
    for words in '--trace l.swf replay l.swf' '--trace link.swf replay l.swf' '--trace script -f script' '-f script' \
        '-m m.ini --trace m.ini topo' '-m m.ini report m.ini' '-m m.ini mpprun -n 1 -o m.ini hello' \
        '--trace program mpprun -n 1 ./program'; do
        # shellcheck disable=SC2086
        exits 1 t3e $words
        says err "so it is not overwritten"
        md5sum --quiet -c sums
    done
    exits 1 t3e -c 'replay l.swf; report l.swf'
    md5sum --quiet -c sums
}

test_lines_may_end_with_cr() {
    printf '# first\rmpprun -n 1 hello\r\nmpprun -n 2 hello\r' >script
    results -f script
    holds 'map(.size) == [1, 2]'
}

test_a_name_cannot_steer_the_terminal() {
    cp "$BUILD/lib/t3e/programs/hello" $'a\033[2Jb'
    exits 0 t3e -c $'mpprun -n 1 "./a\033[2Jb"; ps -a'
    says out 'a?[2Jb'
}

test_a_killed_files_changes_no_later_run() {
    t3e --json mpprun -n 4 files >before 2>&1
    exits 137 t3e mpprun -n 4 --time 3ms files 1000
    [ -d "$(echo files-*)" ]
    t3e --json mpprun -n 4 files 2>&1 | cmp before -
}

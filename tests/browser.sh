# shellcheck shell=bash
# Drives headless Chromium through chromedriver, on the loopback address.

# webdriver PATH JSON: prints the value of the answer.
webdriver() {
    curl -sS --noproxy '*' --fail-with-body -H 'Content-Type: application/json' -d "$2" "$browser$1" >answer.json ||
        fail "$1: $(head -c 600 answer.json)"
    jq -c .value answer.json
}

browser_start() {
    local port='' flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync '--window-size=1200,900' "--user-data-dir=$HOME/profile")
    ((EUID)) || flags+=(--no-sandbox)
    chromedriver --port=0 >driver.log 2>&1 &
    driver=$!
    trap 'curl -s --noproxy "*" -X DELETE "$browser" >/dev/null; kill "$driver"' EXIT
    until [ -n "$port" ]; do
        sleep 0.1
        kill -0 "$driver"
        port=$(sed -n 's/.*successfully on port \([0-9]*\).*/\1/p' driver.log)
    done
    browser=http://127.0.0.1:$port/session
    browser+=/$(webdriver '' "$(printf '%s\n' "${flags[@]}" | jq -Rn '{capabilities: {alwaysMatch:
        {"goog:chromeOptions": {args: [inputs]}, "goog:loggingPrefs": {browser: "ALL"}}}}')" | jq -r .sessionId)
}

browser_open() {
    webdriver /url "$(jq -n --arg url "file://$PWD/$1" '{$url}')" >/dev/null
}

# in_page EXPRESSION: its value, as JSON.
in_page() {
    webdriver /execute/sync "$(jq -n --arg script "return $1" '{$script, args: []}')"
}

# text_of SELECTOR: leaves what the elements show in the file text.
text_of() {
    in_page "[...document.querySelectorAll('$1')].map(e => e.innerText).join('\\n')" | jq -r . >text
}

# page_holds EXPRESSION
page_holds() {
    [ "$(in_page "Boolean($1)")" = true ] || fail "not true in the page: $1"
}

devtools() {
    webdriver /goog/cdp/execute "{\"cmd\": \"$1\", \"params\": $2}"
}

become_a_phone() {
    devtools Emulation.setDeviceMetricsOverride '{"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": true}' >/dev/null
    devtools Emulation.setTouchEmulationEnabled '{"enabled": true}' >/dev/null
}

# point DEVICE SELECTOR STEP...: the device is "mouse" or "touch". A step is "down", "up", or "X,Y" from the middle of
# that element.
point() {
    local origin
    origin=$(in_page "(e => (e.scrollIntoView({block: 'center'}), e))(document.querySelector('$2'))")
    webdriver /actions "$(printf '%s\n' "${@:3}" | jq -Rn --arg device "$1" --argjson origin "$origin" '{actions: [{
        type: "pointer", id: $device, parameters: {pointerType: $device},
        actions: [inputs | if . == "down" then {type: "pointerDown", button: 0}
            elif . == "up" then {type: "pointerUp", button: 0}
            else split(",") | {type: "pointerMove", $origin, x: (.[0] | tonumber), y: (.[1] | tonumber)} end]}]}')" \
        >/dev/null
}

# press SELECTOR KEY...: a key is a character, or "left", "right", "enter" or "up".
press() {
    in_page "document.querySelector('$1').focus()" >/dev/null
    webdriver /actions "$(printf '%s\n' "${@:2}" | jq -Rn '{actions: [{type: "key", id: "keys", actions: [inputs |
        {value: ({left: "\ue012", right: "\ue014", enter: "\ue007", up: "\ue013"}[.] // .)} | .type = ("keyDown", "keyUp")]}]}')" >/dev/null
}

the_console_is_empty() {
    webdriver /se/log '{"type": "browser"}' >console.json
    [ "$(cat console.json)" = '[]' ] || fail "the browser's console holds: $(cat console.json)"
}

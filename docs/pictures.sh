#!/usr/bin/env bash
# Remakes docs/images. The tutorials' are taken by following them in a real window, so this also proves that they work.
# Needs xvfb, xauth, xdotool and imagemagick. PROWL names a program to use in place of a release build.
set -euo pipefail
cd "$(dirname "$0")/.."
if [ -z "${PROWL:-}" ]; then
    cargo build --release
    export PROWL=$PWD/target/release/prowl
fi
if [ -z "${IN_XVFB:-}" ]; then
    IN_XVFB=1 exec env -u WAYLAND_DISPLAY xvfb-run -a -s "-screen 0 1600x900x24 -noreset" bash docs/pictures.sh "$@"
fi

images=$PWD/docs/images
scratch=$(mktemp -d)
editor=
trap '[ -z "$editor" ] || kill "$editor"; rm -rf "$scratch"' EXIT
export PROWL_HOME=$scratch/home

# The software renderer is slow, and egui takes a press and a release in one frame for no drag.
rest() { if [ -n "${is_editing:-}" ]; then settle; else sleep "${1:-0.8}"; fi; }
# Waits until the editor has drawn its last frame, however busy the machine is. An editor that plays never has.
settle() {
    local quiet=0 tries=0
    while ((quiet < 4 && tries++ < 300)); do
        sleep 0.025
        if grep -qs ') [RD] ' /proc/"$editor"/task/*/stat; then quiet=0; else quiet=$((quiet + 1)); fi
    done
}
start() {
    [ -z "$editor" ] || { kill "$editor" && wait "$editor" || true; }
    rm -rf "$PROWL_HOME"
    "$PROWL" "$@" &
    editor=$!
    window=$(timeout 60 xdotool search --sync --onlyvisible --all --pid "$editor" --name ' - Prowl')
    xdotool windowmove "$window" 0 0 windowfocus "$window"
    sleep 2 && rest
}
point() { xdotool mousemove "$1" "$2" && rest 0.3; }
click() {
    if [ -n "${is_editing:-}" ]; then xdotool mousemove "$1" "$2"; else point "$1" "$2"; fi
    xdotool click 1 && rest
}
press() { xdotool key "$1" && rest; }
enter() { xdotool type --delay 40 -- "$1" && rest && press Return; }
command() { press ctrl+p && enter "$1"; }
# A field that has the focus takes text and Enter in one frame.
submit() { xdotool type --delay 0 -- "$1" && press Return; }
fill() { click "$1" "$2" && press ctrl+a && submit "$3"; }
# Types numbers into a field and those after it. A click or Tab selects the old number.
numbers() {
    click "$1" "$2"
    for value in "${@:3:$#-3}"; do xdotool type -- "$value" && rest && press Tab; done
    submit "${!#}"
}
choose() { click "$1" "$2" && submit "$3"; }
# Picks from a list that is too short to have a search field. The first entry is 0.
pick() { click "$1" "$2" && click "$1" $(($2 + 30 + 24 * $3)); }
scroll() { point "$1" "$2" && xdotool click --repeat "$3" --delay 10 5 && rest; }
scroll_to_top() { point "$1" "$2" && xdotool click --repeat 10 --delay 10 4 && rest; }
drag() {
    point "$1" "$2" && xdotool mousedown 1 && rest 0.3
    for step in 1 2 3 4; do point $(($1 + ($3 - $1) * step / 4)) $(($2 + ($4 - $2) * step / 4)); done
    xdotool mouseup 1 && rest
}
# With the pointer out of the way, and the same bytes for the same picture.
take() { point 985 18 && rest && import -window "$window" -strip "$images/$1.png"; }
shoot() { "$PROWL" "${@:2}" --force --screenshot "$images/$1.png"; }

tutorial() {
    local is_editing=1
    start --size 1280x720
    take tutorial-start
    click 262 154 && enter "$scratch/my guard"

    click 60 425 && click 174 466 && click 785 385
    press r && drag 835 384 990 400
    click 452 18
    take tutorial-wall

    press w && click 52 495 && click 1080 428
    click 690 240 && click 890 255 && click 885 335 && click 670 315 && press Escape
    take tutorial-route

    click 38 81 && click 100 110 && enter patrol && enter patrol
    click 38 81 && click 100 110 && enter chase && enter sequence && enter "move to"
    fill 1180 188 1.5 && click 300 133 && enter wait && fill 1180 130 0.3
    click 545 81
    take tutorial-tree

    click 38 81 && click 100 137 && enter guard && click 545 81
    click 250 81 && fill 1190 108 Patrol && click 1190 162 && click 1150 238
    click 250 81 && fill 1190 108 Chase && click 1190 162 && click 1150 214
    drag 380 335 380 485 && click 1075 190 && choose 1190 220 target_visible
    drag 380 485 380 335 && click 1075 190 && choose 1190 220 target_visible && choose 1190 247 "is not set"
    take tutorial-machine

    drag 70 205 788 302
    press F10 && click 830 225 && advance 840
    take tutorial-chase
    press ctrl+s
    "$PROWL" check "$scratch/my guard" --deny-warnings
}

stealth() {
    local is_editing=1
    start --size 1280x720
    click 262 154 && enter "$scratch/my heist"
    stealth_level
    stealth_guard
    stealth_states
    stealth_transitions
    stealth_play
    press ctrl+s
    "$PROWL" check "$scratch/my heist" --deny-warnings
}

stealth_level() {
    drag 1140 487 1140 716
    point 800 200 && press t
    command "place box" && click 720 353 && numbers 1150 135 15.4 3 0.3 -8.3 1.5 4
    press ctrl+d && numbers 1150 162 8.3 1.5 4
    command "place door" && click 788 353 && click 1137 374
    command "place shadow" && click 905 440 && numbers 1190 135 0 && numbers 1150 189 7 2.5 7
    command "place route" && click 788 275 && click 740 410 && press Escape
    click 740 410 && numbers 1190 135 4 && click 1137 162 && numbers 1210 162 180 120
    press ctrl+b
}

stealth_guard() {
    click 85 157 && click 250 322 && fill 450 325 guards && numbers 450 432 1.5
    click 52 495 && pick 1190 270 1 && pick 1190 428 1
    # From the bottom up, because a zone that is turned on gets more fields.
    scroll 1025 400 10 && numbers 1190 579 2 && fill 1190 498 body
    numbers 1190 448 0.7 && numbers 1190 398 4.5 && numbers 1190 241 9 14 80
    take stealth-level
    scroll 1025 400 20 && click 1025 128
    click 52 519 && scroll 1025 400 30 && click 1025 286
}

# Its name, and its first task.
state() { click 250 81 && fill 1190 108 "$1" && choose 1070 189 "$2"; }

stealth_states() {
    click 38 81 && click 100 137 && enter guard
    state Patrol patrol && numbers 1180 247 0.4
    state Suspicious "recall suspect" && choose 1190 220 spot && choose 1070 255 face && choose 1190 290 spot
    state Investigate "move to" && choose 1190 220 noise_position && choose 1070 363 "look around"
    state Alarm search && numbers 1180 220 10 && choose 1190 274 noticed_position
    state Search search && numbers 1180 220 18
    state Chase "move to" && choose 1070 363 "deal damage" && numbers 1180 425 100 && numbers 1180 452 1.5
    state Silenced "set senses" && pick 1190 220 2 && pick 1190 247 2 && choose 1070 390 "set tag" && fill 1180 425 body
}

# From a run of states to one state, by their places in the list, with the key of its condition.
transition() {
    click 300 $((127 + 24 * $1)) && click 360 81
    for ((also = $1; also < $2; also++)); do pick 1190 135 "$1"; done
    (($3 == $1 + 1)) || pick 1190 162 "$3"
    click 1075 217
    [ "$4" = has_target ] || choose 1190 247 "$4"
}

stealth_transitions() {
    local patrol=0 suspicious=1 investigate=2 alarm=3 search=4 chase=5 silenced=6
    click 360 81 && choose 1190 108 any && pick 1190 135 $silenced && click 1075 190
    click 1190 220 && xdotool type health && rest && click 1150 323 && choose 1190 247 "at most"
    transition $patrol $search $chase target_visible
    transition $chase $chase $search target_visible && choose 1190 274 "is not set" && numbers 1190 390 0.5
    transition $patrol $alarm $search has_target
    transition $patrol $investigate $alarm noticed_position
    transition $patrol $patrol $suspicious target_awareness && choose 1190 274 "more than" && numbers 1180 301 0.3
    transition $patrol $suspicious $investigate heard_noise
    transition $suspicious $suspicious $patrol target_awareness && choose 1190 274 "less than" && numbers 1180 301 0.1
    scroll_to_top 400 400
    transition $investigate $search $patrol has_target && choose 1190 274 "is not set" && pick 1190 417 3
    click 85 181 && scroll 205 300 30 && click 357 75 && numbers 450 102 100
    click 60 157 && drag 70 157 788 311
}

# Plays for so many ticks by stepping, so that a busy machine gets the same run.
advance() { xdotool key --delay 0 --repeat "$1" F10 && rest; }

stealth_play() {
    scroll_to_top 400 400 && click 300 350
    take stealth-machine
    click 300 175 && point 800 200 && press t
    # The player cannot throw while paused, so a breakpoint on Investigate pauses again.
    press F9 && press F10 && advance 780
    point 790 360 && xdotool key F5 sleep 1 key q && rest && press F9
    advance 30 && click 825 362 && advance 150
    take stealth-chase
    click 895 385 && advance 420
    take stealth-search
}

heist() {
    start --sample heist
    point 1000 400 && press ctrl+m && xdotool click --repeat 4 --delay 100 4 && rest
    press F5 && rest 9 && press F5
    take heist
}

samples() {
    shoot script --sample gatehouse --open keeper.rhai --select Keeper --at 8
    shoot query --sample arena --open hideout
    shoot arena --sample arena --at 30
    for moment in 13:encircle 23:search 30:give-up; do
        shoot "hunters-${moment#*:}" --sample hunters --at "${moment%:*}"
        mogrify -crop 548x400+712+155 +repage -strip "$images/hunters-${moment#*:}.png"
    done

    start --sample crossings
    command "test a path" && click 790 420 && click 1170 330
    take navigation

    start --sample arena --open surround.tree.ron --play
    point 400 400 && press ctrl+m && press ctrl+3 && rest 6 && press F5 && press shift+Home
    take graph

    start --sample guard --open dog.archetype.ron
    click 420 110 && click 1310 290 && click 365 81
    take utility
}

debugging() {
    start --sample hunters --play
    rest 33 && press F5 && click 539 887 && click 480 109 && fill 1485 242 30
    press F5 && rest 13 && press F5 && click 480 157 && press F1
    take what-if

    start --sample guard --play
    rest 4 && press F5 && click 275 49 && click 230 828 && click 400 201 && press F1 && click 925 631
    take why

    start --sample guard --open chase.scenario.ron
    press F6 && rest 3 && click 420 530
    take scenario

    start --sample hunters --open "from afar"
    click 290 81 && rest 3 && click 70 133
    take coverage
}

attaching() {
    cargo build --workspace --example attachable
    timeout 30 target/debug/examples/attachable 0 >"$scratch/game" &
    rest 1 && shoot attached attach "$(sed -n 's/Listening on //p' "$scratch/game")" --at 6
}

# With no arguments, all.
[ $# -gt 0 ] || set -- tutorial stealth heist samples debugging attaching
for part; do "$part"; done

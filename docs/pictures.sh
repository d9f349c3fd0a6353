#!/usr/bin/env bash
# Remakes docs/images. The tutorial's are taken by following it in a real window, so this also proves that it works.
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
rest() { sleep "${1:-0.8}"; }
start() {
    [ -z "$editor" ] || { kill "$editor" && wait "$editor" || true; }
    rm -rf "$PROWL_HOME"
    "$PROWL" "$@" &
    editor=$!
    window=$(timeout 60 xdotool search --sync --onlyvisible --all --pid "$editor" --name ' - Prowl')
    xdotool windowmove "$window" 0 0 windowfocus "$window"
    rest 2
}
point() { xdotool mousemove "$1" "$2" && rest 0.3; }
click() { point "$1" "$2" && xdotool click 1 && rest; }
press() { xdotool key "$1" && rest; }
enter() { xdotool type --delay 40 "$1" && rest && press Return; }
command() { press ctrl+p && enter "$1"; }
fill() { click "$1" "$2" && press ctrl+a && enter "$3"; }
drag() {
    point "$1" "$2" && xdotool mousedown 1 && rest 0.3
    for step in 1 2 3 4; do point $(($1 + ($3 - $1) * step / 4)) $(($2 + ($4 - $2) * step / 4)); done
    xdotool mouseup 1 && rest
}
# With the pointer out of the way, and the same bytes for the same picture.
take() { point 985 18 && rest && import -window "$window" -strip "$images/$1.png"; }
shoot() { "$PROWL" "${@:2}" --force --screenshot "$images/$1.png"; }

tutorial() {
    start --size 1280x720
    take tutorial-start
    click 262 154 && enter "$scratch/my guard"

    click 60 425 && click 174 425 && click 785 385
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
    drag 380 335 380 485 && click 1075 190
    drag 380 485 380 335 && click 1075 190 && click 1190 253 && enter "is not set"
    take tutorial-machine

    drag 70 205 788 302
    click 540 18 && rest 1 && click 830 225 && rest 14 && click 540 18
    take tutorial-chase
    press ctrl+s
    "$PROWL" check "$scratch/my guard" --deny-warnings
}

samples() {
    shoot guard --sample guard --at 6.5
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
[ $# -gt 0 ] || set -- tutorial samples debugging attaching
for part; do "$part"; done

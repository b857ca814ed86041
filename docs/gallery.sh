#!/bin/sh
# Draws the pictures of gallery.md. Run it from the project's root: docs/gallery.sh [DUNEBAKE [FOLDER]]
set -eu
dunebake=${1:-target/release/dunebake}
folder=${2:-docs/images}

# The picture's name, the scene's, and further flags.
draw() {
    picture=$1 scene=$2
    shift 2
    "$dunebake" render "examples/$scene.toml" -o "$folder/$picture.png" --size 1120x630 --view raymarch "$@"
}

mountains() {
    picture=$1
    shift
    draw "$picture" mountains --eye -4,30,-310 --target 4,58,0 "$@"
}

draw platformer platformer --eye 6,9.5,-38 --target 2.5,4.5,0 --fov 45
draw boulder-field boulder-field --eye 14,9,-58 --target -4,1,-20
"$dunebake" render examples/pass.toml -o "$folder/pass.png" --size 800x450 --view raymarch --eye -4,20,40 --target 0,0,0
draw dune-sea dune-sea --eye 10,11,-156 --target -2,1.5,-100
draw morph morph --time 1.95 --eye 0.5,-1.05,-5.4 --target 0,-0.3,0
draw mandelbulb mandelbulb --eye 0.9,-0.7,-3 --target 0,0,0
mountains mountains
mountains sunrise --hour 6
mountains noon --hour 12
mountains sunset --hour 18
mountains night --hour 0
mountains storm --storm 0.35

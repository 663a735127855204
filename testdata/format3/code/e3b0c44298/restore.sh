#!/usr/bin/env bash
# Puts this code into a new folder. A second argument names the git repository, if it has moved.
set -e
to=${1:?name a new folder}
mkdir -- "$to"
cp -Rp -- "$(dirname -- "$0")/files/." "$to"

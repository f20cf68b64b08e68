#!/bin/sh -e
printf '%s|' "$(basename "$0")" "$PWD" "$GREETING" "$@"
if [ "$1" = fail ]; then exit 3; fi
if [ "$1" = mark ]; then touch "$2"; fi

#!/bin/bash
# An old-style module, which has no check mode.
source "$1"
printf %s "$text" >>"$path"
echo '{"changed": true, "count": "'"$count"'"}'

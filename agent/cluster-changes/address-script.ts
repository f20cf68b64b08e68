// The script and the unit that make a trial of an address, and take it back.
import { TRIAL_FOLDER, TRIAL_SCRIPT, TRIAL_UNIT, TRIAL_UNIT_LINK } from '../kubeadm/address-trial.ts'

/** A trial is on while the folder `trial` exists. It has the paths in `files`, and an `old` and a `new` of everything else. */
export const SCRIPT = `#!/bin/sh
# Written by nodemend, format 1. It removes itself when the move is over.
#   try SECONDS  puts next/ in force, and goes back unless it is confirmed in time
#   confirm      keeps what is on trial
#   back         takes back what is on trial, and adds the extra address again
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
TIMER=nodemend-address-back
cd ${TRIAL_FOLDER} || exit
# A network manager that hangs must not keep the host from going back.
exec 9<.; flock -w 30 9

holds() { ip -4 -o addr show dev "$1" to "$2" | grep -q .; }
lacks() { ! holds "$@"; }
routes_by() { ip -4 route show default dev "$1" | grep -qwF "via $2"; }
within() {
  tries=$(($1 * 5)); shift
  until "$@"; do tries=$((tries - 1)); [ $tries -gt 0 ] || { echo "not true in time: $*" >&2; return 1; }; sleep 0.2; done
}

# The draft begins as a copy, to get the file's owner, mode and label.
put() {
  draft=\${2%/*}/.nodemend-address.tmp
  cp -a "$2" "$draft" && cat "$1" > "$draft" && sync "$draft" && mv "$draft" "$2" && sync "\${2%/*}"
}
put_in_force() {
  n=0
  while IFS= read -r path; do n=$((n + 1)); put "trial/$1.$n" "$path"; done < trial/files
  . "trial/$1.sh"
  . ./extra
}
end_trial() { rm -rf ended; mv trial ended && sync . && rm -r ended; }
stop_timer() { systemctl stop $TIMER.timer; systemctl reset-failed $TIMER.service; } 2>/dev/null
go_back() {
  if [ -d trial ]; then echo 'nodemend: taking back a change of address that was not confirmed'; put_in_force old; end_trial; else . ./extra; fi
}

status=0
case $1 in
  try)
    stop_timer
    (
      set -e
      systemd-run --quiet --unit=$TIMER --on-active="$2" --timer-property=AccuracySec=100ms /bin/sh ${TRIAL_SCRIPT} back
      mv -T next trial; sync .
      put_in_force new
    )
    status=$?
    [ $status = 0 ] && exit
    go_back >/dev/null ;;
  confirm) [ -d trial ] && end_trial || status=3 ;;
  back) go_back ;;
  *) exit 2 ;;
esac
stop_timer
[ -s extra ] || [ -d trial ] || { rm -f ${TRIAL_UNIT_LINK} ${TRIAL_UNIT}; cd /; rm -r ${TRIAL_FOLDER}; }
exit $status
`

export const UNIT = `# Written by nodemend. It removes itself when the move is over.
[Unit]
Description=Hold or take back an address that nodemend has set
Wants=network-online.target
After=network-online.target
Before=kubelet.service etcd.service

[Service]
Type=oneshot
ExecStart=/bin/sh ${TRIAL_SCRIPT} back
`

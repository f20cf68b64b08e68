# Hands a host's address to a network manager from Debian's packages. Part of 'lab'.

# manager_files MANAGER LINK ADDRESS ROOT writes the templates of managers/MANAGER/LINK below ROOT.
manager_files() {
  local from=$HERE/managers/$1/$2 file endpoint=
  for file in $(cd "$from"; find . -type f); do
    # NetworkManager and netplan insist on this mode, and networkd reads its files as a user of its own.
    render "$from/$file" "IP=$3" | install -D -m "$([[ $1 == networkd ]] && echo 644 || echo 600)" /dev/stdin "$4/$file"
  done
}

# manage HOST MANAGER [LINK]: the host reboots, and gets its present address from that manager.
manage() {
  local name=${1:-} manager=${2:-} link=${3:-plain} package unit files boot
  [[ -d $RUN/hosts/$name && $manager && -d $HERE/managers/$manager/$link ]] ||
    { echo "lab: manage takes a host and one of:"; (cd "$HERE/managers"; ls -d */* | tr / ' '); exit 2; } >&2
  case $manager in
    networkd) package= unit=systemd-networkd ;;
    netplan) package=netplan.io unit=systemd-networkd ;;
    NetworkManager) package=network-manager unit=NetworkManager ;;
    ifupdown) package='ifupdown bridge-utils' unit=networking ;;
  esac
  router
  if ! is_vm "$name"; then install_packages "$name" $package; touch "$RUN/hosts/$name/managed"; fi
  files=$(mktemp -d); manager_files "$manager" "$link" "$(address "$name")" "$files"
  if [[ $link == vlan ]]; then install -D -m 644 -t "$files/etc/systemd/system" "$HERE/managers/lab-trunk.service"; unit+=' lab-trunk'; fi
  tar -C "$files" -c etc | on "$name" "
    printf '%s\\n' systemd-networkd NetworkManager networking lab-trunk | xargs -n 1 systemctl -q disable 2>/dev/null
    rm -f /etc/systemd/network/* /etc/netplan/* /etc/NetworkManager/system-connections/* /etc/network/interfaces{,.d/*}
    tar -x --no-overwrite-dir -C / && systemctl -q enable $unit"
  rm -r "$files"
  boot=$(on "$name" 'cat /proc/sys/kernel/random/boot_id; systemd-run -q --on-active=0.2 --timer-property=AccuracySec=1ms systemctl reboot')
  retry 180 on "$name" "! grep -q $boot /proc/sys/kernel/random/boot_id && systemctl is-active $unit && ip -4 route | grep -q default"
}

# Plain hosts with systemd and sshd, and no Kubernetes running. Part of 'lab'.

fleet() {
  local i name
  build; network
  for i in $(seq "$1"); do boot_plain "h$i"; done
  for name in $(names); do retry 60 on "$name" true; done
  { group fleet $(names); login; } > "$RUN/inventory.ini"
}

boot_plain() {
  local unit units=$RUN/hosts/$1/upper/etc/systemd/system
  mkdir -p "$units"
  # The path units would each take one of the machine's 1,024 inotify instances.
  for unit in {kubelet,containerd}.service systemd-ask-password-{console,wall}.path; do ln -s /dev/null "$units/$unit"; done
  boot "$1" "$NET.$((${1#h} + 30))"
}

# renew HOST [PACKAGE...]: only the address and the host key remain. A host that is not there yet is made, also beside a cluster.
renew() {
  local name=${1:-}; local dir=$RUN/hosts/$name
  [[ $name =~ ^h[0-9]+$ && -d $RUN/hosts ]] || { echo "lab: renew needs a running lab, and takes a name such as h1" >&2; exit 2; }
  host_key "$name" "$NET.$((${name#h} + 30))"
  halt "$name"
  # The kernel takes its time to remove a dead namespace's links.
  hub ip link del "v$name" 2>/dev/null || true
  mv "$dir" "$dir.old"; mkdir -p "$dir/upper/etc/ssh"
  mv "$dir.old"/upper/etc/ssh/ssh_host_ed25519_key{,.pub} "$dir/upper/etc/ssh/"; rm -rf --one-file-system "$dir.old"
  boot_plain "$name"; retry 60 on "$name" true
  install_packages "$name" "${@:2}"
}

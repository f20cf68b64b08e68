# Stands in for a CNI daemon: each joined host gets a bridge, and routes to the other hosts' pod ranges. Part of 'lab'.

# A rebuilt control plane has the node name of the host that it replaces.
host_of() {
  local name
  for name in $(names); do
    [[ -f $RUN/hosts/$name/upper/etc/kubernetes/kubelet.conf ]] || continue
    if grep -qs -- "--hostname-override=$1[ \"]" "$RUN/hosts/$name/upper/var/lib/kubelet/kubeadm-flags.env"; then echo "$name"; return; fi
  done
  echo "$1"
}

# forceAddress is for a host that joins again, and gets another pod range than its bridge has.
cni_config() {
  echo '{"cniVersion":"0.4.0","name":"lab","plugins":[{"type":"bridge","bridge":"cni0","isGateway":true,"forceAddress":true,"ipam":{"type":"host-local","ranges":[[{"subnet":"'"$1"'"}]],"routes":[{"dst":"0.0.0.0/0"}]}}]}'
}
put_cni_config() { cni_config "$2" | on "$1" 'mkdir -p /etc/cni/net.d; cat > /etc/cni/net.d/10-lab.conflist'; }

routes() {
  local nodes name cidr other other_cidr etc
  nodes=$(kubectl --request-timeout=3s get nodes -o 'jsonpath={range .items[?(@.spec.podCIDR)]}{.metadata.name} {.spec.podCIDR}{"\n"}{end}' </dev/null) || return
  nodes=$(while read -r name cidr; do echo "$(host_of "$name") $cidr"; done <<<"$nodes")
  while read -r name cidr; do
    # A virtual machine, and a host in another subnet, reach the other pods through the hub.
    [[ ! -e $RUN/router ]] || hub ip route replace "$cidr" via "$(address "$name")"
    etc=$RUN/hosts/$name/upper/etc
    [[ -f $etc/kubernetes/kubelet.conf ]] || continue
    [[ $(cat "$etc/cni/net.d/10-lab.conflist" 2>/dev/null) == "$(cni_config "$cidr")" ]] || put_cni_config "$name" "$cidr"
    while read -r other other_cidr; do
      [[ $other == "$name" ]] || ip -n "lab-$name" route replace "$other_cidr" via "$(address "$other")" || ip -n "lab-$name" route del "$other_cidr"
    done <<<"$nodes"
  done <<<"$nodes"
}
keep_routes() { echo $$ > "$RUN/routes.pid"; while [[ -d $RUN ]]; do routes || true; sleep 5; done; }

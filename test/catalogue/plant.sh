# What the shell commands of a fault can use, on a lab host.
M=/etc/kubernetes/manifests P=/etc/kubernetes/pki KC=/var/lib/kubelet/config.yaml CT=/etc/containerd/config.toml
export KUBECONFIG=/etc/kubernetes/admin.conf

kubectl() { command kubectl --request-timeout=10s "$@"; }
rk() { systemctl restart kubelet; }
# With settings that it rejects, the restart itself fails.
rc() { systemctl restart containerd || true; }
flag() { sed -i "/^    - $1\$/a\\    - $2" "$M/$1.yaml"; }
containers() { ctr -n k8s.io containers ls -q "labels.\"io.kubernetes.container.name\"==$1"; }
bounce() { for id in $(containers "$1"); do ctr -n k8s.io tasks kill -s KILL "$id" 2>/dev/null || true; done; }
logged() { grep -rqsE -- "$2" /var/log/pods/*_"$1"-*; }
# kubelet then makes the pods' sandboxes again.
end_sandboxes() {
  local filter="labels.\"io.cri-containerd.kind\"==sandbox,labels.\"io.kubernetes.pod.name\"~=^$1"
  for id in $(ctr -n k8s.io containers ls -q "$filter"); do ctr -n k8s.io tasks kill -s KILL "$id" 2>/dev/null || true; done
}
kubelet_fails() { systemctl show kubelet | grep -q '^NRestarts=[1-9]' && ! ss -ltn | grep -q ':10250 '; }

wait_for() {
  local deadline=$((SECONDS + ${2:-120}))
  until eval "$1" &>/dev/null; do
    ((SECONDS < deadline)) || { echo "still not true: $1" >&2; return 1; }
    sleep 0.5
  done
}

etcdctl() { command etcdctl --cacert $P/etcd/ca.crt --cert $P/etcd/peer.crt --key $P/etcd/peer.key "$@"; }
etcd_size() { etcdctl endpoint status -w fields | awk '/"DBSize"/ { print $3 }'; }
write_megabyte() { head -c 1000000 /dev/zero | tr '\0' x | etcdctl put /junk >/dev/null; }
# Signs a certificate again with its CA, so that it has just run out.
expire() {
  openssl x509 -x509toreq -in "$1.crt" -key "$1.key" -copy_extensions copy |
    openssl x509 -req -CA "$2.crt" -CAkey "$2.key" -copy_extensions copy -days 0 -out "$1.new" && mv "$1.new" "$1.crt"
}

runs() { pgrep -f "^$1 " >/dev/null; }
# Out of the folders in which a repair looks for copies. A file gets its old date back too.
keep() { mkdir -p /var/tmp/kept; cp -p "$@" /var/tmp/kept/; }
leads() { (($(date +%s) - $(date -d "$(kubectl -n kube-system get lease "$1" -o 'jsonpath={.spec.renewTime}')" +%s) < 5)); }
# After an edit of its manifest. The old etcd would sit on the API server's watches for half a minute.
replace_etcd() {
  local old; old=$(pidof etcd); sleep 1; kill -KILL "$old" 2>/dev/null
  wait_for "pidof etcd | grep -vx $old" && api_back && wait_for 'leads kube-scheduler && leads kube-controller-manager'
}
put_back() {
  for file; do
    local kept=/var/tmp/kept/${file##*/}
    if cmp -s "$kept" "$file"; then touch -r "$kept" "$file"; else cp -p "$kept" "$file"; fi
  done
}
# kubelet would pause for minutes before it starts what has ended while the API was down.
api_back() {
  local leaders='runs kube-scheduler && runs kube-controller-manager'
  wait_for 'kubectl get --raw /readyz'
  eval "$leaders" || { rk; wait_for "$leaders"; }
}

# The layout that kubespray 2.28 leaves by default: etcd as a service, and an nginx on each worker for the API servers.
((MINOR >= 31)) || { echo "lab: spray needs Kubernetes 1.31 or later" >&2; exit 2; }
planes=(cp1 cp2 cp3) workers=(w1) endpoint=$NET.11:6443
KUBE=/etc/kubernetes

groups() { group kube_control_plane "${planes[@]}"; group etcd "${planes[@]}"; group kube_node "${workers[@]}"; }

prepare() {
  on "$1" "rm -r /etc/systemd/system/kubelet.service.d && mkdir -p $KUBE/{ssl,manifests} && ln -s $KUBE/ssl $KUBE/pki &&
    ln -s /usr/bin/{kubeadm,kubelet,kubectl} /usr/local/bin/"
  put "$1" /etc/systemd/system/kubelet.service
  put "$1" $KUBE/kubelet.env
  put "$1" $KUBE/kubelet-config.yaml
  on "$1" "sed 1,2d >> $KUBE/kubelet-config.yaml && systemctl daemon-reload" < "$HERE/kubelet.yaml"
  [[ $1 != cp* ]] || return 0
  put "$1" /etc/nginx/nginx.conf
  put "$1" $KUBE/manifests/nginx-proxy.yml
  put "$1" $KUBE/kubeadm-client.conf
  on "$1" 'ctr -n k8s.io images import /opt/nginx.tar >/dev/null'
}

start_etcd() {
  on "$1" 'install /dev/stdin /usr/local/bin/etcd' < "${ETCD:-$LAB/etcd/usr/bin/etcd}"
  [[ $1 == cp1 ]] || on cp1 'tar -C /etc/ssl -c --exclude=ca-key.pem etcd/ssl' | on "$1" 'tar -C /etc/ssl -x'
  put "$1" /etc/etcd.env "MEMBER=etcd${1#cp}" STATE=new
  put "$1" /etc/systemd/system/etcd.service
  logged on "$1" 'useradd -r -s /usr/sbin/nologin etcd && chown -R etcd:root /etc/ssl/etcd && install -d -m 700 /var/lib/etcd &&
    ln -s /usr/bin/etcdctl /usr/local/bin/ && systemctl enable --now etcd'
  # kubespray writes the file again once the members have met.
  put "$1" /etc/etcd.env "MEMBER=etcd${1#cp}" STATE=existing
  on "$1" 'chmod 640 /etc/etcd.env'
}

write_kubeadm_config() {
  put "$1" $KUBE/kubeadm-config.yaml
  components | on "$1" "cat >> $KUBE/kubeadm-config.yaml"
}

# point HOST SERVER KUBECONFIG...
point() { on "$1" "cd $KUBE && sed -i 's|server: .*|server: https://$2:6443|' ${*:3}"; }

# kubeadm runs in two parts, so that the controller manager and the scheduler need no restart to read their new server.
first_plane() {
  local init="${INIT_ENV:-} kubeadm init" config="--config $KUBE/kubeadm-config.yaml"
  logged on cp1 "$init phase certs all $config && $init phase kubeconfig all $config"
  point cp1 127.0.0.1 {controller-manager,scheduler,kubelet}.conf
  logged on cp1 "$init $config --upload-certs --skip-phases=preflight,certs,kubeconfig"
  # Not earlier, because kubeadm copies this server into cluster-info.
  point cp1 127.0.0.1 admin.conf
  kubectl -n kube-system get cm kube-proxy -o yaml | sed 's|server: .*|server: https://127.0.0.1:6443|' | kubectl replace -f - >/dev/null
  logged kubectl -n kube-system delete pod -l k8s-app=kube-proxy --wait=false
}

join_plane() {
  local join="${INIT_ENV:-} kubeadm join" config="--config $KUBE/kubeadm-controlplane.yaml"
  put "$1" $KUBE/kubeadm-controlplane.yaml "KEY=$(certificate_key)"
  logged on "$1" "$join phase control-plane-prepare all $config"
  point "$1" 127.0.0.1 {controller-manager,scheduler}.conf
  logged on "$1" "$join $config --skip-phases=preflight,control-plane-prepare"
  point "$1" 127.0.0.1 {admin,kubelet}.conf
}

join_worker() {
  logged on "$1" "kubeadm join --config $KUBE/kubeadm-client.conf --ignore-preflight-errors=$IGNORED,DirAvailable--etc-kubernetes-manifests"
  point "$1" localhost kubelet.conf
}

join() {
  if [[ $1 == cp* ]]; then join_plane "$1"; else join_worker "$1"; fi
  on "$1" systemctl restart kubelet
  retry 60 on "$1" curl -fsk https://127.0.0.1:6443/readyz
}

create() {
  put cp1 /etc/ssl/etcd/openssl.conf
  logged on cp1 bash -s "${planes[@]}" < "$KIND/etcd-certificates.sh"
  each start_etcd "${planes[@]}"
  each write_kubeadm_config "${planes[@]}"
  first_plane
  # With etcd outside kubeadm's care, control planes can join at the same time.
  each join "${planes[@]:1}" "${workers[@]}"
}

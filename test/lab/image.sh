# The file system that every host starts from. Part of 'lab'.

PACKAGES=systemd,systemd-sysv,dbus,openssh-server,sudo,iproute2,iptables,nftables,conntrack,ethtool,socat,procps,kmod,containerd,runc,containernetworking-plugins,etcd-client,busybox-static,python3,openssl,curl,cron
PACKAGES+=,haproxy,keepalived,nginx,libnginx-mod-stream
IMPORT_IMAGES='ctr -n k8s.io images import'
case $RUNTIME in
  containerd | containerd2) ;;
  docker)
    ((MINOR < 24)) || { echo "lab: kubelet $K8S cannot drive Docker; add K8S=1.22.4" >&2; exit 2; }
    PACKAGES+=,docker.io IMPORT_IMAGES='docker load -i' ;;
  *) echo "lab: RUNTIME is one of: containerd containerd2 docker" >&2; exit 2 ;;
esac

# Renamed when it is complete, so that a build that was broken off starts again.
debian() {
  local dir=$LAB/$1 release=$2; shift 2
  [[ -d $dir ]] && return
  rm -rf --one-file-system "$dir.part"; mmdebstrap --quiet "$@" "$release" "$dir.part"; mv "$dir.part" "$dir"
}

digest() { sha256sum | cut -c -8; }
digest_files() { (cd "$HERE"; find "$@" -type f | LC_ALL=C sort | xargs sha256sum) | digest; }

# The folder is named by what goes into it, so that an image of another recipe is never reused.
image() { echo "$LAB/rootfs-$K8S-$RUNTIME-$(digest_files image.sh images.py overlay $(cd "$HERE"; ls -d "runtimes/$RUNTIME" 2>/dev/null))"; }

# What makes a Debian system in that folder a host of the lab.
furnish() {
  cp -r "$HERE/overlay/." "$1/"
  cp "$LAB/k8s-$K8S"/bin/{kubeadm,kubelet,kubectl} "$1/usr/bin/"
  install -D -m 600 "$LAB/key.pub" "$1/root/.ssh/authorized_keys"
  : > "$1/etc/machine-id"; rm "$1"/etc/ssh/ssh_host_*
  chroot "$1" systemctl -q enable kubelet
  # Only the kinds that use these set them up. nginx lives on in its image alone, as on a kubespray host.
  chroot "$1" systemctl -q disable haproxy keepalived nginx
  python3 "$HERE/images.py" "$1" "$LAB/k8s-$K8S/bin" "$LAB/etcd/usr/bin/etcd" "$K8S"
  rm -r "$1"/{etc/haproxy/haproxy.cfg,etc/nginx,usr/sbin/nginx,lib/systemd/system/nginx.service,etc/init.d/nginx}
  [[ $RUNTIME == containerd ]] || cp -r "$HERE/runtimes/$RUNTIME/." "$1/"
  if [[ $RUNTIME == containerd2 ]]; then
    # forky's systemd no longer boots on cgroup v1, but its containerd runs on bookworm's libc.
    # Its index expires within a week, sooner than a caching mirror may renew it. The signature is still verified.
    debian containerd2 forky --variant=extract --include=containerd --aptopt='Acquire::Check-Valid-Until "false"'
    cp "$LAB"/containerd2/usr/bin/{containerd,containerd-shim-runc-v2,ctr} "$1/usr/bin/"
  fi
}

build() {
  local base; base=base-$(digest <<<"$PACKAGES") ROOTFS=$(image)
  [[ -e $ROOTFS/.built ]] && return
  mkdir -p "$LAB"; rm -rf "$ROOTFS"
  [[ -e $LAB/key ]] || ssh-keygen -q -t ed25519 -N '' -f "$LAB/key"
  [[ -x $LAB/k8s-$K8S/bin/kubeadm ]] || micromamba create -y -q -p "$LAB/k8s-$K8S" -c conda-forge "kubernetes-server=$K8S" "kubernetes-client=$K8S" coredns
  # bookworm's etcd 3.4.23 has no /livez, which current kubeadm probes; trixie's 3.5 runs on bookworm's libc.
  debian etcd trixie --variant=extract --include=etcd-server
  debian "$base" bookworm --variant=apt "--include=$PACKAGES"
  cp -a "$LAB/$base" "$ROOTFS"; furnish "$ROOTFS"
  touch "$ROOTFS/.built"
}

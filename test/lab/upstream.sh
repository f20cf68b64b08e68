# What a project for kubeadm expects of the internet, made from the lab's own binaries, and hosts that have none of it yet.
# Part of 'lab'.

SITES=(download.docker.com pkgs.k8s.io apt.kubernetes.io packages.cloud.google.com dl.k8s.io registry.k8s.io raw.githubusercontent.com lab.local)

# serve VERSION adds that Kubernetes to what is served. Earlier versions stay, as an upgrade needs them.
serve() {
  K8S=${1:-$K8S}
  MINOR=$(cut -d. -f2 <<<"$K8S")
  local www=$RUN/www debs=$RUN/debs/$K8S
  serve_debian
  [[ -e $debs/.served ]] && return
  build; rm -rf "$debs"; mkdir -p "$debs"; pack_kubernetes "$debs"
  publish "pkgs.k8s.io/core:/stable:/v1.$MINOR/deb" . . "$debs"/kube*.deb
  publish apt.kubernetes.io dists/kubernetes-xenial main/binary-amd64 "$debs"/kube*.deb
  publish download.docker.com/linux/debian dists/bookworm stable/binary-amd64 "$debs"/{containerd,docker}*.deb
  ln -sfn bookworm "$www/download.docker.com/linux/debian/dists/*"; offer debian download.docker.com/linux/ubuntu
  lab_gpg --export > "$debs/key.gpg"; offer "$debs/key.gpg" packages.cloud.google.com/apt/doc/apt-key.gpg
  offer "$LAB/signing/key.asc" "pkgs.k8s.io/core:/stable:/v1.$MINOR/deb/Release.key"
  offer "$LAB/signing/key.asc" download.docker.com/linux/debian/gpg
  echo "v$K8S" > "$debs/version"; offer "$debs/version" "dl.k8s.io/release/stable-1.$MINOR.txt"
  offer "$HERE/bare/opt/network/network.yaml" raw.githubusercontent.com/flannel-io/flannel/master/Documentation/kube-flannel.yml
  python3 "$HERE/registry.py" "$ROOTFS/opt/images.tar" "$www/registry.k8s.io"
  offer "$www/registry.k8s.io/v2/pause" lab.local/v2/busybox
  touch "$debs/.served"
}

pack_kubernetes() (
  local units=lib/systemd/system containerd
  containerd=$(dpkg-query --root "$ROOTFS" -W -f '${Version}' containerd)
  cd "$1"
  take kubectl usr/bin usr/bin/kubectl; pack kubectl "$K8S-1.1"
  take kubernetes-cni opt/cni/bin 'usr/lib/cni/*'; pack kubernetes-cni "$K8S-1.1"
  take kubelet usr/bin usr/bin/kubelet; take kubelet $units etc/systemd/system/kubelet.service
  install -D -m 644 /dev/stdin kubelet/etc/default/kubelet <<<KUBELET_EXTRA_ARGS=
  after_install kubelet 'systemctl enable kubelet'
  pack kubelet "$K8S-1.1" 'Depends: kubernetes-cni, iptables, conntrack'
  take kubeadm usr/bin usr/bin/kubeadm; take kubeadm $units/kubelet.service.d 'etc/systemd/system/kubelet.service.d/*'
  after_install kubeadm 'systemctl daemon-reload'; pack kubeadm "$K8S-1.1"
  take containerd.io usr/bin 'usr/bin/containerd*' usr/bin/ctr usr/sbin/runc; take containerd.io $units $units/containerd.service
  install -D -m 644 /dev/stdin containerd.io/etc/containerd/config.toml <<<'version = 2'
  after_install containerd.io 'systemctl enable --now containerd'
  pack containerd.io "${containerd%%~*}-1" "Provides: containerd (= $containerd), runc (= 1.1.5)" 'Conflicts: containerd, runc'
  dpkg-deb -x "$DEBS"/docker.io_*.deb docker-ce; ln -s ../sbin/dockerd docker-ce/usr/bin/
  install -D -m 644 /dev/stdin docker-ce/etc/docker/daemon.json <<<'{ "storage-driver": "vfs" }'
  after_install docker-ce 'groupadd -f --system docker; systemctl enable --now docker'
  pack docker-ce "$(dpkg-deb -f "$DEBS"/docker.io_*.deb Version)" 'Depends: containerd.io, iptables, libdevmapper1.02.1, tini'
)

# take PACKAGE FOLDER GLOB... puts files of the host image into a package's folder.
take() { local glob; for glob in "${@:3}"; do mkdir -p "$1/$2"; cp -p "$ROOTFS"/$glob "$1/$2"; done; }
after_install() { printf '#!/bin/sh\n%s\n' "$2" | install -D /dev/stdin "$1/DEBIAN/postinst"; }
# pack PACKAGE VERSION [FIELD...]
pack() {
  mkdir -p "$1/DEBIAN"
  printf '%s\n' "Package: $1" "Version: $2" 'Architecture: amd64' 'Maintainer: The lab <lab@lab.local>' "Description: $1" "${@:3}" > "$1/DEBIAN/control"
  find "$1" -path "$1/etc/*" -type f -printf '/%P\n' > "$1/DEBIAN/conffiles"
  dpkg-deb -Znone --build "$1" . >/dev/null; rm -r "$1"
}

# publish URL RELEASE_FOLDER INDEX_FOLDER DEB... adds packages to a repository.
publish() (
  mkdir -p "$RUN/www/$1"/{pool,"$2/$3"}; cd "$RUN/www/$1"
  ln -f "${@:4}" pool; dpkg-scanpackages --multiversion pool > "$2/$3/Packages" 2>/dev/null
  sign_release "$2"
)

# connect HOST leads a host to SITES.
connect() {
  install_packages "$1" ca-certificates
  on "$1" 'cat > /usr/local/share/ca-certificates/lab.crt' < "$RUN/ca.crt"
  on "$1" "update-ca-certificates; echo '$NET.1 ${SITES[*]}' >> /etc/hosts" </dev/null >> "$RUN/hosts/$1/apt.log" 2>&1
}

# Gives the cluster's hosts their Kubernetes from held packages, as the guide to kubeadm has it.
packaged() { serve "$(<"$RUN/version")"; each install_kubernetes $(names); }
install_kubernetes() {
  local key=/etc/apt/keyrings/kubernetes-apt-keyring.gpg
  connect "$1"; on "$1" "cat > $key" < "$RUN/debs/$K8S/key.gpg"
  on "$1" bash -e >> "$RUN/hosts/$1/apt.log" 2>&1 <<END
echo 'deb [signed-by=$key] https://pkgs.k8s.io/core:/stable:/v1.$MINOR/deb/ /' > /etc/apt/sources.list.d/kubernetes.list
systemctl restart containerd
apt-get update --error-on=any; apt-get install -y {kubeadm,kubelet,kubectl}=$K8S-1.1 </dev/null; apt-mark hold kubeadm kubelet kubectl
END
}

# bare HOST [PACKAGE...] renews a host, and takes containerd and Kubernetes off it.
bare() {
  renew "$1" "${@:2}"; connect "$1"
  tar -C "$HERE/bare" --owner=0 --group=0 --mode=u=rwX,go=rX -c opt usr | on "$1" tar -C / -x
  on "$1" bash -e >> "$RUN/hosts/$1/apt.log" 2>&1 <<END
systemctl -q enable --now lab-swap
echo '$(address "$1") $1' >> /etc/hosts
rm -r /etc/systemd/system/{containerd.service,kubelet.service*,*.wants/kubelet.service} /etc/containerd /usr/bin/kube* /opt/*.tar
dpkg --purge containerd runc containernetworking-plugins
systemctl daemon-reload
END
}

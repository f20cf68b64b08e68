about: A power cut has damaged containerd's database.
source: https://github.com/containerd/containerd/issues/7247
plant:
  - w2: systemctl stop containerd; cd /var/lib/containerd/io.containerd.metadata.v1.bolt; cp meta.db /root/meta.db; dd if=/dev/urandom of=meta.db bs=4k count=4 conv=notrunc status=none; rc
shows:
  w2: '! timeout 3 ctr -n k8s.io containers ls'
cause: { check: runtime-crash, host: w2, says: damaged database }
undo:
  - w2: systemctl stop containerd; mv /root/meta.db /var/lib/containerd/io.containerd.metadata.v1.bolt/meta.db; rc; rk

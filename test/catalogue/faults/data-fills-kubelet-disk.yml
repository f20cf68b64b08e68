about: Data that is no log has taken the disk of kubelet below its threshold, which is set higher than the default.
source: https://github.com/kubernetes/kubernetes/issues/91600
plant:
  # The disk is apart from that of the images, so kubelet deletes none of those.
  - w1: >-
      set -e; systemctl stop kubelet; mkdir /root/kubelet; tar -C /var/lib/kubelet --one-file-system -c . | tar -C /root/kubelet -x;
      mount -t tmpfs -o size=100m small /var/lib/kubelet; cp -a /root/kubelet/. /var/lib/kubelet;
      sed -i 's/nodefs.available: 0%/nodefs.available: 30Mi/' $KC; head -c 80M /dev/zero >/var/lib/kubelet/dump.bin; rk
shows:
  cp1: kubectl get node w1 -o jsonpath='{.status.conditions[?(@.type=="DiskPressure")].status}' | grep -q True
cause: { check: disk-space, host: w1, says: 'nodefs.available<30Mi[^]*dump.bin' }
undo:
  - w1: systemctl stop kubelet; umount -l /var/lib/kubelet; rm -r /root/kubelet; rk
  - w1: wait_for 'true </dev/tcp/127.0.0.1/10248'

about: The file system of containerd's folder is read-only, so containerd does not start.
plant:
  - w2: systemctl stop containerd; mount --bind -o ro /var/lib/containerd /var/lib/containerd; systemctl start containerd || true
shows:
  w2: '! systemctl is-active -q containerd'
cause: { check: read-only-disk, host: w2, says: /var/lib/containerd is read-only }
undo:
  - w2: systemctl stop containerd; umount /var/lib/containerd; systemctl start containerd

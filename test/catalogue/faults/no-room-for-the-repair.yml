about: A log has filled a disk to its last byte, and nodemend's own folder is on that disk too.
plant:
  - w2: >-
      set -e; mkdir -p /mnt/disk; mount -t tmpfs -o size=500m small /mnt/disk; mount --make-private /mnt/disk;
      cp -a /var/log/pods /var/lib/nodemend /mnt/disk;
      mount --bind /mnt/disk/pods /var/log/pods; mount --bind /mnt/disk/nodemend /var/lib/nodemend;
      cd $(ls -dt /var/log/pods/*_kube-proxy-* | head -1); mkdir web; yes 'GET /healthz 200' | head -c 500M >web/0.log || true
shows:
  w2: '[ $(df --output=pcent /var/log/pods | tr -dc 0-9) -ge 99 ]'
cause: { check: disk-space, host: w2, says: /web/0.log }
repair: free-disk
undo:
  - w2: umount -l /var/log/pods /var/lib/nodemend /mnt/disk; rm -rf /mnt/disk /run/nodemend

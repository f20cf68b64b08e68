about: A log that nothing rotates has filled the disk of /var/log.
source: https://github.com/kubernetes/kubernetes/issues/71869
plant:
  - w1: >-
      set -e; mkdir -p /mnt/log; mount -t tmpfs -o size=200m small /mnt/log; cp -a /var/log/{pods,containers} /mnt/log;
      mkdir /mnt/log/journal; mount --bind /var/log/journal /mnt/log/journal; mount --rbind /mnt/log /var/log;
      head -c 2M /dev/zero >/var/log/syslog.2.gz; head -c 5M /dev/zero >/var/log/report.db;
      yes 'GET /healthz 200' | head -c 200M >/var/log/app.log || true
shows:
  w1: '[ $(df --output=pcent /var/log | tr -dc 0-9) -ge 99 ]'
cause: { check: disk-space, host: w1, says: /var/log/app.log }
repair: free-disk
undo:
  - w1: mount --make-rprivate /mnt/log; mount --make-rprivate /var/log; umount -l /var/log /mnt/log; rmdir /mnt/log

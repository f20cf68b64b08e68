about: Rotated logs that nothing deletes have used up the inodes of the disk with the pods' logs.
plant:
  # kubelet deletes a folder there that is no pod's.
  - w2: >-
      set -e; cp -a /var/log/pods /root/pods; mount -t tmpfs -o size=50m,nr_inodes=300 small /var/log/pods; cp -a /root/pods/. /var/log/pods;
      cd $(ls -dt /var/log/pods/*_kube-proxy-* | head -1); mkdir old; for n in $(seq 300); do echo old >old/app.log.$n || break; done
shows:
  w2: '[ $(stat -fc %d /var/log/pods) -lt 3 ]'
cause: { check: disk-inodes, host: w2, says: 'kube-proxy\S+/old' }
repair: free-disk
undo:
  - w2: umount -l /var/log/pods; rm -r /root/pods

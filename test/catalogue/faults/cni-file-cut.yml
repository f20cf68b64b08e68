about: A full disk has cut the CNI's configuration short.
plant:
  # The lab would write the file itself again.
  - w2: head -c 90 /etc/cni/net.d/10-lab.conflist >/root/cut; mount --bind /root/cut /etc/cni/net.d/10-lab.conflist
shows:
  w2: '! grep -q routes /etc/cni/net.d/10-lab.conflist'
cause: { check: cni-config, host: w2, says: 10-lab.conflist is cut short }
undo:
  - w2: umount /etc/cni/net.d/10-lab.conflist; rm /root/cut; rc

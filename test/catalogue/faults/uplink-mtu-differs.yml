about: One worker has a smaller MTU than the other hosts.
source: https://github.com/flannel-io/flannel/issues/1999
plant:
  - w2: ip link set eth0 mtu 1400
shows:
  w2: grep -qx 1400 /sys/class/net/eth0/mtu
cause: { check: uplink-mtu, host: w2, says: eth0 has MTU 1400 }
undo:
  - w2: ip link set eth0 mtu 1500

about: Calico's VXLAN device has the MTU of the uplink, which leaves no room for its headers.
plant:
  - w1: ip link add vxlan.calico up mtu 1500 type vxlan id 4096 dstport 4789; ip route add 10.99.0.0/26 dev vxlan.calico
shows:
  w1: grep -qx 1500 /sys/class/net/vxlan.calico/mtu
cause: { check: pod-mtu, host: w1, says: leaves 1450 }
undo:
  - w1: ip link del vxlan.calico

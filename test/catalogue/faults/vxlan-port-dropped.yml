about: A worker drops the UDP port of flannel's VXLAN.
source: https://github.com/kubernetes/website/pull/13789
plant:
  - w1: &tunnel ip link add flannel.1 up type vxlan id 1 dev eth0 dstport 8472 nolearning
    w2: *tunnel
  - w1: iptables -A INPUT -p udp --dport 8472 -j DROP
shows:
  w1: iptables -C INPUT -p udp --dport 8472 -j DROP
cause: { check: blocked-overlay, host: w1, says: 'VXLAN \(UDP port 8472\)' }
undo:
  - w1: iptables -D INPUT -p udp --dport 8472 -j DROP; ip link del flannel.1
    w2: ip link del flannel.1

about: A backup drops VRRP, so it takes the VIP beside its holder.
source: https://github.com/kubernetes/kubeadm/issues/956
lab: vip
plant:
  - cp2: iptables -I INPUT -p 112 -j DROP
shows:
  cp2: ip -o address | grep -qF 10.213.0.100/
cause: { check: blocked-vrrp, host: cp2, says: 'is on cp1, cp2' }
undo:
  - cp2: iptables -D INPUT -p 112 -j DROP

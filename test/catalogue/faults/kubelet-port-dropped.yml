about: A rule on a worker drops what comes to kubelet's port.
source: https://github.com/kubernetes/kubeadm/issues/1520
plant:
  - w1: iptables -I INPUT -p tcp --dport 10250 -j DROP
shows:
  cp1: '! timeout 1 bash -c "</dev/tcp/w1/10250"'
cause: { check: blocked-port, host: w1, says: '-A INPUT -p tcp -m tcp --dport 10250 -j DROP' }
undo:
  - w1: iptables -D INPUT -p tcp --dport 10250 -j DROP

about: Docker has set the policy of FORWARD to DROP on the node that runs CoreDNS.
source: https://github.com/kubernetes/kubernetes/issues/45022
plant:
  - cp1: iptables -P FORWARD DROP
shows:
  w1: '! timeout 1 bash -c "</dev/tcp/10.96.0.10/53"'
cause: { check: blocked-forwarding, host: cp1, says: the policy of FORWARD is DROP }
undo:
  - cp1: iptables -P FORWARD ACCEPT

about: The third control plane was never added to one haproxy.
lab: vip
plant:
  - cp2: sed -i 's/^    server cp3/#&/' /etc/haproxy/haproxy.cfg; systemctl reload haproxy
shows:
  cp2: grep -q '^#    server cp3' /etc/haproxy/haproxy.cfg
cause: { check: balancer-config, host: cp2, says: lacks the control plane cp3 }
undo:
  - cp2: sed -i 's/^#    server cp3/    server cp3/' /etc/haproxy/haproxy.cfg; systemctl reload haproxy

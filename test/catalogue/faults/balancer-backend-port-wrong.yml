about: A backend of one haproxy has a typing error in its port.
lab: vip
plant:
  - cp2: sed -i 's/13:6443/13:6433/' /etc/haproxy/haproxy.cfg; systemctl reload haproxy
shows:
  cp2: grep -q 13:6433 /etc/haproxy/haproxy.cfg
cause: { check: balancer-config, host: cp2, says: wrong port for cp3 }
undo:
  - cp2: sed -i 's/13:6433/13:6443/' /etc/haproxy/haproxy.cfg; systemctl reload haproxy

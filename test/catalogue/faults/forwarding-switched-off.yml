about: A script has switched forwarding off in the running kernel, and no file says so.
source: https://github.com/kubernetes/kubernetes/issues/45022
plant:
  - w2: sysctl -qw net.ipv4.ip_forward=0
shows:
  w2: grep -qx 0 /proc/sys/net/ipv4/ip_forward
cause: { check: node-prereqs, host: w2, says: forwarding is off }
repair: prepare-node
undo:
  - w2: sysctl -qw net.ipv4.ip_forward=1

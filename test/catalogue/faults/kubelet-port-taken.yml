about: Another program has taken kubelet's port.
plant:
  - w1: systemctl stop kubelet; systemd-run -q --unit=squatter systemd-socket-activate -l 10250 --accept true; wait_for 'ss -ltn | grep -q :10250'; rk
shows:
  w1: systemctl show kubelet | grep -q '^NRestarts=[1-9]' && systemctl is-active -q squatter
cause: { check: kubelet-crash, host: w1, says: another process has its port }
undo:
  - w1: systemctl stop squatter; rk

about: containerd has as many files open as its limit allows.
plant:
  - w2: pid=$(systemctl show -P MainPID containerd); prlimit --pid $pid --nofile=$(ls /proc/$pid/fd | wc -l):20000
shows:
  w2: '[ $(prlimit --pid $(systemctl show -P MainPID containerd) --nofile -o SOFT --noheadings) -lt 1000 ]'
cause: { check: file-limit, host: w2, says: LimitNOFILE }
undo:
  - w2: rc

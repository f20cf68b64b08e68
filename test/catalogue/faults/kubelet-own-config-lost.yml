about: A node with a limit of its own has lost kubelet's config.yaml, and kubelet still runs on it.
plant:
  - w2: "keep $KC; echo 'maxPods: 77' >>$KC; rk; wait_for 'curl -sf localhost:10248/healthz'; sleep 3; mv $KC /root/lost"
shows:
  w2: "! grep -qs 'maxPods: 77' $KC && [ -e /root/lost ]"
cause: { check: kubelet-config, host: w2, says: 'is missing[^]*still runs' }
repair: fix-kubelet
undo:
  - w2: rm -f /root/lost; put_back $KC; rk

about: A node with a limit of its own has lost kubelet's config.yaml, and kubelet still runs on it.
plant:
  - w2: "keep $KC; echo 'maxPods: 77' >>$KC; rk; wait_for 'curl -sf localhost:10248/healthz'; sleep 3; rm $KC"
shows:
  w2: "! grep -qs 'maxPods: 77' $KC && [ -e /root/kept-config.yaml ]"
cause: { check: kubelet-config, host: w2, says: 'is missing[^]*still runs' }
repair: fix-kubelet
undo:
  - w2: put_back $KC; rk

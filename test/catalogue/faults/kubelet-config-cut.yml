about: A full disk has cut kubelet's config.yaml short, and kubelet has not been restarted yet.
plant:
  - w2: 'keep $KC; truncate -s 400 $KC'
shows:
  w2: '! grep -q ^kind: $KC'
cause: { check: kubelet-config, host: w2, says: 'is cut short' }
repair: fix-kubelet
undo:
  - w2: 'put_back $KC; rk'

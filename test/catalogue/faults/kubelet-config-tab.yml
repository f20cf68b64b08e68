about: An edit of kubelet's config.yaml has left a tab in it.
plant:
  - w1: 'keep $KC; printf ''maxPods: 99\n\tx: [\n'' >>$KC; rk'
shows:
  w1: kubelet_fails
cause: { check: kubelet-config, host: w1, says: 'line 57, column \d' }
repair: fix-kubelet
undo:
  - w1: 'put_back $KC; rk'

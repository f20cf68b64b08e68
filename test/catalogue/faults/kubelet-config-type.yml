about: A reservation in kubelet's config.yaml is a number where it must be text.
plant:
  - w2: 'keep $KC; printf ''systemReserved:\n  cpu: 0.1\n'' >>$KC; rk'
shows:
  w2: kubelet_fails
cause: { check: kubelet-config, host: w2, says: 'systemReserved' }
repair: fix-kubelet
undo:
  - w2: 'put_back $KC; rk'

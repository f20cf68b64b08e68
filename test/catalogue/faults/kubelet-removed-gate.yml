about: kubelet's config.yaml names a feature gate that its version no longer has.
plant:
  - w1: 'keep $KC; sed -i ''/^featureGates:/a\  CSIMigration: true'' $KC; rk'
shows:
  w1: kubelet_fails
cause: { check: kubelet-feature-gate, host: w1, says: 'no feature gate CSIMigration' }
repair: fix-kubelet
undo:
  - w1: 'put_back $KC; rk'

about: An update of the system has lost kubelet's config.yaml.
source: https://github.com/kubernetes/kubernetes/issues/73779
plant:
  - w1: 'keep $KC; rm $KC; rk'
shows:
  w1: kubelet_fails
cause: { check: kubelet-config, host: w1, says: 'config.yaml is missing' }
repair: fix-kubelet
undo:
  - w1: 'put_back $KC; rk'

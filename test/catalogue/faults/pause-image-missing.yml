about: containerd wants a pause image that the host lacks, and no registry is in reach.
plant:
  - w2: "keep $CT; sed -i 's#busybox:1#pause:0.0#' $CT; rc; end_sandboxes kube-proxy"
  - w2: 'wait_for ''journalctl --since=-1min | grep -q "failed to get sandbox image"'''
shows:
  w2: 'grep -q pause:0.0 $CT'
cause: { check: pause-image, host: w2, says: 'pause:0.0' }
repair: fix-runtime
undo:
  - w2: 'put_back $CT; rc; rk'

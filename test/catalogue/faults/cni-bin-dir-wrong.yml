about: containerd looks for the CNI's plugins where the distribution does not put them.
plant:
  - w1: "keep $CT; sed -i 's#/usr/lib/cni#/opt/cni/bin#' $CT; rc"
shows:
  w1: 'grep -q /opt/cni/bin $CT'
cause: { check: cni-folders, host: w1, says: 'they are in /usr/lib/cni' }
repair: fix-runtime
undo:
  - w1: 'put_back $CT; rc'

about: containerd looks for the CNI's configuration in another folder.
plant:
  - w2: "keep $CT; sed -i 's#/etc/cni/net.d#/etc/cni/conf.d#' $CT; rc"
shows:
  w2: 'grep -q cni/conf.d $CT'
cause: { check: cni-folders, host: w2, says: '/etc/cni/conf.d' }
repair: fix-runtime
undo:
  - w2: 'put_back $CT; rc'

about: The plugin that gives pods their addresses has been deleted.
plant:
  - w1: 'mv /usr/lib/cni/host-local /root/'
shows:
  w1: '[ ! -e /usr/lib/cni/host-local ]'
cause: { check: cni-plugin, host: w1, says: 'needs host-local' }
undo:
  - w1: 'mv /root/host-local /usr/lib/cni/'

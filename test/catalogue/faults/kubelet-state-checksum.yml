about: The memory manager's state file no longer fits its checksum.
plant:
  - w2: 'sed -i ''s/"checksum":[0-9]*/"checksum":1/'' /var/lib/kubelet/memory_manager_state; rk'
  - w2: 'wait_for ''journalctl -u kubelet --since=-20s | grep -q "Failed with result"'''
shows:
  w2: 'grep -qs ''"checksum":1}'' /var/lib/kubelet/memory_manager_state'
cause: { check: kubelet-state, host: w2, says: 'memory_manager_state' }
repair: fix-kubelet
undo:
  - w2: 'rm -f /var/lib/kubelet/memory_manager_state*; rk'

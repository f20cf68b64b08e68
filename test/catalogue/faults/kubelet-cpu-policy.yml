about: The CPU manager's state file was written for another policy.
source: https://github.com/scylladb/scylla-operator/issues/1265
plant:
  - w1: 'sed -i s/none/static/ /var/lib/kubelet/cpu_manager_state; rk'
shows:
  w1: 'grep -qs static /var/lib/kubelet/cpu_manager_state'
cause: { check: kubelet-state, host: w1, says: 'cpu_manager_state' }
repair: fix-kubelet
undo:
  - w1: 'rm -f /var/lib/kubelet/cpu_manager_state*; rk'

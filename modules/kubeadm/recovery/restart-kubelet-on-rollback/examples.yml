- name: Have a rollback restart kubelet
  restart_kubelet_on_rollback:

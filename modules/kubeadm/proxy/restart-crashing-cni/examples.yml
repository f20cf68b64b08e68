- name: Restart the CNI pods that crashed while kube-proxy was broken
  restart_crashing_cni:
  run_once: true

- name: Restart kubelet if its CA has been renewed
  restart_stale_kubelet:

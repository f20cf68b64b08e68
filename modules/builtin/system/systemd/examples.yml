- name: Restart kubelet with its new drop-in
  systemd:
    name: kubelet
    state: restarted
    daemon_reload: true

- name: Keep the clock in sync
  service:
    name: chronyd
    state: started
    enabled: true

# They run in this order. Each restart reloads systemd first, in case a unit's files have changed.

- name: reload systemd
  systemd: { daemon_reload: true }
  listen: Reload systemd

- name: restart containerd
  systemd: { name: containerd, state: restarted, daemon_reload: true }
  listen: Restart containerd

- name: restart crio
  systemd: { name: crio, state: restarted, daemon_reload: true }
  listen: Restart crio

- name: restart docker
  systemd: { name: docker, state: restarted, daemon_reload: true }
  listen: Restart docker

- name: restart kubelet
  systemd: { name: kubelet, state: restarted, daemon_reload: true }
  listen: Restart kubelet

- name: Wait until the API server listens
  wait_for:
    port: 6443
    timeout: 120

- name: Wait for containerd's socket
  wait_for:
    path: /run/containerd/containerd.sock

- name: Install the peer's containerd
  install_runtime: { join: '{{ joining }}' }

- name: Fetch the next kubeadm, also in a check
  fetch_release: { version: 1.34.3 }
  check_mode: false

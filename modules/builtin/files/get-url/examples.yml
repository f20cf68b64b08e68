- name: Download kubeadm, and verify its checksum
  get_url:
    url: https://dl.k8s.io/release/v1.31.4/bin/linux/amd64/kubeadm
    checksum: sha256:https://dl.k8s.io/release/v1.31.4/bin/linux/amd64/kubeadm.sha256
    dest: /usr/local/bin/kubeadm
    mode: '0755'

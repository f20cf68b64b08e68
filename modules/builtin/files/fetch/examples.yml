- name: Collect the kubelet configuration of every node
  fetch:
    src: /var/lib/kubelet/config.yaml
    dest: collected

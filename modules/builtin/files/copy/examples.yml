- name: Install the audit policy
  copy:
    src: audit-policy.yaml
    dest: /etc/kubernetes/audit-policy.yaml
    mode: '0600'

- name: Point crictl at containerd
  copy:
    content: |
      runtime-endpoint: unix:///run/containerd/containerd.sock
    dest: /etc/crictl.yaml

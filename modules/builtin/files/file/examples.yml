- name: Make the folder for audit logs
  file:
    path: /var/log/kubernetes
    state: directory
    mode: '0700'

- name: Remove an old drop-in of kubelet
  file:
    path: /etc/systemd/system/kubelet.service.d/20-old-flags.conf
    state: absent

- name: Changes that a rollback repeats, or that leave nothing to undo
  hosts: cp1
  become: true
  gather_facts: false
  tasks:
    - etcd_copy: { name: kept }
    - block:
        - cluster_lock:
        - drain: { node: w1, delete_unmanaged_pods: true }
    - systemd: { name: systemd-journald, state: restarted }
    - static_pods: { components: [kube-scheduler], restart: true }
    - recreate_pods: { node: w1, uids: ['{{ kube_proxy_uid }}'] }

- name: Wait until kubelet stays up, reports Ready and serves a pod's log
  wait_for_node:
    node: '{{ kubeadm_node.name }}'
    logs: true
    timeout: '{{ ready_timeout }}'
  when: kubeadm_node.joined

- name: Wait for the control plane's pods
  static_pods:
    timeout: '{{ ready_timeout }}'
  when: (kubeadm_node.control_plane or 'etcd' in kubeadm_node.roles) and not ansible_check_mode

- name: Wait until every etcd member is healthy
  etcd_quorum:
    timeout: '{{ ready_timeout }}'

- import_tasks: leader.yml

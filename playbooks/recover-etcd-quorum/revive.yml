# One that has founded an empty cluster must not meet the others.
- import_role: { name: recovery, tasks_from: stop-leaving }
  when: inventory_hostname in etcd.rejoin

# kubelet tells its API server of a pod before it starts it, and one without its etcd holds that up for minutes.
- name: Stop the API servers whose member has no quorum
  static_pods: { components: [kube-apiserver], state: stopped }
  when: inventory_hostname in etcd.without_quorum and kubeadm_node.local_etcd

- name: Start the members that are sound
  start_etcd:
  when: inventory_hostname in etcd.sound

- import_tasks: look-again.yml
  vars:
    look_name: Wait for their quorum
    look_after_starting: '{{ etcd.sound }}'
  when: not ansible_check_mode

# Two tasks, so that no API server outlives a member on any host, and a rollback starts the members first.

- name: Stop the API server, the controller manager and the scheduler
  static_pods:
    components: [kube-apiserver, kube-controller-manager, kube-scheduler]
    state: stopped

- name: Stop etcd
  static_pods: { components: [etcd], state: stopped }

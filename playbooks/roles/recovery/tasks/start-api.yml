- name: Start the API server, the controller manager and the scheduler
  static_pods:
    components: [kube-apiserver, kube-controller-manager, kube-scheduler]
    state: started
    healthy: false

- name: Wait until the API serves
  wait_for_etcd: { api: true }

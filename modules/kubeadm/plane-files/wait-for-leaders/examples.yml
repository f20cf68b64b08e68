- name: Wait until the controller-manager and the scheduler are at work
  wait_for_leaders: { components: [kube-controller-manager, kube-scheduler] }

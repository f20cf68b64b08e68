- name: List the pods on this node
  k8s_info:
    kind: Pod
    field_selectors: ['spec.nodeName={{ inventory_hostname }}']
  register: pods

- name: Wait until the pods of CoreDNS are Ready
  k8s_info:
    kind: Pod
    namespace: kube-system
    label_selectors: [k8s-app=kube-dns]
    wait: true
  run_once: true

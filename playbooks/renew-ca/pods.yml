- name: Publish the CA in cluster-info, and wait for kube-root-ca.crt
  cas_in_cluster: { certificates: '{{ signed_cas.certificates }}' }
  run_once: true

- name: Find the pods that started with the old CA
  pods_with_old_ca: { certificates: '{{ signed_cas.certificates }}' }
  register: old_pods
  run_once: true

# These come first, since the others reach the API through them.
- name: Recreate the pods of kube-proxy and the CNI
  recreate_pods:
    node: '{{ kubeadm_node.name }}'
    uids: '{{ old_pods.uids[kubeadm_node.name] }}'
    network: true
  when: kubeadm_node.name in old_pods.uids | default({})
  throttle: 5

- name: Recreate the pods of DNS and the CNI's controllers, one at a time
  recreate_pods:
    node: '{{ kubeadm_node.name }}'
    uids: ['{{ item }}']
    network: false
    delete_emptydir_data: '{{ delete_emptydir_data }}'
  loop: '{{ (old_pods.uids | default({}))[kubeadm_node.name] | default([]) }}'
  throttle: 1

- name: Recreate the other pods that mount a renewed file
  recreate_stale_pods:
  throttle: 1

# etcd has gone back in time, and whatever watches the API may hold objects that no longer exist.

- name: Find out what each host is
  node_info:

- name: Restart kubelet
  systemd: { name: kubelet, state: restarted }

# A preview would see the pods of the present data, or no API at all.
- name: Bring its pods in line with the API
  when: not ansible_check_mode
  block:
    - name: Wait until the node runs no pod that the API does not know
      wait_for_unknown_pods: { node: '{{ kubeadm_node.name }}' }

    - name: Wait until the node is Ready
      wait_for_node: { node: '{{ kubeadm_node.name }}' }

    - name: List the add-ons' pods
      addon_pods: { node: '{{ kubeadm_node.name }}' }
      register: etcd_addons

    - name: Restart kube-proxy and the CNI
      recreate_pods: { node: '{{ kubeadm_node.name }}', uids: '{{ etcd_addons.network | default([]) }}' }
      throttle: 10

    - name: Restart CoreDNS, one pod at a time
      recreate_pods: { node: '{{ kubeadm_node.name }}', uids: ['{{ item }}'] }
      loop: '{{ etcd_addons.dns | default([]) }}'
      throttle: 1

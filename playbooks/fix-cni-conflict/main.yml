# Let the cluster's own CNI configuration win, and bring back the pods that got addresses from another.
#
# For pods on 10.88.x.x, or a cni0 that "already has an IP address different from" the node's range. The runtime takes
# the first file in /etc/cni/net.d, and containerd's default sorts before Flannel's. One node at a time.

- name: Check every host
  hosts: all
  validate_argspec: fix-cni-conflict
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - name: Find out what each host is
      node_info:

    - name: Ask the cluster for its CNI and its pod ranges
      pod_networks:
      register: cni_cluster
      run_once: true

    - name: Check that the intended file is clear
      cni_conflict:
        keep: '{{ cni_keep | default(omit) }}'
        cnis: '{{ cni_cluster.cnis | default(omit) }}'
        pod_ranges: '{{ cni_cluster.ranges[kubeadm_node.name] | default(omit) }}'
        preflight: true

    - name: Show the plan and ask
      confirm:
        prompt: Repair the pod network as shown?

- name: Repair the nodes, one at a time
  hosts: all
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_role: { name: hooks, tasks_from: before_drain }

    - name: Take away the shadowing files, the wrong bridge and its addresses
      cni_conflict:
        keep: '{{ cni_keep | default(omit) }}'
        cnis: '{{ cni_cluster.cnis | default(omit) }}'
        pod_ranges: '{{ cni_cluster.ranges[kubeadm_node.name] | default(omit) }}'
      register: cni_wrong

    - name: Recreate the pods on wrong addresses
      recreate_pods:
        node: '{{ kubeadm_node.name }}'
        uids: '{{ cni_wrong.uids }}'
        delete_emptydir_data: '{{ delete_emptydir_data }}'
      when: cni_wrong.uids | default([]) | length > 0

    - import_role: { name: hooks, tasks_from: after_return }

# A cluster that is being destroyed has no API to count on, and nowhere to move pods to.

# While that alarm stands the API takes no writes, so nobody can hold the lock.
- name: Snapshot etcd and remove the corrupt member, through a peer
  leave_etcd:
  when: reset.corrupt and reset.todo == 'reset' and destroy_cluster is undefined

- name: Take the cluster's lock
  cluster_lock:
  when: destroy_cluster is undefined

- import_role: { name: hooks, tasks_from: before_drain }
  when: reset.todo == 'reset'

- name: Check again, now that nobody else can disrupt the cluster
  import_tasks: reset-preflight.yml

- name: Take the node out of the cluster
  when: reset.todo == 'reset'
  block:
    - name: Save what the node must get back
      save_node:
        offline: '{{ destroy_cluster is defined }}'
        rejoin: '{{ rejoin }}'
        fresh_manifests: '{{ fresh_manifests | default(omit) }}'
        fresh_kubelet_config: '{{ fresh_kubelet_config | default(omit) }}'

    - name: Pull the images that the join needs
      pull_images:
        ignore_preflight_errors: '{{ join_ignore_preflight_errors | default(omit) }}'
      when: reset.control_plane and rejoin | bool

    - import_role: { name: drain }
      vars:
        drain_node_name: '{{ reset.name }}'
      when: destroy_cluster is undefined

    - name: Snapshot etcd and remove the member, through a peer
      leave_etcd:
      when: reset.control_plane and destroy_cluster is undefined

    - name: Keep a last backup of etcd
      etcd_backup:
      when: reset.control_plane and destroy_cluster is defined

    - name: Stop the pods, unmount their volumes and run kubeadm reset
      kubeadm_reset:

    - name: Clean the network's files, links and rules
      clean_network:
        cni_files: '{{ cni_files | default(omit) }}'

    - name: Delete the Node object
      delete_node:
        node: '{{ reset.name }}'
      when: destroy_cluster is undefined

- name: Bring the node back
  when: rejoin | bool and reset.todo != 'nothing'
  block:
    - name: Join with a token that lasts for this block
      kubeadm_join:
        ignore_preflight_errors: '{{ join_ignore_preflight_errors | default(omit) }}'

    - name: Wait for the control plane's pods
      static_pods:
      when: reset.control_plane and not ansible_check_mode

    - name: Wait until every etcd member is healthy
      etcd_quorum:
      when: reset.control_plane

    - name: Wait until the node is Ready and serves a pod's log
      wait_for_node:
        node: '{{ reset.name }}'
        logs: true

- import_role: { name: hooks, tasks_from: after_return }
  when: rejoin | bool and reset.todo != 'nothing'

- name: Record that the node is done
  finish_reset:
    keep_keys: '{{ destroy_cluster is defined }}'

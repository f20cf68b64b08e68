# Reset nodes with kubeadm, clean what that leaves, and join them again as they were.
#
# For a node that is past mending. Name the nodes with --limit; the rest of the inventory is the way to the API.
# One node at a time, workers first. A run that was broken off carries on when it is run again.
#
# Variables, set with -e:
#   rejoin=false                       Remove the nodes for good.
#   host_is_gone=true                  With rejoin=false: the hosts are dead, so remove them through the API alone.
#   gone_node=NAME                     The Node of a dead host, where the host's name and address do not tell.
#   allow_downtime=true                Remove a dead control plane to which alone another host's way to the API leads.
#   again=true                         Reset a healthy node that has been reset before.
#   fresh_manifests=true               Have kubeadm write the control plane's manifests afresh, without the node's edits.
#   fresh_kubelet_config=true          Give kubelet the cluster's config.yaml, without the node's edits.
#   allow_cluster_api=true             Reset a machine of Cluster API, which may delete it meanwhile.
#   drain_timeout=300                  Seconds until a drain gives up.
#   delete_emptydir_data=true          Evict pods with an emptyDir volume, whose data is lost.
#   delete_unmanaged_pods=true         Evict pods that no controller makes again.
#   cni_files=A,B                      The cluster's files in /etc/cni/net.d, besides those of the known CNIs.
#   join_ignore_preflight_errors=A,B   Checks of `kubeadm join` to pass over.
#   destroy_cluster=FINGERPRINT        With rejoin=false: uninstall the whole cluster. The start of its CA's fingerprint.

- name: Check every node
  hosts: all
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Require named targets
      assert:
        that: ansible_limit is defined
        fail_msg: Name the nodes to reset with --limit.
        quiet: true
      run_once: true
      tags: always

    - name: Check the hosts that are gone
      include_tasks: tasks/check-gone-host.yml
      when: host_is_gone | default(false) | bool
      tags: always

    - name: Find out what each host is
      node_info:

    - name: List the nodes that go together
      set_fact:
        reset_targets: "{{ ansible_play_hosts_all | map('extract', hostvars, ['kubeadm_node', 'name']) | list }}"
      run_once: true

    - name: Prove that the node can be spared and can join again
      import_tasks: tasks/check-reset.yml

    - name: Check that the node can be drained
      import_tasks: tasks/check-drain.yml
      vars:
        node_name: '{{ reset.name }}'
      when: reset.todo == 'reset' and destroy_cluster is undefined

    - name: Sort the nodes into control planes and workers
      group_by:
        key: "{{ 'reset_control_planes' if reset.control_plane else 'reset_workers' }}"
      when: reset.todo != 'nothing'
      changed_when: false

    - name: Show the plan and ask
      confirm:
        prompt: Reset these nodes? This cannot be rolled back.

- name: Reset the workers, one at a time
  hosts: reset_workers
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: tasks/reset-node.yml

- name: Reset the control planes, one at a time
  hosts: reset_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: tasks/reset-node.yml

- name: Remove the hosts that are gone, one at a time
  hosts: reset_gone_hosts
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock
      cluster_lock:

    - name: Check again, snapshot etcd, and remove the member and the Node
      remove_gone_host:
        node: '{{ gone_node | default(omit) }}'
        targets: '{{ groups.reset_gone_hosts }}'
        allow_downtime: '{{ allow_downtime | default(omit) }}'
        allow_cluster_api: '{{ allow_cluster_api | default(omit) }}'

    - name: Say what is left to do
      debug:
        msg: Take this host out of the inventory. If it ever comes back, wipe it before its kubelet registers the Node again.
      when: not ansible_check_mode

# Reset nodes with kubeadm, clean what that leaves, and join them again as they were.
#
# For a node that is beyond repair. Name the nodes with --limit; the rest of the inventory is the way to the API.
# One node at a time, workers first. A run that was broken off carries on when it is run again.

- name: Check every node
  hosts: all
  validate_argspec: reset-and-rejoin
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
      include_tasks: check-gone-hosts.yml
      when: host_is_gone | bool
      tags: always

    - name: Find out what each host is
      node_info:

    - name: List the nodes that go together
      set_fact:
        reset_targets: "{{ ansible_play_hosts_all | map('extract', hostvars, ['kubeadm_node', 'name']) | list }}"
      run_once: true

    - import_tasks: reset-preflight.yml

    - import_role: { name: drain, tasks_from: check }
      vars:
        drain_node_name: '{{ reset.name }}'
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
    - import_tasks: reset-one-node.yml

- name: Reset the control planes, one at a time
  hosts: reset_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: reset-one-node.yml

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
        allow_downtime: '{{ allow_downtime }}'
        allow_cluster_api: '{{ allow_cluster_api }}'

    - name: Say what is left to do
      debug:
        msg: Take this host out of the inventory. If it ever comes back, wipe it before its kubelet registers the Node again.
      when: not ansible_check_mode

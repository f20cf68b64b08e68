# Make a bare host a Ready worker or control plane, with the cluster's own versions and a peer's settings.
#
# Name the new hosts with --limit; the rest of the inventory is the cluster. A join that fails is taken back, etcd member
# and all. A run that was broken off carries on when it is run again.

- name: Check every new host
  hosts: all
  validate_argspec: add-node
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Require named targets
      assert:
        that: ansible_limit is defined
        fail_msg: Name the new hosts with --limit.
        quiet: true
      run_once: true
      tags: always

    - name: Check that the host can join, and find a peer
      plan_join:
        role: '{{ role }}'
        name: '{{ node_name | default(omit) }}'
        address: '{{ node_ip | default(omit) }}'
        peer: '{{ peer | default(omit) }}'
        endpoint: '{{ control_plane_endpoint | default(omit) }}'
      register: joining

    - name: Require a name for each
      assert:
        that: ansible_play_hosts | map('extract', hostvars, ['joining', 'name']) | select('eq', joining.name) | list | length == 1
        fail_msg: Another host of this run is named {{ joining.name }} too. Set node_name for each in the inventory.
        quiet: true

    - name: Check that every node reaches the API at the endpoint
      endpoint_in_kubeconfigs: { endpoint: '{{ control_plane_endpoint }}', preflight: true }
      delegate_to: '{{ item }}'
      loop: '{{ joining.nodes }}'
      run_once: true
      when: control_plane_endpoint is defined

    - name: Check that the memory can take what is swapped out
      prepare_swap: { preflight: true }
      when: joining.todo == 'join'

    - name: Sort the hosts
      group_by:
        key: "add_{{ 'nothing' if joining.todo == 'nothing' else 'control_planes' if joining.control_plane else 'workers' }}"
      changed_when: false

    - name: Show the plan and ask
      confirm:
        prompt: Add these nodes?

- name: Prepare the hosts
  hosts: add_control_planes:add_workers
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: prepare-host.yml
      when: joining.todo == 'join'

- name: Give the cluster its endpoint
  hosts: all
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: add-endpoint.yml
      when: control_plane_endpoint is defined and inventory_hostname == ansible_play_hosts[0]

- name: Join the control planes, one at a time
  hosts: add_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock
      cluster_lock:

    - import_tasks: join-host.yml

- name: Join the workers
  hosts: add_workers
  become: true
  gather_facts: false
  tasks:
    - import_tasks: join-host.yml

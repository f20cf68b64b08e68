# Bring a cluster back after the addresses of its nodes have changed, or move its nodes to new ones.
#
# If the hosts hold their new addresses already, put those in the inventory. To have them set, keep the old ones there,
# give each host a node_ip, and add -e set_address=true. A host that cannot be reached anew goes back by itself.
# List the hosts of etcd and of the balancers too. It needs no working API, drains nothing and deletes no workload.

- name: Work out what has moved
  hosts: all
  validate_argspec: change-node-ip
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    # Until a host key is verified, one that known_hosts has under another address is good for reading only.
    nodemend_moved_hosts: true
  tasks:
    - name: Note whether the addresses are to be set
      set_fact: { ip_set_address: '{{ set_address | bool }}', ip_keep_old: true }

    - name: Map old addresses to new ones, and check that every host can take the change
      import_role: { name: addresses, tasks_from: map-addresses }

    - name: Show the plan and ask
      confirm:
        prompt: Change the addresses as shown?

    # A run that breaks off carries on from this mapping, since the old addresses are gone from the files by then.
    - name: Save the mapping on every host
      save_address_mapping: { mapping: '{{ ip_mapping }}' }

- name: Prepare for the new addresses, one host at a time
  hosts: ip_control_planes:ip_workers:&ip_overlapping
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: add-address.yml

- name: Bring back the control planes that lost their address
  hosts: ip_control_planes
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    stranded: '{{ ip_host.node.name in ip_stranded }}'
  tasks:
    - import_tasks: move-stranded.yml

- name: Repair the other control planes, one at a time
  hosts: ip_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Reissue its certificates, edit its files and restart what has changed
      when: ip_host.node.name not in ip_stranded
      block:
        - import_tasks: move-control-plane.yml

- name: Repair the cluster's objects and the workers
  hosts: ip_control_planes:ip_workers
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_moved_hosts: true
  tasks:
    - name: Complete the mapping, and edit the cluster's objects
      import_role: { name: addresses, tasks_from: update-cluster-objects }

    - name: Move the workers
      import_role: { name: addresses, tasks_from: move-workers }

- name: Leave the old addresses, one host at a time
  hosts: ip_workers:ip_control_planes:&ip_overlapping
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: drop-address.yml

- name: Verify the cluster
  hosts: ip_control_planes:ip_workers
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Keep the cluster's lock until the repair is verified
      cluster_lock: { optional: true }
      when: ip_mapping.pairs | length > ip_found.mapping.pairs | length
      run_once: true

    - name: Restart the pod network, verify every node, and list what still names an old address
      import_role: { name: addresses, tasks_from: verify-addresses }

    - name: Close the mapping, and say what is left to do
      import_role: { name: addresses, tasks_from: close-mapping }

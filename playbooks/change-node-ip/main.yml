# Bring a cluster back after the addresses of its nodes have changed.
#
# Put the new addresses in the inventory. The hosts must hold them already: this does not configure the network.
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
    - name: Map old addresses to new ones, and check that every host can take the change
      import_role: { name: addresses, tasks_from: map-addresses }

    - name: Show the plan and ask
      confirm:
        prompt: Change the addresses as shown?

    # A run that breaks off carries on from this mapping, since the old addresses are gone from the files by then.
    - name: Save the mapping on every host
      save_address_mapping: { mapping: '{{ ip_mapping }}' }

- name: Bring back the control planes that lost their address
  hosts: ip_control_planes
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    stranded: '{{ ip_host.node.name in ip_stranded }}'
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }
      # Where etcd needs a bridge, no API server can answer.
      when: ip_stranded | length > 0 and not ip_mapping.bridge
      run_once: true

    - name: Back up etcd
      etcd_backup:
        name: 'before-move-{{ ip_mapping.id }}'
      when: ip_mapping.pairs | selectattr('controlPlane') | list | length > 0

    - import_role: { name: hooks, tasks_from: before_drain }
      when: stranded

    - name: Move them together, and restore etcd's quorum
      import_tasks: restore-etcd-quorum.yml
      when: ip_stranded | length > 0

    - name: Finish each of them
      when: stranded
      block:
        - name: Drop the old address from etcd's peer certificate
          addresses_in_certificates: { mapping: '{{ ip_mapping }}' }

        - name: Wait for the control plane
          static_pods:

    - import_role: { name: hooks, tasks_from: after_return }
      when: stranded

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

    - name: Move the workers, and restart the pod network
      import_role: { name: addresses, tasks_from: move-workers }

    - name: Verify every node, and list what still names an old address
      import_role: { name: addresses, tasks_from: verify-addresses }

    - name: Close the mapping, and say what is left to do
      import_role: { name: addresses, tasks_from: close-mapping }

# Bring a cluster back after the addresses of its nodes have changed.
#
# Put the new addresses in the inventory. The hosts must hold them already: this does not configure the network.
# List the hosts of etcd and of the balancers too. It needs no working API, drains nothing and deletes no workload.
#
# Variables of each host:
#   node_ip      The address that the node is to have, or one of each family. By default `ip`, and else
#                ansible_host if the host holds that.
#   previous_ip  Its old address, in place of the one that is discovered.
#
# Variables, set with -e:
#   control_plane_endpoint=HOST[:PORT]  Move the endpoint there. A name or a VIP otherwise stays as it is.

- name: Work out what has moved
  hosts: all
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    # Until a host key is proved, one that known_hosts has under another address is good for reading only.
    nodemend_moved_hosts: true
  tasks:
    - name: Read each node's addresses
      node_addresses:
        wanted: '{{ node_ip | default([ip | default([]), ip6 | default([])] | flatten) }}'
        reached_at: '{{ ansible_host | default(inventory_hostname) }}'
        previous: '{{ previous_ip | default(omit) }}'
      register: ip_survey

    - name: Gather them
      set_fact:
        ip_nodes: "{{ ansible_play_hosts | map('extract', hostvars, ['ip_survey', 'node']) | list }}"
      run_once: true

    - name: Map old addresses to new ones
      address_mapping:
        nodes: '{{ ip_nodes }}'
        endpoint: '{{ control_plane_endpoint | default(omit) }}'
      register: ip_found
      run_once: true

    - name: Keep the mapping at hand
      set_fact:
        ip_mapping: '{{ ip_found.mapping }}'
        ip_stranded: '{{ ip_found.stranded }}'
      run_once: true

    - name: Ask the cluster too, where the control plane has stayed
      import_tasks: tasks/complete-address-mapping.yml
      when: not ip_stranded

    - name: Prove the host keys
      trust_host_key:
        node: '{{ ip_survey.node }}'
        mapping: '{{ ip_mapping }}'
        patient: '{{ ip_stranded | length > 0 }}'

    - name: Check that every host can take the change
      check_address_change: &mapping
        mapping: '{{ ip_mapping }}'

    - name: Set the control planes and etcd hosts apart
      group_by:
        key: "{{ 'ip_control_planes' if ip_survey.node.control_plane else 'ip_workers' }}"
      changed_when: false

    - name: Show the plan and ask
      confirm:
        prompt: Change the addresses as shown?

    - name: Save the mapping on every host
      save_address_mapping: *mapping

- name: Bring back the control planes that lost their address
  hosts: ip_control_planes
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    stranded: '{{ ip_survey.node.name in ip_stranded }}'
    by_spare_port: "{{ ip_mapping.takeover and ip_mapping.stage == 'begun' }}"
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }
      # Where etcd needs a bridge, no API server can answer.
      when: ip_stranded | length > 0 and not ip_mapping.bridge
      run_once: true

    - name: Copy etcd's data
      etcd_copy:
        name: 'before-move-{{ ip_mapping.id }}'
      when: ip_mapping.pairs | selectattr('controlPlane') | list | length > 0

    # Each bridge is taken down when its block ends.
    - when: ip_stranded | length > 0
      block:
        - name: Bridge a spare port, for members that change places
          etcd_bridge: { <<: *mapping, from: spare-port }

        - block:
            - name: Bridge the old addresses, if etcd has no quorum without them
              etcd_bridge: { <<: *mapping, from: old-address }

            - when: stranded
              block:
                - name: Reissue the certificates
                  addresses_in_certificates: { <<: *mapping, bridging: true }

                - name: Edit the files
                  addresses_in_files: *mapping

                - name: Restart kubelet and the control plane
                  restart_moved_node: *mapping

                - name: Wait for etcd's quorum
                  static_pods: { components: [etcd] }

                - name: Update etcd's member list
                  etcd_peer_url: { spare_port: '{{ by_spare_port }}' }
                  throttle: 1

            - name: Note that no member has its old peer URL
              save_address_mapping: { <<: *mapping, stage: spare-port }

        - name: Move the members from the spare port to their own
          etcd_peer_url:
          when: stranded and by_spare_port
          throttle: 1

        - name: Note that the member list is right
          save_address_mapping: { <<: *mapping, stage: members }

    - when: stranded
      block:
        - name: Drop the old address from etcd's peer certificate
          addresses_in_certificates: *mapping

        - name: Wait for the control plane
          static_pods:

- name: Mend the other control planes, one at a time
  hosts: ip_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - when: ip_survey.node.name not in ip_stranded
      block:
        - name: Take the cluster's lock, if the API answers
          cluster_lock: { optional: true }

        - name: Wait until every etcd member is healthy
          etcd_quorum:

        - name: Reissue the certificates
          addresses_in_certificates: *mapping

        - name: Edit the files
          addresses_in_files: *mapping

        - name: Restart kubelet, and the pods that have changed
          restart_moved_node: *mapping

        - name: Wait for the control plane
          static_pods:

        - name: Update etcd's member list
          etcd_peer_url:

- name: Mend the cluster's objects and the workers
  hosts: ip_control_planes:ip_workers
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_moved_hosts: true
  tasks:
    - name: Ask the cluster for the workers' old addresses
      import_tasks: tasks/complete-address-mapping.yml
      when: ip_stranded | length > 0

    - name: Prove the remaining host keys
      trust_host_key:
        node: '{{ ip_survey.node }}'
        mapping: '{{ ip_mapping }}'

    - name: Save the whole mapping on every host
      save_address_mapping: { <<: *mapping, stage: members }

    - name: Edit kubeadm-config, kube-proxy, cluster-info and the CNI
      addresses_in_cluster: *mapping
      run_once: true

    - name: Note when that was
      save_address_mapping: { <<: *mapping, stage: objects }
      register: ip_saved
      run_once: true

    - name: Keep that at hand
      set_fact:
        ip_mapping: '{{ ip_saved.mapping }}'
      run_once: true

    - name: Edit the workers' files
      addresses_in_files: *mapping
      when: not ip_survey.node.control_plane

    - name: Restart the workers' kubelets
      restart_moved_node: *mapping
      when: not ip_survey.node.control_plane

    - name: Take the cluster's lock, if control planes are to change again
      cluster_lock: { optional: true }
      when: ip_mapping.pairs | length > ip_found.mapping.pairs | length
      run_once: true

    - name: Bring the workers' addresses to the control planes
      include_tasks: tasks/remap-control-plane.yml
      loop: '{{ groups.ip_control_planes | default([]) }}'
      when: inventory_hostname == item and ip_mapping.pairs | length > ip_found.mapping.pairs | length

    - when: ip_survey.node.serving_bootstrap
      block:
        - name: Wait for kubelet to ask for a new serving certificate
          kubelet_serving_request: { node: '{{ ip_survey.node }}' }

        - name: Approve that request
          kubelet_serving_request: { node: '{{ ip_survey.node }}', approve: true }

    - name: Restart kube-proxy and the CNI
      restart_network_pods: { <<: *mapping, nodes: '{{ ip_nodes }}' }
      run_once: true

    - name: Wait for every node at its new address
      verify_addresses: { <<: *mapping, nodes: '{{ ip_nodes }}' }
      run_once: true

    - name: Check that every etcd member is healthy
      etcd_quorum:

    - name: Fetch pod logs through each API server
      verify_logs:

    - name: List the files that still name an old address
      address_leftovers: *mapping

    - name: List the objects that still name an old address
      address_leftovers_in_cluster: *mapping
      run_once: true

    # With --limit it stays open, so that the hosts that were left out get it from a later run.
    - name: Close the mapping
      save_address_mapping: { <<: *mapping, stage: finished }
      when: ansible_limit is undefined

    - name: What to do on your own machine
      own_machine_steps: { <<: *mapping, nodes: '{{ ip_nodes }}' }
      when: not ansible_check_mode
      run_once: true

# The stranded hosts are repaired together, since etcd may have no quorum without them. Until the member list is right,
# bridges carry the traffic for the old peer URLs. Each bridge is taken down when its block ends.

- name: Keep a spare port bridged until the member list is right
  vars:
    by_spare_port: "{{ ip_mapping.takeover and ip_mapping.stage == 'begun' }}"
  block:
    - name: Bridge a spare port, for members that change places
      etcd_bridge: { mapping: '{{ ip_mapping }}', from: spare-port }

    - name: Keep the old addresses bridged until no member has its old peer URL
      block:
        - name: Bridge the old addresses, if etcd has no quorum without them
          etcd_bridge: { mapping: '{{ ip_mapping }}', from: old-address }

        - name: Move each host that has lost its old address
          when: stranded
          block:
            - name: Reissue the certificates
              addresses_in_certificates: { mapping: '{{ ip_mapping }}', bridging: true }

            - name: Edit the files
              addresses_in_files: { mapping: '{{ ip_mapping }}' }

            - name: Restart kubelet and the control plane
              restart_moved_node: { mapping: '{{ ip_mapping }}' }

            - name: Wait for etcd's quorum
              static_pods: { components: [etcd] }

            - name: Update etcd's member list
              etcd_peer_url: { spare_port: '{{ by_spare_port }}' }
              throttle: '{{ 0 if ansible_check_mode else 1 }}'

        - name: Record that no member has its old peer URL
          save_address_mapping: { mapping: '{{ ip_mapping }}', stage: spare-port }

    - name: Move the members from the spare port to their own
      etcd_peer_url:
      when: stranded and by_spare_port
      throttle: '{{ 0 if ansible_check_mode else 1 }}'

    - name: Record that the member list is right
      save_address_mapping: { mapping: '{{ ip_mapping }}', stage: members }

- name: Give the fresh host the files of the lost one
  rebuild_control_plane:
    plan: '{{ etcd }}'
    identity: '{{ backup_identity | default(omit) }}'
  when: inventory_hostname == etcd.rebuild | default('')

- name: Move them to its address, as change-node-ip does
  when: etcd.moved
  block:
    - import_role: { name: addresses, tasks_from: map-addresses }

    - name: Save the mapping on every host
      save_address_mapping: { mapping: '{{ ip_mapping }}' }

    - name: Reissue the certificates
      addresses_in_certificates: { mapping: '{{ ip_mapping }}' }
      when: ip_host.node.control_plane

    - name: Edit the files
      addresses_in_files: { mapping: '{{ ip_mapping }}' }
      when: ip_host.node.control_plane

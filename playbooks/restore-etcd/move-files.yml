# The first steps of change-node-ip, while the control plane is still held stopped.

- import_role: { name: addresses, tasks_from: map-addresses }

- name: Save the mapping on every host
  save_address_mapping: { mapping: '{{ ip_mapping }}' }

- name: Reissue the certificates
  addresses_in_certificates: { mapping: '{{ ip_mapping }}' }
  when: ip_host.node.control_plane

- name: Edit the files
  addresses_in_files: { mapping: '{{ ip_mapping }}' }
  when: ip_host.node.control_plane

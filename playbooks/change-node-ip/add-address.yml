# Nothing restarts here, and the cluster goes on using the old address. A rollback undoes this last of all.

- name: Take the cluster's lock, if the API answers
  cluster_lock: { optional: true }
  when: not ip_stranded

- name: Add the new address, and log in there
  set_address: { move: '{{ ip_setting.move }}', state: added, confirm_timeout: '{{ confirm_timeout }}' }
  when: ip_setting.move is defined

# Once one member has moved, the others reach it from their new addresses, which their certificates must name.
- name: Name both addresses in the certificates
  addresses_in_certificates: { mapping: '{{ ip_mapping }}', keep_old: true }
  when: ip_host.node.control_plane and ip_host.node.name not in ip_stranded

- name: Wait until every etcd member is healthy
  etcd_quorum:
  when: not ip_stranded

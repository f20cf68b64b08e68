# By now nothing in the cluster names the old address but the certificates.

- name: Take the cluster's lock, if the API answers
  cluster_lock: { optional: true }

- name: Drop the old address, and log in again
  set_address: { move: '{{ ip_setting.move }}', state: moved, confirm_timeout: '{{ confirm_timeout }}' }
  when: ip_setting.move is defined

- name: Finish a control plane
  when: ip_host.node.control_plane
  block:
    - name: Wait until every etcd member is healthy
      etcd_quorum:

    - name: Take the old addresses out of the certificates
      addresses_in_certificates: { mapping: '{{ ip_mapping }}' }

    - name: Wait for the control plane
      static_pods:

# For addresses that only the cluster knew. They may stand in /etc/hosts, no_proxy or a certificate of a control plane.

- name: Reissue the certificates
  addresses_in_certificates:
    mapping: '{{ ip_mapping }}'
    keep_old: '{{ ip_keep_old }}'

- name: Edit the files
  addresses_in_files:
    mapping: '{{ ip_mapping }}'

- name: Wait for the control plane
  static_pods:

- name: Put the new addresses in the manifests, kubeconfigs and /etc/hosts
  addresses_in_files:
    mapping: '{{ move.mapping }}'

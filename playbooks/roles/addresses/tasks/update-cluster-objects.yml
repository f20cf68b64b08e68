- name: Ask the cluster for the workers' old addresses
  import_tasks: ask-cluster-for-addresses.yml
  when: ip_stranded | length > 0

- name: Verify the remaining host keys
  trust_host_key:
    node: '{{ ip_host.node }}'
    mapping: '{{ ip_mapping }}'

- name: Save the whole mapping on every host
  save_address_mapping: { mapping: '{{ ip_mapping }}', stage: members }

- name: Edit kubeadm-config, kube-proxy, cluster-info and the CNI
  addresses_in_cluster: { mapping: '{{ ip_mapping }}' }
  run_once: true

- name: Record when the objects were edited
  save_address_mapping: { mapping: '{{ ip_mapping }}', stage: objects }
  register: ip_saved
  run_once: true

- name: Remember that time
  set_fact:
    ip_mapping: '{{ ip_saved.mapping }}'
  run_once: true

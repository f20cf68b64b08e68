# Changes nothing. It sets `ip_mapping`, the pairs of old and new addresses, and `ip_stranded`, the names of the control
# planes and etcd hosts that no longer hold their old address.

- name: Look for each host at its new address too, should it be gone from the old one
  set_fact:
    nodemend_other_addresses: '{{ [ip_wanted, ansible_host | default(inventory_hostname)] | flatten }}'
  when: ip_set_address

- name: Read each node's addresses
  node_addresses:
    wanted: '{{ ip_wanted }}'
    reached_at: '{{ ansible_host | default(inventory_hostname) }}'
    previous: '{{ previous_ip | default(omit) }}'
    setting: '{{ ip_set_address }}'
  register: ip_host

- name: Find out what each host is, for your hooks
  node_info:
  when: before_drain is defined or after_return is defined

- name: Gather the nodes' addresses
  set_fact:
    ip_nodes: "{{ ansible_play_hosts | map('extract', hostvars, ['ip_host', 'node']) | list }}"
  run_once: true

- name: Map old addresses to new ones
  address_mapping:
    nodes: '{{ ip_nodes }}'
    endpoint: '{{ control_plane_endpoint | default(omit) }}'
  register: ip_found
  run_once: true

- name: Remember the mapping
  set_fact:
    ip_mapping: '{{ ip_found.mapping }}'
    ip_stranded: '{{ ip_found.stranded }}'
  run_once: true

- name: Ask the cluster too, where the control plane has stayed
  import_tasks: ask-cluster-for-addresses.yml
  when: not ip_stranded

- name: Verify the host keys
  trust_host_key:
    node: '{{ ip_host.node }}'
    mapping: '{{ ip_mapping }}'
    patient: '{{ ip_stranded | length > 0 }}'

- name: Check that no node is left with a control plane's old address
  vars:
    ip_left_out: >-
      {{ ip_in_cluster.nodes | default({}) | list | difference(ip_nodes | map(attribute='name'))
         | difference([left_out_nodes | default([])] | flatten | join(',') | split(',') | map('trim')) }}
  assert:
    that: ip_left_out | length == 0
    fail_msg: >-
      A control plane is to give up its address, and these nodes are not in the run: {{ ip_left_out | join(', ') }}.
      Add them to the inventory and to --limit, or name them in left_out_nodes if they do not need that address.
    quiet: true
  when: ip_set_address and ip_mapping.pairs | selectattr('controlPlane') | list | length > 0
  run_once: true

- name: Find what manages the address, and check the new one
  address_move:
    from: "{{ ip_mapping.pairs | selectattr('node', 'eq', ip_host.node.name) | map(attribute='from') | list }}"
    to: '{{ ip_host.node.wanted }}'
    prefix: '{{ node_prefix | default(omit) }}'
    gateway: '{{ node_gateway | default(omit) }}'
  when: ip_set_address
  register: ip_setting

- name: Check that every host can take the change
  check_address_change:
    mapping: '{{ ip_mapping }}'

- name: Set the control planes and etcd hosts apart
  group_by:
    key: "{{ 'ip_control_planes' if ip_host.node.control_plane else 'ip_workers' }}"
  changed_when: false

- name: Set apart the hosts that hold two addresses for a while, or certify them
  group_by:
    key: ip_overlapping
  when: >-
    ip_setting.move is defined or
    (ip_host.node.control_plane and ip_mapping.pairs | selectattr('controlPlane') | rejectattr('lost') | list | length > 0)
  changed_when: false

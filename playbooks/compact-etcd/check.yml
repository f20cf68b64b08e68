- name: List the hosts of etcd's members
  group_by:
    key: nodemend_etcd
  when: "'etcd' in kubeadm_node.roles"
  changed_when: false

- name: List those that get a new quota
  group_by:
    key: nodemend_etcd_quota
  when: "'etcd' in kubeadm_node.roles and quota_bytes is defined"
  changed_when: false

- name: Require a member of etcd
  assert:
    that: "'nodemend_etcd' in groups"
    fail_msg: None of these hosts runs an etcd member. Add the hosts of etcd to the inventory and to --limit.
    quiet: true
  run_once: true

- name: Check that every member answers, and see how full it is
  etcd_space:
  register: etcd_before

- name: Check that the quota can be raised
  etcd_quota:
    bytes: '{{ quota_bytes }}'
    allow_downtime: '{{ allow_downtime }}'
    preflight: true
  when: quota_bytes is defined

- name: Check that each member has room to be defragmented
  plan_etcd_compaction:
    hosts: '{{ groups.nodemend_etcd }}'
    spaces: "{{ groups.nodemend_etcd | map('extract', hostvars, 'etcd_before') | list }}"
    quota: '{{ quota_bytes | default(omit) }}'
    again: '{{ again }}'
    allow_downtime: '{{ allow_downtime }}'
  register: compaction

# A member that is too busy for this still needs the repair.
- name: Count the objects in etcd
  etcd_contents:
  register: etcd_objects
  when: inventory_hostname == groups.nodemend_etcd[0]
  ignore_errors: true

- name: Say what fills etcd
  debug:
    msg: The largest kinds are {{ etcd_objects.summary }}.
  when: etcd_objects.summary is defined

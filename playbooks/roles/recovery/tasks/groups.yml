# Sorts the hosts by `etcd`, the result of check_etcd_restore or assess_etcd. No task here connects to a host, so one
# that is dead fails nothing.

- name: Require every control plane
  assert:
    that: etcd.control_planes | difference(ansible_play_hosts_all) | length == 0
    fail_msg: "This works on all members together, and --limit leaves out {{ etcd.control_planes | difference(ansible_play_hosts_all) | join(', ') }}."
    quiet: true
  run_once: true

- name: List the control planes, and the nodes that answer
  group_by:
    key: etcd_{{ item }}
  loop: [control_planes, nodes]
  when: inventory_hostname in etcd[item]
  changed_when: false

# Nothing here runs on the host itself. It ends the play for the host, since the other tasks would.

- name: Require that the hosts go for good
  assert:
    that: not rejoin | bool
    fail_msg: A host that is gone cannot join again. Add `-e rejoin=false` to host_is_gone.
    quiet: true
  run_once: true

- name: Require a cluster that stays
  assert:
    that: destroy_cluster is undefined
    fail_msg: destroy_cluster resets hosts that answer. Remove those that are gone first, without it.
    quiet: true
  run_once: true

- name: Check that the host is gone, and that the cluster stays available without it
  check_gone_host:
    node: '{{ gone_node | default(omit) }}'
    targets: '{{ ansible_play_hosts_all }}'
    allow_downtime: '{{ allow_downtime }}'
    allow_cluster_api: '{{ allow_cluster_api }}'
  register: gone

- name: List the hosts to remove
  group_by:
    key: reset_gone_hosts
  when: gone.todo == 'remove'
  changed_when: false

- name: Show the plan and ask
  confirm:
    prompt: Remove these hosts from the cluster for good?

- meta: end_host

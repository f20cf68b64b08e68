# For a member that is held stopped and no longer listed. As a learner it cannot cost the quorum.

- name: Set its data aside
  set_etcd_data_aside:

- name: Add it as a learner
  etcd_member:
    name: '{{ etcd.settings[inventory_hostname].name }}'
    peer_urls: '{{ etcd.settings[inventory_hostname].peer_urls }}'
    state: present
  delegate_to: '{{ etcd.freshest }}'
  register: etcd_learner

- name: Start it
  start_etcd:
    initial_cluster: '{{ etcd_learner.initial_cluster }}'

- name: Promote it once it has caught up
  etcd_member:
    peer_urls: '{{ etcd.settings[inventory_hostname].peer_urls }}'
    state: present
    learner: false
    timeout: 600
  delegate_to: '{{ etcd.freshest }}'

- name: Wait until it takes part in the quorum
  wait_for_etcd:

- name: Record its new id
  finish_etcd_recovery: { replaced: true }
  when: not ansible_check_mode

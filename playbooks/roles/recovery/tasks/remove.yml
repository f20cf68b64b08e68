# A leader that is slow to stop is killed before it hands over, and the others then hold an election.
- name: Wait until the members that stay have a leader
  wait_for_etcd:
  when: etcd.rejoin | length > 0
  delegate_to: '{{ etcd.freshest }}'
  run_once: true

- name: Take a snapshot, and remove the members that leave
  etcd_member: { id: '{{ item }}', state: absent }
  loop: '{{ etcd.remove }}'
  delegate_to: '{{ etcd.freshest }}'
  run_once: true

- name: Disarm their alarms
  clear_etcd_alarms: { leaving: '{{ etcd.remove }}' }
  when: etcd.remove | length > 0 or etcd.rejoin | length > 0
  delegate_to: '{{ etcd.freshest }}'
  run_once: true

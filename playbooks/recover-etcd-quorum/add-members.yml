- name: Wait until the sound members run as their files say
  static_pods: { components: [etcd], healthy: false }
  when: inventory_hostname in etcd.sound and not ansible_check_mode

- name: Wait until they take part in the quorum
  wait_for_etcd:
  when: inventory_hostname in etcd.sound

- import_role: { name: recovery, tasks_from: start-api }
  when: inventory_hostname in etcd.sound or inventory_hostname not in etcd.members

- import_role: { name: recovery, tasks_from: stop-leaving }
  when: inventory_hostname in etcd.rejoin

- import_role: { name: recovery, tasks_from: remove }

# The loop takes one host at a time, and unlike `serial` it keeps the lock meanwhile.
- name: Add each member afresh
  include_role: { name: recovery, tasks_from: join }
  loop: '{{ etcd.rejoin }}'
  loop_control: { loop_var: etcd_joining }
  when: inventory_hostname == etcd_joining

- import_role: { name: recovery, tasks_from: start-api }
  when: inventory_hostname in etcd.rejoin

# A task that is skipped would still set what it registers, so the result reaches `etcd` in a step of its own.

- name: '{{ look_name }}'
  assess_etcd:
    lost_members: '{{ lost_members }}'
    hosts: '{{ etcd.control_planes }}'
    started: '{{ look_after_starting | default([]) }}'
    crashing: '{{ etcd.crashing }}'
  register: etcd_now

- name: Remember what was found
  set_fact:
    etcd: "{{ etcd_now | combine({'nodes': etcd.nodes}) }}"

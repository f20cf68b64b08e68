- name: Work out the way to 1.34
  plan_upgrade:
    version: 1.34.3
    hosts: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, 'status'))) }}"
  register: upgrade

- name: Decide what is to be done
  plan_etcd_compaction:
    hosts: '{{ ansible_play_hosts }}'
    spaces: "{{ ansible_play_hosts | map('extract', hostvars, 'space') | list }}"
  register: compaction

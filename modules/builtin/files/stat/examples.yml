- name: Find out whether the host uses cgroup v2
  stat:
    path: /sys/fs/cgroup/cgroup.controllers
    get_checksum: false
  register: cgroup_controllers

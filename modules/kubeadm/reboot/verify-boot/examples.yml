- name: Verify that the host runs the new kernel, with cgroup v2
  verify_boot:
    kernel: '{{ pending.kernel }}'
    require_paths: [/sys/fs/cgroup/cgroup.controllers]
  register: boot

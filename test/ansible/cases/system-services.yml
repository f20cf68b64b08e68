# case: { real_host: true, twins: true }
- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    conf: '{{ sandbox }}/sysctl.conf'
    ttl: net.ipv4.ip_default_ttl
  pre_tasks:
    - name: A unit
      copy:
        dest: /etc/systemd/system/compared.service
        content: "[Service]\nExecStart=/bin/sleep infinity\nExecReload=/bin/true\n[Install]\nWantedBy=multi-user.target\n"
        mode: '0644'
  tasks:
    - { name: Reload, systemd: { daemon_reload: true } }
    - { name: Start and enable, systemd: { name: compared, state: started, enabled: true }, register: unit }
    - { name: Running, systemd_service: { unit: compared.service, state: started, enabled: true }, register: unit }
    - { name: Its status, debug: { msg: '{{ unit.status.ActiveState }} {{ unit.status.UnitFileState }}' } }
    - { name: Restart, service: name=compared state=restarted, register: unit }
    - { name: Reload it, systemd: { name: compared, state: reloaded, daemon_reload: true }, register: unit }
    - { name: Stop and disable, service: { name: compared, state: stopped, enabled: false }, register: unit }
    - { name: Stopped, systemd: { name: compared, state: stopped, enabled: false }, register: unit }
    - { name: Restart starts, systemd: { name: compared, state: restarted }, register: unit }
    - { name: Stop, systemd: { name: compared, state: stopped } }
    - { name: Mask, systemd: { name: compared-other, masked: true }, register: unit }
    - { name: Masked, systemd: { name: compared-other, masked: true }, register: unit }
    - { name: Unmask, systemd: { name: compared-other, masked: false }, register: unit }
    - { name: No such unit, service: { name: compared-none, state: stopped }, register: unit }
    - { name: Static, systemd: { name: systemd-journald, enabled: true }, register: unit }
    - { name: Only the file, sysctl: { name: '{{ ttl }}', value: '65', sysctl_file: '{{ conf }}', reload: false } }
    - { name: Not yet, command: 'sysctl -n {{ ttl }}' }
    - { name: The kernel too, ansible.posix.sysctl: { key: '{{ ttl }}', val: '65', sysctl_file: '{{ conf }}' } }
    - { name: Now, command: 'sysctl -n {{ ttl }}' }
    - { name: Set already, sysctl: { name: '{{ ttl }}', value: '65', sysctl_file: '{{ conf }}', sysctl_set: true } }
    - name: Set back
      sysctl: { name: '{{ ttl }}', value: '64', sysctl_file: '{{ conf }}', sysctl_set: true, reload: false }
    - { name: Unknown, sysctl: { name: net.none, value: 'on', sysctl_file: '{{ conf }}' } }
    - { name: Absent, sysctl: { name: net.none, state: absent, sysctl_file: '{{ conf }}' } }
    - { name: At last, command: 'sysctl -n {{ ttl }}' }
    - { name: A greeting, wait_for: { port: 22, search_regex: OpenSSH } }
    - { name: Another user, command: id -un, become: true, become_user: nobody }
    - { name: Root, shell: echo $HOME, become: true }
  post_tasks:
    - { name: Clean up, shell: rm /etc/systemd/system/compared.service && systemctl daemon-reload }

# case: { packages: [] }
- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    ansible_python_interpreter: /usr/bin/python3
    unit: "[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=default.target\n"
  tasks:
    - copy: { dest: '/etc/systemd/{{ item }}/compared.service', content: '{{ unit }}', mode: '0644' }
      loop: [system, user]
    - { name: Nothing to do, systemd: { daemon_reload: false } }
    - { name: Reload through service, service: { daemon_reload: true } }
    - { name: Only the status, systemd: { name: compared }, register: status }
    - { name: No wait, systemd: { name: compared, state: started, no_block: true }, register: status }
    - {
        name: A link in the way,
        shell: 'cd /etc/systemd && cp user/compared.service /srv/other.service && ln -s /srv/other.service system',
      }
    - { name: Force, systemd: { name: other, masked: true, force: true }, no_log: true }
    - {
        name: For init scripts,
        service: { name: compared, state: restarted, sleep: 1, pattern: x, args: y },
        register: status,
      }
    - { name: Every user, systemd: { name: compared, enabled: true, scope: global }, register: status }
    - { name: Every user again, systemd: { name: compared, enabled: true, scope: global }, register: status }
    - {
        name: Links,
        command: readlink /etc/systemd/user/default.target.wants/compared.service /etc/systemd/system/other.service,
      }
    - { name: No user, systemd: { name: compared, enabled: false, scope: global }, register: status }
    - {
        name: A user's manager,
        shell: 'mkdir -p /run/user/0 && systemd-run -qE XDG_RUNTIME_DIR=/run/user/0 -p Type=notify -p Delegate=yes /lib/systemd/systemd --user',
      }
    - { name: One user, systemd: { name: compared, state: started, enabled: true, scope: user }, register: status }
    - {
        name: One user again,
        systemd: { name: compared, state: started, enabled: true, scope: user },
        register: status,
      }
    - { name: No shell, command: { cmd: echo 1, executable: /bin/false } }
    - { name: Crash, ping: { data: crash }, no_log: true }
    - { name: Drained, wait_for: { port: 23, state: drained } }
    - { name: In use, wait_for: { host: 0.0.0.0, port: 22, state: drained, timeout: 1 } }
    - { name: Only we, wait_for: { host: 0.0.0.0, port: 22, state: drained, exclude_hosts: 10.213.0.1, timeout: 1 } }
    - { name: Other states, wait_for: { host: 0.0.0.0, port: 22, state: drained, active_connection_states: SYN_SENT } }

    - name: Interfaces
      shell: |
        ip link add br-x address 02:00:00:00:00:01 type bridge
        ip address add 172.17.0.1/16 broadcast + dev br-x
        ip address add 172.17.0.2/16 dev br-x
        ip address add 172.18.0.2/24 dev br-x label br-x:1
    - { name: Gather, gather_facts: { parallel: false } }
    - name: Facts
      debug:
        msg:
          - '{{ ansible_br_x.ipv4 }} {{ ansible_br_x.ipv4_secondaries }} {{ ansible_br_x_1.ipv4 }}'
          - '{{ ansible_br_x.type }} {{ ansible_br_x.active }} {{ ansible_br_x.stp }} {{ ansible_br_x.promisc }}'
          - '{{ ansible_interfaces | sort }} {{ ansible_all_ipv4_addresses | reject("eq", ansible_host) | sort }}'
          - '{{ ansible_python.version }} {{ ansible_python_version }} {{ ansible_python.executable }}'
          - '{{ ansible_distribution_file_variety }} {{ ansible_distribution_file_path }}'
          - '{{ ansible_distribution_version.endswith("." ~ ansible_distribution_minor_version) }}'
          - '{{ ansible_virtualization_type }} {{ ansible_virtualization_role }} {{ ansible_is_chroot }}'
          - '{{ ansible_ssh_host_key_ed25519_public_keytype }} {{ ansible_systemd.version }} {{ ansible_lvm }}'
          - '{{ ansible_date_time.tz }} {{ ansible_hostnqn }} {{ ansible_iscsi_iqn }} {{ ansible_loadavg | sort }}'
          - '{{ ansible_facts.gather_subset }} {{ module_setup }}'
    - setup:
        {
          gather_subset: '{{ item }}',
          filter: [kernel, env, os_family, is_chroot, devices, interfaces, user_id, pkg_mgr],
        }
      loop: ['!all,!min,pkg_mgr', '!all,!env,chroot', 'all,!min,!network', '!min,os_family,user_dir,facter', min]
      register: subsets
    - name: Subsets
      debug:
        msg: "{{ subsets.results | map(attribute='ansible_facts') | map('select', 'match', 'ansible') | map('sort') }}"

    - name: Reboot
      reboot: { search_paths: /usr/sbin, boot_time_command: stat -c %w%y /run/systemd/system, reboot_timeout: 60 }
    - { name: The boot emptied /tmp, raw: 'mkdir -p {{ sandbox }}' }

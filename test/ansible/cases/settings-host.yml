# case: { packages: [tzdata, python3-selinux], twins: true }
- hosts: all
  gather_facts: false
  vars:
    small: { path: /mnt/a/b, src: tmpfs, fstype: tmpfs, opts: size=1m, state: mounted }
    bind: { path: /mnt/bound, src: /srv/data, fstype: none, opts: bind, state: mounted }
    brief: { path: /mnt/brief, src: tmpfs, fstype: tmpfs, state: ephemeral }
  tasks:
    # It would tell the kernel of the new zone, and the lab's hosts share one.
    - file: { path: /etc/systemd/system/systemd-timedated.service.d, state: directory, mode: '0755' }
    - copy:
        dest: /etc/systemd/system/systemd-timedated.service.d/no-clock.conf
        content: "[Service]\nCapabilityBoundingSet=\nProtectClock=yes\n"
        mode: '0644'
    - { name: Start the bus, systemd: { name: dbus, state: started, daemon_reload: true }, no_log: true }
    - copy: { dest: /etc/fstab, content: "/swap.img none swap sw 0 0\n", mode: '0644' }
    - file: { path: /srv/data/inner, state: directory, mode: '0755' }
    - { name: Mount, mount: '{{ small }}' }
    - { name: Mount again, mount: '{{ small }}' }
    - {
        name: Other options,
        mount: { path: /mnt/a/b, src: tmpfs, fstype: tmpfs, opts: 'size=2m,noexec', state: mounted },
      }
    - { name: Remount, mount: { path: /mnt/a/b, opts: nosuid, state: remounted } }
    - { name: Bind, mount: '{{ bind }}' }
    - { name: Bind again, mount: '{{ bind }}' }
    - { name: Bind read-only, mount: "{{ bind | combine({'opts': 'bind,ro'}) }}" }
    - { name: Ephemeral, mount: '{{ brief }}' }
    - { name: Ephemeral again, mount: { path: /mnt/brief, src: tmpfs, fstype: tmpfs, opts: size=1m, state: ephemeral } }
    - { name: Another source, mount: "{{ brief | combine({'src': 'other'}) }}", ignore_errors: true }
    - {
        name: Bad option,
        mount: "{{ small | combine({'path': '/mnt/bad/x', 'opts': 'nonsense'}) }}",
        ignore_errors: true,
      }
    - {
        name: Mounts,
        shell: 'findmnt -rno TARGET,VFS-OPTIONS | grep ^/mnt; df /mnt/a/b; ls /mnt /mnt/bound; cat /etc/fstab',
      }
    - { name: Unmount, mount: { path: /mnt/brief, state: unmounted } }
    - { name: Unmount again, mount: { path: /mnt/brief, state: unmounted } }
    - { name: Absent, mount: { path: '{{ item }}', state: absent }, loop: [/mnt/a/b, /mnt/bound, swap, none] }
    - { name: No mounts, shell: 'grep -c " /mnt" /proc/mounts; find /mnt /srv/data | sort; cat /etc/fstab' }

    - lineinfile: { path: /etc/hosts, line: 127.0.1.1 node.example.org node }
      no_log: true
    - { name: Name, hostname: { name: old }, no_log: true }
    - { name: Rename, hostname: { name: node } }
    - { name: Rename again, hostname: { name: node, use: systemd } }
    - { name: Bad name, hostname: { name: '{{ "x" * 65 }}' }, ignore_errors: true, check_mode: false }
    - {
        name: Names,
        shell: 'hostname; stat -c %a /etc/hostname; cat /etc/hostname /etc/machine-info; echo {{ ansible_fqdn }}',
      }

    - { name: Zone, timezone: { name: Asia/Tokyo } }
    - { name: Zone again, timezone: { name: Asia/Tokyo } }
    - { name: No zone, timezone: { name: Mars/Olympus }, ignore_errors: true }
    - { name: Zones, shell: 'readlink /etc/localtime; cat /etc/timezone; date +%Z; timedatectl show -p Timezone' }

    - { name: No SELinux, selinux: { state: disabled }, ignore_errors: true }
    - file: { path: /etc/selinux/targeted/policy, state: directory, mode: '0755' }
    - copy: { dest: /etc/selinux/config, content: "# SELINUX=x\nSELINUX=enforcing\nSELINUXTYPE=targeted", mode: '0644' }
    - { name: Permissive, selinux: { state: permissive, policy: targeted } }
    - { name: Disabled, selinux: { state: disabled } }
    - { name: Disabled again, selinux: { state: disabled } }
    - { name: Configuration, command: cat /etc/selinux/config }

    - { name: Mask, systemd: { name: cron, masked: true, state: stopped, force: true, no_block: false }, no_log: true }
    - { service_facts: {}, no_log: true }
    - name: Services
      debug:
        msg: "{{ ansible_facts.services | dict2items | rejectattr('key', 'search', '^dbus-|named|dated|user.*@[0-9]') | items2dict }}"

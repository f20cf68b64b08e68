# case: { twins: true }
- hosts: all
  gather_facts: false
  vars:
    fstab: '{{ sandbox }}/fstab'
  tasks:
    - copy:
        dest: '{{ fstab }}'
        mode: '0644'
        content: "# ours\nUUID=1  /  ext4  defaults  0  1\n/swap.img\tnone\tswap\tsw\t0\t0\n/dev/b none swap sw 0 0\n/dev/c swap swap defaults 0 0\n\n/dev/d /short xfs defaults\n/dev/e /noted xfs ro 0 0 # why\n/dev/f /last xfs ro 0 0"
    - name: Entries
      mount: "{{ item | combine({'fstab': fstab}) }}"
      loop:
        - { path: /, src: UUID=1, fstype: ext4, passno: 1, state: present }
        - { path: /mnt/a & b, src: //server/my share, fstype: cifs, boot: false, state: present }
        - { path: /short, src: /dev/d, fstype: xfs, state: present }
        - { path: /last, src: /dev/g, fstype: xfs, opts: 'ro,noatime', dump: 1, state: present }
        - { name: none, src: /dev/h, fstype: swap, opts: sw, state: present }
        - { name: none, src: /dev/b, state: absent_from_fstab }
        - { name: swap, fstype: swap, state: absent_from_fstab }
        - { path: /noted, state: absent_from_fstab }
    - name: Not mounted
      mount: { path: '{{ sandbox }}', state: unmounted, fstab: '{{ fstab }}' }
    - { tempfile: { path: '{{ sandbox }}', prefix: a., suffix: .b }, register: file, no_log: true }
    - { tempfile: { state: directory }, register: folder, no_log: true, environment: { TMPDIR: '{{ sandbox }}' } }
    - name: Temporary
      debug:
        msg:
          - "{{ file.mode }} {{ file.state }} {{ file.size }} {{ file.path is match(sandbox ~ '/a[.][a-z0-9_]{8}[.]b$') }}"
          - "{{ folder.mode }} {{ folder.state }} {{ folder.path is match(sandbox ~ '/ansible[.][a-z0-9_]{8}$') }}"
    - { file: { path: '{{ file.path }}', state: absent }, no_log: true }
    - { file: { path: '{{ folder.path }}', state: absent }, no_log: true }

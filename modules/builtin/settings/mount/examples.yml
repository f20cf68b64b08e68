- name: Keep swap off after a reboot
  mount:
    name: '{{ item }}'
    fstype: swap
    state: absent
  loop: [swap, none]

- name: Give etcd a disk of its own
  mount:
    path: /var/lib/etcd
    src: LABEL=etcd
    fstype: xfs
    opts: noatime
    state: mounted

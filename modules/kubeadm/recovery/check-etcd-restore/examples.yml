- name: Verify the newest backup, and count what a restore would lose
  check_etcd_restore:
    backup: last
  register: etcd

- name: Back up etcd before the upgrade
  etcd_backup:
    name: before-1.31
    method: snapshot

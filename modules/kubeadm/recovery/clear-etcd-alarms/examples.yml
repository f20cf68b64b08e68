- name: Disarm CORRUPT, now that the odd member has left
  clear_etcd_alarms:

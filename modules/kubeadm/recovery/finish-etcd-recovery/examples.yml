- name: Record that the recovery is over
  finish_etcd_recovery:

- name: Restart the members that still have the expired CA, one at a time
  restart_cut_off_etcd:
  throttle: 1

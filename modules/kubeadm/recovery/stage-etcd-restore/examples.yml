- name: Restore the snapshot beside the present data
  stage_etcd_restore:
    plan: '{{ etcd }}'

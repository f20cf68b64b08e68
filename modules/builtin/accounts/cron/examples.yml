- name: Remove unused images each night
  cron:
    name: prune images
    minute: '30'
    hour: '3'
    job: crictl rmi --prune

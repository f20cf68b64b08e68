# Save etcd's data and a control plane's files as one archive on this machine.
#
# It changes no host and asks nothing, and it needs neither the API nor a quorum. `nodemend backups` lists the archives,
# `nodemend schedule backup-etcd` makes one every day, and restore-etcd brings one back.

- name: Back up the cluster
  hosts: all
  validate_argspec: backup-etcd
  become: true
  gather_facts: false
  tasks:
    - name: Save a snapshot of the freshest member, with its host's files
      cluster_backup:
        dest: '{{ backup_dir | default(omit) }}'
        keep: '{{ keep }}'
        recipients: '{{ backup_recipient | default(omit) }}'

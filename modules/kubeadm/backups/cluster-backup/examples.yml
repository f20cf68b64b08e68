- name: Back up the cluster before the upgrade
  cluster_backup:
    dest: ~/backups/before-upgrades
    keep: 3

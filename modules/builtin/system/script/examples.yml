- name: Prepare the data disk, once
  script:
    cmd: prepare-disk.sh /dev/sdb
    creates: /mnt/data/.prepared

# Make room in etcd after "mvcc: database space exceeded", and let it take writes again.
#
# It drops the history of the objects, shrinks one member's database at a time, disarms the alarm NOSPACE and names
# what fills etcd. It deletes no object, and needs no API. With -e quota_bytes=4GiB it raises the quota first.

- name: Check every host
  hosts: all
  validate_argspec: compact-etcd
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - import_role: { name: preflight }

    - import_tasks: check.yml

    - name: Show the plan and ask
      confirm:
        prompt: Go ahead?

- name: Keep a copy of the data
  hosts: nodemend_etcd
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    # Named after the revision, so that running it again on the same data does not fill the disk with copies.
    - name: Save a snapshot
      etcd_backup:
        name: before-compaction-{{ etcd_before.cluster }}-r{{ etcd_before.revision }}
        method: snapshot
      when: inventory_hostname == compaction.copy_on

- name: Raise the quota, one member at a time
  hosts: nodemend_etcd_quota
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }

    - import_role: { name: hooks, tasks_from: before_drain }

    - name: Set the quota, and wait until the member is back
      etcd_quota:
        bytes: '{{ quota_bytes }}'
        allow_downtime: '{{ allow_downtime }}'

    - import_role: { name: hooks, tasks_from: after_return }

- name: Make room, and allow writes
  hosts: nodemend_etcd
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: shrink.yml
      when: compaction.due

    - name: Disarm NOSPACE, and prove a write
      etcd_allow_writes:
        quota: '{{ compaction.quota or omit }}'
      register: writable
      run_once: true

    - name: Keep the quota in kubeadm-config
      kubeadm_config_etcd_quota:
        bytes: '{{ quota_bytes }}'
      when: quota_bytes is defined and kubeadm_node.local_etcd
      run_once: true

    - name: Say how full etcd is now
      debug:
        msg: '{{ writable.msg }}'
      when: not ansible_check_mode
      run_once: true

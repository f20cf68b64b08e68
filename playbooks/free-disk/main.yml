# Delete logs and archived journals until a node's disks are above kubelet's thresholds again.
#
# For pods that are evicted for DiskPressure, or "no space left on device". It never touches images, volumes or etcd's
# data, and refuses if logs are not what fills the disk. What it deletes cannot be rolled back.

- name: Check every host
  hosts: all
  validate_argspec: free-disk
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - name: Find out what each host is
      node_info:

    - name: Check that logs are what fills each disk that is short
      free_disk:
        include_audit_logs: '{{ include_audit_logs }}'
        preflight: true

    - name: Show the plan and ask
      confirm:
        prompt: Delete or empty these logs? No rollback brings them back.

- name: Free the disks, one host at a time
  hosts: all
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Delete old logs, and empty large ones
      free_disk:
        include_audit_logs: '{{ include_audit_logs }}'

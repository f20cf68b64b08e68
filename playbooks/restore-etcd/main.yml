# Put the cluster back to a backup of etcd, or rebuild a control plane whose disk is gone.
#
# All that was written after the backup is lost, and the plan counts it. The old data is set aside, and a rollback brings
# it back. If any member still has sound data, try recover-etcd-quorum first. It needs no working API.

- name: Check the backup and every host
  hosts: all
  validate_argspec: restore-etcd
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Verify the backup, and count what will be lost
      check_etcd_restore:
        backup: '{{ backup }}'
        identity: '{{ backup_identity | default(omit) }}'
        backup_dir: '{{ backup_dir | default(omit) }}'
        lost_members: '{{ lost_members }}'
        rebuild_host: '{{ rebuild_host | default(omit) }}'
        allow_unknown_cluster: '{{ allow_unknown_cluster }}'
      register: etcd

    - import_role: { name: etcd, tasks_from: groups }

    - name: Show the plan and ask
      confirm:
        prompt: Restore this backup?

- name: Rebuild the lost control plane
  hosts: etcd_control_planes:etcd_nodes
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: rebuild.yml
      when: etcd.rebuild is defined or etcd.moved

- name: Restore all members together
  hosts: etcd_control_planes
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: restore.yml

- name: Restart the nodes' kubelets and add-ons
  hosts: etcd_control_planes:etcd_nodes
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Bring the new address to the cluster's objects and the workers
      when: etcd.moved
      block:
        - import_role: { name: addresses, tasks_from: update-cluster-objects }
        - import_role: { name: addresses, tasks_from: move-workers }

    - import_role: { name: etcd, tasks_from: restart-nodes }
      when: inventory_hostname in etcd.nodes

    - name: Verify the new address
      when: etcd.moved
      block:
        - import_role: { name: addresses, tasks_from: verify-addresses }
        - import_role: { name: addresses, tasks_from: close-mapping }

    - name: Record that the restore is over
      finish_etcd_recovery:
      when: inventory_hostname in etcd.members

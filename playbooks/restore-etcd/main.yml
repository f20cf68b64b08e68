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

    - import_role: { name: recovery, tasks_from: groups }

    - name: List the hosts that a rebuild concerns
      group_by: { key: etcd_rebuilding }
      when: inventory_hostname == etcd.rebuild | default('') or etcd.moved and inventory_hostname in etcd.nodes
      changed_when: false

    - name: Show the plan and ask
      confirm:
        prompt: Restore this backup?

- name: Rebuild a lost control plane
  hosts: etcd_rebuilding
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: rebuild.yml

- name: Prepare the nodes for a rollback
  hosts: etcd_nodes:!etcd_rebuilding
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Have a rollback restart kubelet, however far this run gets
      restart_kubelet_on_rollback:

- name: Restore all members together
  hosts: etcd_control_planes
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: restore.yml

- name: Bring the workers to a rebuilt control plane's address
  hosts: etcd_rebuilding
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - include_tasks: move-cluster.yml
      when: etcd.moved

- name: Restart the nodes' kubelets and add-ons
  hosts: etcd_nodes
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_role: { name: recovery, tasks_from: restart-nodes }

    - name: Record that the restore is over
      finish_etcd_recovery:
      when: inventory_hostname in etcd.members

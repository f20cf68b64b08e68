# Give admin.conf its rights back, by creating the ClusterRoleBinding kubeadm:cluster-admins again.
#
# For 'User "kubernetes-admin" cannot list resource' on Kubernetes 1.29 and later. It uses super-admin.conf with that
# host's own API server, so it needs no VIP. Do not run it if the binding was deleted to lock out a leaked admin.conf.

- name: Check every host
  hosts: all
  validate_argspec: restore-admin-binding
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - name: Find out what each host is
      node_info:

    - name: Look for super-admin.conf
      stat: { path: /etc/kubernetes/super-admin.conf, get_checksum: false }
      register: super_admin

    - name: Sort the control planes by whether they have it
      group_by:
        key: nodemend_{{ 'super_admins' if super_admin.stat.exists else 'admins' }}
      when: kubeadm_node.control_plane
      changed_when: false

    - name: Require a control plane
      assert:
        that: "'nodemend_super_admins' in groups or 'nodemend_admins' in groups"
        fail_msg: None of these hosts has an API server manifest. Add a control plane to the inventory and to --limit.
        quiet: true
      run_once: true

    - name: Show the plan and ask
      confirm:
        prompt: Give admin.conf full rights again?

- name: Restore the binding
  hosts: all
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Create it, and wait until admin.conf works
      admin_binding:
      when: inventory_hostname == (groups.nodemend_super_admins | default([]) + groups.nodemend_admins | default([])) | first

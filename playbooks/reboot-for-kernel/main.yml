# Reboot the nodes that have a new kernel waiting, drained and without losing quorum.
#
# Only hosts that would boot another kernel than they run, or whose reboot flag is set. Workers go first, then the
# control planes, etcd hosts and balancers one by one. A node that does not come back as it should halts the rollout.

- name: Check every host
  hosts: all
  validate_argspec: reboot-for-kernel
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - name: Find out what each host is
      node_info:

    - name: Compare the running kernel with the one that would boot
      pending_reboot:
        kernel: '{{ kernel | default(omit) }}'
        again: '{{ again }}'
      register: pending

    - name: Leave the hosts alone that need no reboot
      meta: end_host
      when: pending is skipped or not (pending.needed or pending.unverified)

    - name: Say why the host is to be rebooted
      debug:
        msg: '{{ pending.reason }}'

    - name: Check that the host can come back, and that the cluster stays available without it
      when: pending.needed
      block:
        - name: Check the boot entry, modules, swap, sysctls and certificates
          check_boot:
            kernel: '{{ pending.kernel }}'
            skip: '{{ skip_checks | default(omit) }}'

        - import_role: { name: drain, tasks_from: check }
          when: kubeadm_node.joined

        - import_role: { name: availability }

    # A node that an earlier run left unverified must not wait its turn while others go down.
    - name: Sort the hosts
      group_by:
        key: >-
          {{ 'reboot_unverified' if pending.unverified else
             'reboot_control_planes' if kubeadm_node.serves_others else 'reboot_workers' }}
      changed_when: false

    - name: Show the plan and ask
      confirm:
        prompt: Drain and reboot these hosts?

- name: Finish what an earlier run began
  hosts: reboot_unverified
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: reboot-batch.yml

- name: Reboot the workers
  hosts: reboot_workers
  serial: '{{ batch }}'
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: reboot-batch.yml

- name: Reboot the control planes, etcd hosts and balancers, one at a time
  hosts: reboot_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: reboot-batch.yml

# Reboot the nodes that have a new kernel waiting, drained and without losing quorum.
#
# Only hosts that would boot another kernel than they run, or whose reboot flag is set. Workers go first, then the
# control planes, etcd hosts and balancers one by one. A node that does not come back as it should halts the rollout.
#
# Variables, set with -e:
#   batch=1                      Workers at a time: a count, or a percentage such as 25%.
#   allow_downtime=true          Reboot a control plane although the API is down meanwhile.
#   window='sat,sun 2-5 UTC'     Start no node outside these days and hours.
#   kernel=RELEASE               The kernel that is to run, if not the newest installed.
#   require_paths=A,B            Paths that must exist after the reboot, such as /proc/1/ns/cgroup.
#   skip_checks=A,B              Any of boot_entry, modules, swap, sysctls and certificates.
#   drain_timeout=300            Seconds until a drain gives up.
#   delete_emptydir_data=true    Evict pods with an emptyDir volume, whose data is lost.
#   delete_unmanaged_pods=true   Evict pods that no controller makes again.
#   reboot_timeout=600           Seconds to wait for a host to answer again.
#   settle_seconds=0             Seconds to wait after each batch.
#   before_drain=FILE            Tasks to run on each node before its drain.
#   after_return=FILE            Tasks to run on each node once it is back, before its cordon is lifted.
#   again=true                   Try again on a host that came back on the wrong kernel.

- name: Check every host
  hosts: all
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
        again: '{{ again | default(omit) }}'
      register: pending

    - name: Leave the hosts alone that need no reboot
      meta: end_host
      when: pending is skipped or not (pending.needed or pending.unverified)

    - name: Say why the host is to be rebooted
      debug:
        msg: '{{ pending.reason }}'

    - name: Check that the host can come back, and can be spared
      when: pending.needed
      block:
        - name: Check the boot entry, modules, swap, sysctls and certificates
          check_boot:
            kernel: '{{ pending.kernel }}'
            skip: '{{ skip_checks | default(omit) }}'

        - import_tasks: tasks/check-drain.yml
          vars:
            node_name: '{{ kubeadm_node.name }}'
          when: kubeadm_node.joined

        - import_tasks: tasks/spare-control-plane.yml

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
    - import_tasks: tasks/reboot-node.yml

- name: Reboot the workers
  hosts: reboot_workers
  serial: '{{ batch | default(1) }}'
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: tasks/reboot-node.yml

- name: Reboot the control planes, etcd hosts and balancers, one at a time
  hosts: reboot_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: tasks/reboot-node.yml

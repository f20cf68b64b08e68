# Run your own tasks on each node in turn, drained and verified, and halt at the first node that does not work.
#
# Only hosts on which the tasks would change something. Workers go first, then the control planes, etcd hosts and
# balancers one by one. A node that fails is put back as it was. The tasks may notify `restart kubelet`,
# `restart containerd`, `restart crio`, `restart docker` and `reload systemd`.
#
# Variables, set with -e:
#   tasks=FILE                   The list of tasks. Required.
#   batch=1                      Workers at a time: a count, or a percentage such as 25%.
#   allow_downtime=true          Change a control plane although no other could take over.
#   window='sat,sun 2-5 UTC'     Start no node outside these days and hours.
#   ready_timeout=120            Seconds in which a node must work again.
#   drain_timeout=300            Seconds until a drain gives up.
#   delete_emptydir_data=true    Evict pods with an emptyDir volume, whose data is lost.
#   delete_unmanaged_pods=true   Evict pods that no controller makes again.
#   settle_seconds=0             Seconds to wait after each batch.
#   before_drain=FILE            Tasks to run on each node before its drain.
#   after_return=FILE            Tasks to run on each node once it works, before its cordon is lifted. If one fails,
#                                the node is put back.

- name: Check every host
  hosts: all
  become: true
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
    node_name: '{{ kubeadm_node.name }}'
  handlers:
    - import_tasks: tasks/service-handlers.yml
  tasks:
    - name: Require the tasks
      assert:
        that: tasks is defined and tasks is string and tasks is file
        fail_msg: Name a file that holds a list of tasks, with `-e tasks=FILE`.
        quiet: true
      run_once: true

    - name: Find out what each host is
      node_info:

    - name: Find out whether the tasks would change anything
      preview_tasks: '{{ tasks | realpath }}'

    - name: Refuse tasks that would fail
      fail:
        msg: '{{ tasks_preview.error }}'
      when: tasks_preview.error is defined

    # An earlier rollout may have broken off between changing this node and verifying it.
    - name: Check that the nodes which need no change work
      wait_for_node:
        node: '{{ node_name }}'
        timeout: '{{ ready_timeout | default(120) }}'
      when: kubeadm_node.joined and not tasks_preview.would_change

    - name: Leave those hosts alone
      meta: end_host
      when: not tasks_preview.would_change

    - name: Check that the node can be drained
      check_drain:
        node: '{{ node_name }}'
        delete_emptydir_data: '{{ delete_emptydir_data | default(omit) }}'
        delete_unmanaged_pods: '{{ delete_unmanaged_pods | default(omit) }}'
      when: kubeadm_node.joined
      register: drainable

    - import_tasks: tasks/spare-control-plane.yml

    # A node that is out of service already must not wait its turn while others are drained.
    - name: Sort the hosts
      group_by:
        key: >-
          {{ 'roll_out_first' if not drainable.in_service | default(true) else
             'roll_out_control_planes' if kubeadm_node.serves_others else 'roll_out_workers' }}
      changed_when: false

    - name: Show the plan and ask
      confirm:
        prompt: Drain and change these hosts?

- name: Change the nodes that are out of service, one at a time
  hosts: roll_out_first
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  handlers:
    - import_tasks: tasks/service-handlers.yml
  tasks:
    - import_tasks: tasks/roll-out-node.yml

- name: Change the workers
  hosts: roll_out_workers
  serial: '{{ batch | default(1) }}'
  become: true
  gather_facts: false
  any_errors_fatal: true
  handlers:
    - import_tasks: tasks/service-handlers.yml
  tasks:
    - import_tasks: tasks/roll-out-node.yml

- name: Change the control planes, etcd hosts and balancers, one at a time
  hosts: roll_out_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  handlers:
    - import_tasks: tasks/service-handlers.yml
  tasks:
    - import_tasks: tasks/roll-out-node.yml

# Run your own tasks on each node in turn, drained and verified, and halt at the first node that does not work.
#
# Only hosts on which the tasks would change something. Workers go first, then the control planes, etcd hosts and
# balancers one by one. A node that fails is put back as it was. The tasks may notify `restart kubelet`,
# `restart containerd`, `restart crio`, `restart docker` and `reload systemd`.

- name: Check every host
  hosts: all
  validate_argspec: roll-out
  become: true
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  handlers:
    - import_tasks: service-handlers.yml
  tasks:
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
      import_role: { name: verify, tasks_from: ready }
      when: kubeadm_node.joined and not tasks_preview.would_change

    - name: Leave those hosts alone
      meta: end_host
      when: not tasks_preview.would_change

    - import_role: { name: drain, tasks_from: check }
      when: kubeadm_node.joined

    - import_role: { name: availability }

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
    - import_tasks: service-handlers.yml
  tasks:
    - import_tasks: change-batch.yml

- name: Change the workers
  hosts: roll_out_workers
  serial: '{{ batch }}'
  become: true
  gather_facts: false
  any_errors_fatal: true
  handlers:
    - import_tasks: service-handlers.yml
  tasks:
    - import_tasks: change-batch.yml

- name: Change the control planes, etcd hosts and balancers, one at a time
  hosts: roll_out_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  handlers:
    - import_tasks: service-handlers.yml
  tasks:
    - import_tasks: change-batch.yml

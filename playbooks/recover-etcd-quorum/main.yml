# Give etcd its quorum back, from the members that are left.
#
# It first starts the members that are sound, which loses nothing. If those are too few, it copies every member's data,
# forces a new cluster on the freshest, and adds the others to that one by one. It needs no working API.

- name: Find out what is left of etcd
  hosts: all
  validate_argspec: recover-etcd-quorum
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Ask every member, and read the files of those that are down
      assess_etcd: { lost_members: '{{ lost_members }}' }
      register: etcd

    - import_role: { name: recovery, tasks_from: groups }

    - name: Show the plan and ask
      confirm:
        prompt: Recover etcd as shown?

- name: Restore the quorum, and add the other members back
  hosts: etcd_control_planes
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }
      run_once: true

    - name: Find out what each host is
      node_info:

    - name: Note whether this host is disrupted, for your hooks
      set_fact:
        etcd_disrupted: "{{ etcd.state != 'quorum' or inventory_hostname in etcd.rejoin }}"

    - import_role: { name: hooks, tasks_from: before_drain }
      when: etcd_disrupted

    - include_tasks: revive.yml
      when: etcd.state != 'lost'

    - include_tasks: force.yml
      when: etcd.state == 'lost'

    # A preview cannot ask an etcd that has no quorum yet.
    - include_tasks: add-members.yml
      when: etcd.state == 'quorum' or not ansible_check_mode

    - import_role: { name: hooks, tasks_from: after_return }
      when: etcd_disrupted

- name: Restart the nodes' kubelets and add-ons, if a new cluster was forced
  hosts: etcd_control_planes:etcd_nodes
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - include_role: { name: recovery, tasks_from: restart-nodes }
      vars:
        latest: '{{ hostvars[etcd.freshest].etcd }}'
      when: inventory_hostname in etcd.nodes and (latest.forced or latest.state == 'lost')

    - name: Record that the recovery is over
      finish_etcd_recovery:
      when: inventory_hostname in etcd.members

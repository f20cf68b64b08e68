# Restart the control plane's processes for real, one node at a time and without losing quorum.
#
# For a component that still runs with an old certificate, key or kubeconfig. Deleting its mirror pod restarts nothing.
# With one control plane the API pauses for some seconds; running pods are not affected.
#
# Variables, set with -e:
#   components=A,B        Any of etcd, apiserver, controller-manager and scheduler. By default, all.
#   allow_downtime=false  Refuse where etcd has too few members to spare one.

- name: Check every host
  hosts: all
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
    known: [etcd, apiserver, controller-manager, scheduler]
    given: "{{ [components | default(known)] | flatten | join(',') | replace('kube-', '') | regex_findall('[^, ]+') }}"
  tasks:
    - name: Check the variables
      assert:
        that: given | length > 0 and given | difference(known) | length == 0
        fail_msg: "components takes any of {{ known | join(', ') }}."
        quiet: true
      run_once: true

    - name: Put the components in the order in which they depend on each other
      set_fact:
        restart_pods: "{{ known | select('in', given) | map('regex_replace', '^(?!etcd)', 'kube-') | list }}"
      run_once: true

    - name: Find out what each host is
      node_info:

    - name: Refuse a second manifest for the same pod
      check_manifests:

    - name: Sort the hosts into control planes and workers
      group_by:
        key: "{{ 'restart_control_planes' if kubeadm_node.control_plane or 'etcd' in kubeadm_node.roles else 'restart_workers' }}"
      changed_when: false

    - name: Require a control plane
      assert:
        that: groups.restart_control_planes is defined
        fail_msg: None of these hosts has an API server manifest. Add a control plane to the inventory and to --limit.
        quiet: true
      run_once: true

    - &gate
      name: Check that etcd can spare this member
      etcd_quorum:
        without_this_member: true
        allow_downtime: '{{ allow_downtime | default(true) }}'

    - name: Show the plan and ask
      confirm:
        prompt: Restart these?

- name: Restart the control planes, one at a time
  hosts: restart_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }

    - *gate

    - name: Restart each component, and wait until it is healthy
      static_pods:
        components: ['{{ item }}']
        restart: true
      loop: '{{ restart_pods }}'

    - name: Wait for those that lost their lease meanwhile
      static_pods:
        components: [kube-controller-manager, kube-scheduler]

    - name: Wait until every etcd member is healthy
      etcd_quorum:

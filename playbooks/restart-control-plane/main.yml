# Restart the control plane's processes for real, one node at a time and without losing quorum.
#
# For a component that still runs with an old certificate, key or kubeconfig. Deleting its mirror pod restarts nothing.
# With one control plane the API pauses for some seconds; running pods are not affected.

- name: Check every host
  hosts: all
  validate_argspec: restart-control-plane
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
    known: [etcd, apiserver, controller-manager, scheduler]
    given: "{{ [components] | flatten | join(',') | replace('kube-', '') | regex_findall('[^, ]+') }}"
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

    - import_role: { name: preflight }

    - name: Check that etcd keeps its quorum without this member
      etcd_quorum:
        without_this_member: true
        allow_downtime: '{{ allow_downtime }}'

    - name: Show the plan and ask
      confirm:
        prompt: Restart these?

- name: Restart the control planes, one at a time
  hosts: nodemend_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }

    - import_role: { name: hooks, tasks_from: before_drain }

    - name: Check that etcd keeps its quorum without this member
      etcd_quorum:
        without_this_member: true
        allow_downtime: '{{ allow_downtime }}'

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

    - import_role: { name: hooks, tasks_from: after_return }

# Replace a damaged etcd member while the others have a quorum, or remove members that are gone.
#
# Name its host with --limit; the rest of the inventory is the way to the other members. The member gets its data afresh
# from them, and its old data is set aside. The node is neither drained nor reset.

- name: Check every member
  hosts: all
  validate_argspec: replace-etcd-member
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Require a named target
      assert:
        that: ansible_limit is defined or remove_members is truthy
        fail_msg: Name the host of the member to replace with --limit, or the members to remove with remove_members.
        quiet: true
      run_once: true
      tags: always

    - name: Check that the other members keep their quorum
      check_etcd_replacement:
        targets: '{{ ansible_play_hosts_all if ansible_limit is defined else [] }}'
        remove_members: '{{ remove_members }}'
        again: '{{ again }}'
      register: etcd

    - name: Check that they have the same data
      clear_etcd_alarms: { leaving: '{{ etcd.remove }}', preflight: true }
      delegate_to: '{{ etcd.freshest }}'
      run_once: true

    - name: Show the plan and ask
      confirm:
        prompt: Change etcd's members as shown? This cannot be rolled back.

# No task here connects to a host that is not to be replaced, since it may be gone.
- name: Replace the members
  hosts: all
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }
      run_once: true

    - name: Stop each member that is to be replaced
      when: inventory_hostname in etcd.rejoin
      block:
        - name: Find out what each host is
          node_info:

        - import_role: { name: hooks, tasks_from: before_drain }

        - import_role: { name: recovery, tasks_from: stop-leaving }

    - import_role: { name: recovery, tasks_from: remove }

    # The loop takes one host at a time, and unlike `serial` it keeps the lock meanwhile.
    - name: Add each member afresh
      include_role: { name: recovery, tasks_from: join }
      loop: '{{ etcd.rejoin }}'
      loop_control: { loop_var: etcd_joining }
      when: inventory_hostname == etcd_joining

    # Also where a run was broken off after the member was back.
    - import_role: { name: recovery, tasks_from: start-api }
      when: inventory_hostname in etcd.targets

    - import_role: { name: hooks, tasks_from: after_return }
      when: inventory_hostname in etcd.rejoin

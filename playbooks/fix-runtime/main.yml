# Mend containerd's configuration, and restart it.
#
# For a CRI that is switched off, a file that does not parse, another cgroup driver than kubelet's, a pause image that
# the host lacks, and wrong CNI folders. Only pods with the wrong cgroup driver are restarted. One node at a time.

- name: Check every host
  hosts: all
  validate_argspec: fix-runtime
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - name: Find out what each host is
      node_info:

    - name: Show the plan and ask
      confirm:
        prompt: Mend containerd as shown?

- name: Repair the nodes, one at a time
  hosts: all
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }

    - import_role: { name: hooks, tasks_from: before_drain }

    - name: Mend containerd's files, and restart it
      mend_config:
        component: runtime
        copy_from: '{{ copy_from | default(omit) }}'
      register: runtime_mended

    - name: Mend what shows only once its CRI answers
      mend_config: { component: runtime }
      when: runtime_mended is changed and not ansible_check_mode

    - name: Restart the pods that have the other cgroup driver
      restart_sandboxes:
        made_with: cgroup-driver
        allow_downtime: '{{ allow_downtime }}'
      register: runtime_pods

    - name: Verify that a sandbox starts, and the node
      verify_mended_node:
        sandbox: true
        timeout: '{{ ready_timeout }}'
      when: runtime_mended is changed or runtime_pods is changed

    - import_role: { name: hooks, tasks_from: after_return }

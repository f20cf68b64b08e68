# Mend kubelet's flags, configuration and state files, and restart it.
#
# For a kubelet that does not start, or would not: a flag or feature gate that its version lacks, a lost or broken
# config.yaml, a wrong socket or resolv.conf, a renamed host. Running containers are not affected. One node at a time.

- name: Check every host
  hosts: all
  validate_argspec: fix-kubelet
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
        prompt: Mend kubelet as shown?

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

    - name: Mend kubelet's files, and restart it
      mend_config:
        component: kubelet
        copy_from: '{{ copy_from | default(omit) }}'
      register: kubelet_mended

    - name: Restart the pods of CoreDNS that have no resolver
      restart_sandboxes: { made_with: resolv-conf }
      register: kubelet_pods

    - name: Verify the node
      verify_mended_node:
        timeout: '{{ ready_timeout }}'
      when: kubelet_mended is changed or kubelet_pods is changed

    - import_role: { name: hooks, tasks_from: after_return }

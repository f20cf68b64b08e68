# Take backups out of the static pod folder, where kubelet loads them as pods.
#
# For a control plane that ignores edits to its manifest, because kube-apiserver.yaml.bak defines the same pod.
# The copy goes into the journal, and a rollback puts it back. A pod is restarted only if it ran from the copy.

- name: Check every host
  hosts: all
  validate_argspec: quarantine-stray-manifests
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
        prompt: Move these files into the journal?

- name: Repair the hosts, one at a time
  hosts: all
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }

    - import_role: { name: hooks, tasks_from: before_drain }

    - name: Keep kubelet stopped until this block ends
      block:
        - name: Move the second manifests into the journal
          quarantine_manifests:
          register: strays

    - name: Wait until those pods run as their manifests say
      static_pods:
        components: '{{ strays.pods }}'
      when: strays.pods | length > 0

    - import_role: { name: hooks, tasks_from: after_return }

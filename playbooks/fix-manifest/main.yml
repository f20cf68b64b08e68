# Mend the manifest of an API server, a controller-manager, a scheduler or an etcd that does not start.
#
# Rebuilds a manifest that is deleted or does not parse, takes out the flags, feature gates and admission plugins that the
# component rejects, and mounts the files that its flags name. It works with the API down, and mends kubeadm-config too
# once the API is back. It never removes a flag that guards something, such as encryption or auditing.

- name: Check every host
  hosts: all
  validate_argspec: fix-manifest
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - import_role: { name: preflight }

    - name: Check that the manifests can be mended
      mend_manifests: { etcd_data_dir: '{{ etcd_data_dir | default(omit) }}', preflight: true }

    - name: Show the plan and ask
      confirm:
        prompt: Mend these manifests?

- name: Mend the control planes, one at a time
  hosts: nodemend_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }

    - import_role: { name: hooks, tasks_from: before_drain }

    - name: Mend the manifests, and wait until their pods start
      mend_manifests: { etcd_data_dir: '{{ etcd_data_dir | default(omit) }}' }
      register: manifests

    - import_role: { name: hooks, tasks_from: after_return }

# Only now, since etcd may have needed several of those hosts for its quorum.
- name: Verify the repair
  hosts: nodemend_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Wait until the control plane is healthy
      static_pods: { components: '{{ manifests.pods }}' }
      when: manifests.pods | length > 0 and not ansible_check_mode

    - name: Wait until the controller-manager and the scheduler are at work
      wait_for_leaders: { components: '{{ manifests.pods }}' }
      when: manifests.pods | length > 0

    - name: Make the same edits in kubeadm-config
      mend_kubeadm_config:

# Set or remove flags, volumes and feature gates of the control plane, and settings of kubelet and kube-proxy.
#
# One node at a time, and a component that does not come back is put back by itself. The settings also go into
# kubeadm's ConfigMaps, so that they outlast upgrades. `nodemend drift reconfigure` reports a node that differs.

- name: Check every host
  hosts: all
  validate_argspec: reconfigure
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_role: { name: preflight }
      vars: { preflight_required_group: '' }

    - import_tasks: gather-settings.yml

    - name: Find out whether the node differs
      preview_tasks: change-node.yml

    - name: Refuse settings that would not work
      fail:
        msg: '{{ tasks_preview.error }}'
      when: tasks_preview.error is defined

    # It changes nothing there. An earlier run may have broken off while one of them was down.
    - name: Check that the components which have the settings work
      import_tasks: change-node.yml
      when: not tasks_preview.would_change

    - import_role: { name: availability, tasks_from: restart }
      when: tasks_preview.would_change and reconfigure_components | intersect(['etcd', 'kube-apiserver']) is truthy

    - name: Sort the hosts
      group_by:
        key: "reconfigure_{{ 'alike' if not tasks_preview.would_change else 'control_planes' if kubeadm_node.serves_others else 'workers' }}"
      changed_when: false

    - name: Show the plan and ask
      confirm:
        prompt: Change these settings?

- name: Change the control planes, one at a time
  hosts: reconfigure_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: change-batch.yml

- name: Change the workers
  hosts: reconfigure_workers
  serial: '{{ batch }}'
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: change-batch.yml

- name: Change the cluster's ConfigMaps
  hosts: all
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodes: "{{ ansible_play_hosts | map('extract', hostvars, 'reconfigure_node') | list }}"
  tasks:
    - name: Record the settings for upgrades and new nodes
      kubeadm_settings: { nodes: '{{ nodes }}', partial: '{{ ansible_limit is defined }}' }
      run_once: true

    - import_tasks: change-kube-proxy.yml
      when: (kube_proxy_config or kube_proxy_feature_gates) is truthy and inventory_hostname == ansible_play_hosts[0]

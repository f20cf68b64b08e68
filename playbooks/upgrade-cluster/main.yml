# Upgrade Kubernetes with kubeadm, one minor version at a time, and keep what has been edited by hand.
#
# With --check it answers what would break. The control planes go one by one, and then each node's kubelet, drained.
# An upgrade that broke off, this one or one by hand, is finished by running it again.

- name: Check every host
  hosts: all
  validate_argspec: upgrade-cluster
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_role: { name: preflight }
      vars: { preflight_required_group: '' }

    - name: Read the versions of each node
      upgrade_status:
      register: upgrade_host

    - name: Work out the way to that version
      plan_upgrade:
        version: '{{ version }}'
        hosts: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, 'upgrade_host'))) }}"
        package_repository: '{{ package_repository | default(omit) }}'
        binaries_dir: '{{ binaries_dir | default(omit) }}'
        allow_installer: '{{ allow_installer | default(omit) }}'
      register: upgrade

    - name: Sort the hosts
      group_by:
        key: upgrade_planned
      changed_when: false

    - name: Find out what would break
      import_tasks: check.yml
      when: upgrade.steps is truthy

    - name: Show the plan and ask
      confirm:
        prompt: Upgrade the cluster? This cannot be rolled back.

- name: Prepare the cluster
  hosts: "{{ hostvars[groups.upgrade_planned[0]].upgrade.steps | map(attribute='control_planes') | flatten }}"
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock
      cluster_lock:
      run_once: true

    - import_role: { name: maintenance, tasks_from: window }

    # An upgrade is no reason to delete older backups.
    - name: Back up etcd and a control plane's files
      cluster_backup:
        dest: '{{ backup_dir | default(omit) }}'
        recipients: '{{ backup_recipient | default(omit) }}'
        keep: 100000

    - name: Move into kubeadm-config the edits that all control planes share
      keep_edits:
        checked: "{{ ansible_play_hosts | map('extract', hostvars, 'upgrade_checked') | list }}"
      run_once: true

- import_playbook: one-version.yml
  loop: '{{ hostvars[groups.upgrade_planned[0]].upgrade.steps }}'

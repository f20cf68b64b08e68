# The new programs are asked themselves, so a check fetches them too. Only their images stay on the host.

- name: Check that doctor finds no error, apart from a half-done upgrade
  check_health:
    skip: [unfinished-upgrade, version-skew, pending-restart, left-behind]
    timeout: '{{ 120 if upgrade.under_way else 0 }}'
  when: "'doctor' not in skip_checks"

- name: Check the nodes that have yet to be upgraded
  when: own_versions is truthy
  vars:
    own_versions: "{{ upgrade.steps | selectattr('hosts', 'contains', inventory_hostname) | map(attribute='version') | list }}"
  block:
    - name: Fetch kubeadm and kubelet of each version
      fetch_release:
        version: '{{ item }}'
        newest: '{{ version }}'
        package_repository: '{{ package_repository | default(omit) }}'
        binaries_dir: '{{ binaries_dir | default(omit) }}'
      loop: '{{ own_versions }}'
      check_mode: false

    - name: Pull the images of each version
      pull_release_images: { version: '{{ item }}', upgrade: '{{ upgrade }}' }
      loop: '{{ own_versions }}'
      check_mode: false

    - name: Check flags, feature gates, removed APIs, the runtime and etcd, and find the edits to keep
      check_upgrade: { upgrade: '{{ upgrade }}', skip: '{{ skip_checks }}' }
      register: upgrade_checked

    # A pod that an earlier run has evicted may still be starting.
    - import_role: { name: drain, tasks_from: check }
      vars:
        drain_budgets_within: "{{ omit if 'budgets' in skip_checks else 30 }}"

    - import_role: { name: availability, tasks_from: restart }
  always:
    - name: Delete the fetched programs
      drop_releases:
      check_mode: false

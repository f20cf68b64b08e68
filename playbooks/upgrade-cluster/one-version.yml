# `play_item` is a step of the plan. No kubelet may be newer than any API server, so all of those go first.

- name: Fetch {{ play_item.version }}
  hosts: '{{ play_item.hosts }}'
  validate_argspec: upgrade-cluster
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Fetch kubeadm and kubelet
      fetch_release:
        version: '{{ play_item.version }}'
        newest: '{{ version }}'
        package_repository: '{{ package_repository | default(omit) }}'
        binaries_dir: '{{ binaries_dir | default(omit) }}'

    - name: Pull the images
      pull_release_images: { version: '{{ play_item.version }}', upgrade: '{{ upgrade }}' }

- name: Upgrade the control planes to {{ play_item.version }}, one at a time
  hosts: '{{ play_item.control_planes }}'
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock
      cluster_lock:

    - import_role: { name: maintenance, tasks_from: window }

    - import_role: { name: hooks, tasks_from: before_drain }

    - name: Keep the node cordoned until its control plane works
      block:
        # kubelet may use its own node's API server. While that is away, the others take the node's pods for dead.
        - import_role: { name: drain }
          when: upgrade.cluster.nodes | selectattr('apiServer', 'defined') | list | length > 1

        - import_role: { name: availability, tasks_from: restart }

        - name: Run kubeadm upgrade, and wait for the control plane
          kubeadm_upgrade:
            version: '{{ play_item.version }}'
            apply: "{{ inventory_hostname == play_item.applies | default('') }}"
            ignore_preflight_errors: '{{ upgrade_ignore_preflight_errors | default(omit) }}'

        - name: Wait until every etcd member is healthy
          etcd_quorum:

        - import_role: { name: verify, tasks_from: leader }

        - import_role: { name: hooks, tasks_from: after_return }

    - name: Wait for kube-proxy and CoreDNS
      wait_for_addons: { version: '{{ play_item.version }}' }
      when: inventory_hostname == ansible_play_hosts_all[-1]

- name: Upgrade kubelet to {{ play_item.version }} on the control planes, etcd hosts and balancers, one at a time
  hosts: '{{ play_item.singly }}'
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: upgrade-batch.yml

- name: Upgrade the workers to {{ play_item.version }}
  hosts: '{{ play_item.workers }}'
  serial: '{{ batch }}'
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_tasks: upgrade-batch.yml

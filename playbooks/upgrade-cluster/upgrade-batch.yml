- name: Take the cluster's lock
  cluster_lock:
  run_once: true

- import_role: { name: maintenance, tasks_from: window }

- import_role: { name: hooks, tasks_from: before_drain }

- name: Keep the node cordoned until it works
  block:
    - import_role: { name: drain }

    # A new kubelet may restart the static pods.
    - import_role: { name: availability, tasks_from: restart }

    - name: Have kubeadm write kubelet's configuration
      kubeadm_upgrade:
        version: '{{ play_item.version }}'
        ignore_preflight_errors: '{{ upgrade_ignore_preflight_errors | default(omit) }}'
      when: inventory_hostname not in play_item.control_planes

    - name: Install kubeadm, kubelet and kubectl
      install_release:
        version: '{{ play_item.version }}'
        newest: '{{ version }}'
        package_repository: '{{ package_repository | default(omit) }}'
        binaries_dir: '{{ binaries_dir | default(omit) }}'

    - name: Restart kubelet
      upgrade_kubelet: { version: '{{ play_item.version }}' }

    - import_role: { name: verify }

    - import_role: { name: hooks, tasks_from: after_return }

- name: Record that the node is done
  finish_upgrade:

- name: Delete the fetched programs
  drop_releases:

- import_role: { name: maintenance, tasks_from: settle }

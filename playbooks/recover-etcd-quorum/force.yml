- import_role: { name: recovery, tasks_from: stop }

- name: Copy every member's data
  etcd_backup: { method: offline }
  when: inventory_hostname in etcd.with_data

# Only now can nothing change any more.
- import_tasks: look-again.yml
  vars: { look_name: Find the freshest member }
  when: not ansible_check_mode

- name: Force a new cluster on the freshest member
  when: inventory_hostname == etcd.freshest
  block:
    - name: Start it as the only member
      start_etcd: { force_new_cluster: true }

    - name: Wait until it has a quorum by itself
      wait_for_etcd:

    # Left in, the flag would throw out the others at its next start.
    - name: Stop it again
      static_pods: { components: [etcd], state: stopped }

    - name: Start it without force-new-cluster
      start_etcd:

    - name: Wait until it has its quorum again
      wait_for_etcd:

- import_tasks: look-again.yml
  vars: { look_name: Read the list of members back }
  when: not ansible_check_mode

- name: Take the cluster's lock
  cluster_lock:
  run_once: true

- import_role: { name: maintenance, tasks_from: window }
  when: pending.needed

- import_role: { name: hooks, tasks_from: before_drain }
  when: pending.needed

- name: Keep the node cordoned until it is back
  vars:
    node_name: '{{ kubeadm_node.name }}'
  block:
    - import_role: { name: drain }
      when: kubeadm_node.joined

    - import_role: { name: availability }
      when: pending.needed

    - name: Record which kernel is expected
      expect_boot:
        kernel: '{{ pending.kernel }}'
      when: pending.needed

    - name: Reboot
      reboot:
        msg: 'nodemend: {{ pending.reason }}'
        reboot_timeout: '{{ reboot_timeout }}'
      when: pending.needed

    - name: Check the kernel, the required paths and the control plane's pods
      verify_boot:
        kernel: '{{ pending.kernel }}'
        require_paths: '{{ require_paths | default(omit) }}'
      register: boot

    - name: Wait for a Ready heartbeat from this boot
      wait_for_node:
        node: '{{ node_name }}'
        boot_id: '{{ boot.boot_id }}'
      when: kubeadm_node.joined and boot is not skipped

    - name: Wait until every etcd member is healthy
      etcd_quorum:

    - import_role: { name: verify, tasks_from: leader }

    - import_role: { name: hooks, tasks_from: after_return }

- name: Record that the host is done
  finish_boot:

- import_role: { name: maintenance, tasks_from: settle }

- name: Take the cluster's lock
  cluster_lock:
  run_once: true

- name: Keep to the maintenance window
  maintenance_window:
    window: '{{ window }}'
  when: window is defined and pending.needed

- name: Run the tasks for before the drain
  include_tasks: '{{ before_drain | realpath }}'
  when: before_drain is defined and pending.needed

- name: Keep the node cordoned until it is back
  vars:
    node_name: '{{ kubeadm_node.name }}'
  block:
    - import_tasks: drain.yml
      when: kubeadm_node.joined

    - import_tasks: spare-control-plane.yml
      when: pending.needed

    - name: Record which kernel is expected
      expect_boot:
        kernel: '{{ pending.kernel }}'
      when: pending.needed

    - name: Reboot
      reboot:
        msg: 'nodemend: {{ pending.reason }}'
        reboot_timeout: '{{ reboot_timeout | default(omit) }}'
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

    - name: Run the tasks for after the return
      include_tasks: '{{ after_return | realpath }}'
      when: after_return is defined

- name: Record that the host is done
  finish_boot:

- name: Let the workloads settle
  pause:
    seconds: '{{ settle_seconds }}'
  when: settle_seconds | default(0) | int > 0

- name: Take the cluster's lock
  cluster_lock:
  run_once: true

- name: Keep to the maintenance window
  maintenance_window:
    window: '{{ window }}'
  when: window is defined

- name: Run the tasks for before the drain
  include_tasks: '{{ before_drain | realpath }}'
  when: before_drain is defined

- name: Keep the node cordoned until it works
  block:
    - import_tasks: drain.yml
      vars:
        node_name: '{{ kubeadm_node.name }}'
      when: kubeadm_node.joined

    - import_tasks: spare-control-plane.yml

    - name: Change the node, or leave it as it was
      block:
        - name: Run the tasks
          include_tasks: '{{ tasks | realpath }}'

        - meta: flush_handlers

        - import_tasks: verify-node.yml

        - name: Run the tasks for after the return
          include_tasks: '{{ after_return | realpath }}'
          when: after_return is defined
      rescue:
        - block:
            - name: Put the node back
              put_back:
          always:
            - import_tasks: verify-node.yml

        - name: Halt the rollout
          fail:
            msg: >-
              {{ inventory_hostname }} has been put back and works again, and no further host was changed.
              Correct {{ tasks }} and run again.

- name: Let the workloads settle
  pause:
    seconds: '{{ settle_seconds }}'
  when: settle_seconds | default(0) | int > 0

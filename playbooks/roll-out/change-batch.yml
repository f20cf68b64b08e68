- name: Take the cluster's lock
  cluster_lock:
  run_once: true

- import_role: { name: maintenance, tasks_from: window }

- import_role: { name: hooks, tasks_from: before_drain }

- name: Keep the node cordoned until it works
  block:
    - import_role: { name: drain }
      when: kubeadm_node.joined

    - import_role: { name: availability }

    - name: Change the node, or leave it as it was
      block:
        - name: Run the tasks
          include_tasks: '{{ tasks | realpath }}'

        - meta: flush_handlers

        - import_role: { name: verify }

        - import_role: { name: hooks, tasks_from: after_return }
      rescue:
        - name: Put the node back, and verify it even if that fails
          block:
            - name: Put the node back
              put_back:
          always:
            - import_role: { name: verify }

        - name: Halt the rollout
          fail:
            msg: >-
              {{ inventory_hostname }} has been put back and works again, and no further host was changed.
              Correct {{ tasks }} and run again.

- import_role: { name: maintenance, tasks_from: settle }

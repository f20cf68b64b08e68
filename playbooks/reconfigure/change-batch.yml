# A setting may be what keeps the API down.
- name: Take the cluster's lock, if the API answers
  cluster_lock: { optional: true }
  run_once: true

- import_role: { name: maintenance, tasks_from: window }

- import_role: { name: hooks, tasks_from: before_drain }

- import_role: { name: availability, tasks_from: restart }
  when: reconfigure_components | intersect(['etcd', 'kube-apiserver']) is truthy

- name: Change the node, or leave it as it was
  block:
    - import_tasks: change-node.yml

    - import_role: { name: verify }

    - import_role: { name: hooks, tasks_from: after_return }
  rescue:
    - name: Note the reason
      set_fact:
        reconfigure_reason: "{{ ansible_failed_result.results | default([ansible_failed_result]) | select('failed') | map(attribute='msg') | join('\n') }}"

    - name: Put the node back
      put_back:

    - import_role: { name: verify }

    - name: Halt
      fail:
        msg: |-
          {{ inventory_hostname }} has been put back and works again, and no further host was changed.
          {{ reconfigure_reason }}

- import_role: { name: maintenance, tasks_from: settle }

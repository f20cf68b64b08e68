- name: Take back what an earlier try has left
  undo_join:
  when: joining.todo == 'join'

- name: Join, or leave nothing of the node behind
  block:
    - name: Join with a token that lasts for this block
      join_cluster:
        join: '{{ joining }}'
        ignore_preflight_errors: '{{ join_ignore_preflight_errors | default(omit) }}'
  rescue:
    - name: Remove the etcd member, reset the host and delete the Node
      undo_join:

    - name: Halt
      fail:
        msg: |-
          {{ inventory_hostname }} could not join, and the cluster has nothing left of it.
          {{ ansible_failed_result.msg }}

- name: Find out what the host is now
  node_info:

- import_role: { name: verify }
  vars: { ready_timeout: '{{ join_timeout }}' }

- name: Record that the node is done
  finish_joining:

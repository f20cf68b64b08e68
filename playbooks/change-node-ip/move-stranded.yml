- name: Take the cluster's lock, if the API answers
  cluster_lock: { optional: true }
  # Where etcd needs a bridge, no API server can answer.
  when: ip_stranded | length > 0 and not ip_mapping.bridge
  run_once: true

- name: Back up etcd
  etcd_backup:
    name: 'before-move-{{ ip_mapping.id }}'
  when: ip_mapping.pairs | selectattr('controlPlane') | list | length > 0

- import_role: { name: hooks, tasks_from: before_drain }
  when: stranded

- name: Move them together, and restore etcd's quorum
  import_tasks: restore-etcd-quorum.yml
  when: ip_stranded | length > 0

- name: Finish each of them
  when: stranded
  block:
    - name: Drop the old address from etcd's peer certificate
      addresses_in_certificates: { mapping: '{{ ip_mapping }}' }

    - name: Wait for the control plane
      static_pods:

- import_role: { name: hooks, tasks_from: after_return }
  when: stranded

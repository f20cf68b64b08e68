# Replace the service-account tokens that the current key did not sign.
#
# For pods that get "Unauthorized" from the API after sa.key has changed, as with a second `kubeadm init` on old etcd
# data. Only stale Secrets are reissued, and only pods that hold a stale token are recreated. No key is touched.

- name: Check every host
  hosts: all
  validate_argspec: refresh-sa-tokens
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - import_role: { name: preflight }
      vars:
        preflight_required_group: nodemend_api_servers

    - name: Read the ids of the service-account keys
      token_keys:
      register: token_keys

    - name: Require that each control plane accepts what the others sign
      assert:
        that: >-
          groups.nodemend_api_servers | map('extract', hostvars, ['token_keys', 'signing']) | flatten
          | difference(token_keys.accepted) | length == 0
        fail_msg: The control planes have different service-account keys. Copy the right sa.key and sa.pub to all of them first.
        quiet: true
      when: kubeadm_node.control_plane

    - name: Find the pods that hold a stale token
      pods_with_stale_tokens:
        accepted: >-
          {{ groups.nodemend_api_servers | map('extract', hostvars, ['token_keys', 'accepted']) | flatten | unique | list }}
      register: token_pods

    - name: Show the plan and ask
      confirm:
        prompt: Reissue these tokens and recreate these pods?

- name: Make sure that the control planes run with the keys on their disks
  hosts: nodemend_api_servers
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }

    - import_role: { name: hooks, tasks_from: before_drain }

    - name: Restart what is older than its keys
      static_pods:
        components: [kube-apiserver, kube-controller-manager]

    - import_role: { name: hooks, tasks_from: after_return }

- name: Reissue the Secrets, and bring back the network
  hosts: all
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Reissue the stale token Secrets
      reissue_token_secrets:
      run_once: true

    - name: Recreate the pods of kube-proxy and the CNI
      recreate_pods:
        node: '{{ kubeadm_node.name }}'
        uids: '{{ token_pods.uids }}'
        network: true
      when: token_pods.uids | length > 0

- name: Recreate the other pods, one node at a time
  hosts: all
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_role: { name: hooks, tasks_from: before_drain }
      when: token_pods.uids | length > 0

    - name: Recreate the pods that hold a stale token
      recreate_pods:
        node: '{{ kubeadm_node.name }}'
        uids: '{{ token_pods.uids }}'
        network: false
        delete_emptydir_data: '{{ delete_emptydir_data }}'
      when: token_pods.uids | length > 0

    - import_role: { name: hooks, tasks_from: after_return }
      when: token_pods.uids | length > 0

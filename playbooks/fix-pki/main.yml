# Make a certificate, key or kubeconfig again that is lost, damaged or from another CA.
#
# Covers what kubeadm issues for the control plane, and kubelet's kubeconfig and client certificate on any node. Each comes
# from the CA that the cluster already has, and no key leaves its host. It works with the API down. It never makes a new CA
# or service-account key.

- name: Mend the files
  hosts: all
  validate_argspec: fix-pki
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - import_role: { name: preflight }
      vars: { preflight_required_group: '' }

    - name: Check that the files can be made again
      mend_credentials: { node_name: '{{ node_name | default(omit) }}', preflight: true }

    - name: Show the plan and ask
      confirm:
        prompt: Make these files again?

    # On every host before any wait, since an etcd member needs its peers' certificates too.
    - name: Make the files, and restart what has ended for lack of them
      mend_credentials: { node_name: '{{ node_name | default(omit) }}' }
      register: credentials
      throttle: 1

    - name: List the hosts that have new files
      group_by: { key: nodemend_mended }
      when: credentials is changed
      changed_when: false

- name: Restart what still runs without them, one host at a time
  hosts: nodemend_mended
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }

    - import_role: { name: hooks, tasks_from: before_drain }

    - name: Check that etcd keeps its quorum without this member
      etcd_quorum: { without_this_member: true, allow_downtime: true }
      when: credentials.restarts_etcd

    - name: Restart the pods that are older than their files, and wait until they are healthy
      static_pods: { components: '{{ credentials.pods }}' }
      when: credentials.pods | length > 0

    - import_role: { name: hooks, tasks_from: after_return }

- name: Verify the repair
  hosts: nodemend_mended
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Log in with each new kubeconfig
      verify_kubeconfigs: { paths: '{{ credentials.kubeconfigs }}' }
      register: login
      when: credentials.kubeconfigs | length > 0 and not ansible_check_mode

    - name: Wait until the node is Ready
      wait_for_node: { node: '{{ kubeadm_node.name }}', timeout: 120 }
      when: credentials.kubelet and login.answered | default(false)

    - name: Wait until the controller-manager and the scheduler are at work
      wait_for_leaders: { components: '{{ credentials.pods }}' }
      when: credentials.pods | length > 0

    - name: Fetch pod logs through the API server
      verify_logs:
      when: "'kube-apiserver' in credentials.pods"

# Sign the cluster's CAs again with the same keys, also when they have expired and the cluster is down for it.
#
# Covers the CAs of the cluster, the front proxy and etcd, every copy of them on the hosts and in the cluster, and the
# certificates that have expired with them. What they have issued stays valid, and no key leaves its host. The control
# planes are restarted one at a time, then the kubelets, and then the pods of kube-proxy, the CNI and DNS.

- name: Renew the files
  hosts: all
  validate_argspec: renew-ca
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    # A worker that was away can catch up alone.
    - import_role: { name: preflight }
      vars:
        preflight_required_group: ''

    - name: Check that each kubelet has a certificate to renew
      kubelet_renewal_request: { preflight: true }

    - name: Have each CA signed where its key is
      sign_cas: { cas: '{{ cas }}', valid_days: '{{ ca_valid_days }}' }
      register: signed_cas

    - name: Show the plan and ask
      confirm:
        prompt: Renew these CAs, and restart what uses them?

    - name: Replace every copy of the CAs
      cas_in_files: { certificates: '{{ signed_cas.certificates }}' }

    - import_role: { name: certificates }

- name: Restart the etcd members that an expired CA has cut off
  hosts: nodemend_control_planes
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }

    - name: Restart etcd where it accepts no client
      restart_cut_off_etcd:
      throttle: 1

- name: Restart the control planes, one at a time
  hosts: nodemend_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_role: { name: certificates, tasks_from: restart }

- name: Restart the kubelets
  hosts: all
  serial: [1, 25%]
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }

    - name: Restart kubelet if it is older than its CA
      restart_stale_kubelet:

- name: Give the cluster's pods the new CA
  hosts: all
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }

    - import_tasks: pods.yml

- name: Verify the repair
  hosts: all
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Wait until every etcd member is healthy
      etcd_quorum:

    - name: Wait until each node is Ready
      wait_for_node: { node: '{{ kubeadm_node.name }}', timeout: '{{ ready_timeout }}' }
      when: kubeadm_node.joined

    - name: Fetch pod logs through each API server
      verify_logs:

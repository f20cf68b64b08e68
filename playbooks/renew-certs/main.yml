# Renew the certificates that have expired or soon will, also when the cluster is already down for it.
#
# Covers the certificates of the control plane and etcd, those in kubeconfigs and each kubelet's client certificate. Any
# host of the inventory that has a CA's key signs for the others, and what none can sign is listed. CAs and the
# service-account key are never replaced. The control planes and etcd hosts are restarted one at a time.

- name: Renew the files
  hosts: all
  validate_argspec: renew-certs
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - import_role: { name: preflight }

    - name: Check that the CAs can sign
      renew_certificates: { within_days: '{{ renew_within_days }}', preflight: true }

    - name: Check that each kubelet has a certificate to renew
      kubelet_renewal_request: { preflight: true }

    - name: Show the plan and ask
      confirm:
        prompt: Renew these certificates?

    # On every control plane before any restart, since an etcd member needs its peers' certificates to be valid too.
    - name: Renew the control plane's certificates
      renew_certificates: { within_days: '{{ renew_within_days }}' }
      register: renewed

    - name: Make a new key for each kubelet that is due
      kubelet_renewal_request: { within_days: '{{ renew_within_days }}' }
      register: renew_kubelet

    - name: Have it signed where the CA's key is
      sign_kubelet_renewal: { request: '{{ renew_kubelet.request }}' }
      register: renew_signed
      when: renew_kubelet.request is defined

    - name: Give kubelet its new certificate
      kubelet_client_certificate: { certificate: '{{ renew_signed.certificate | default(omit) }}' }

- name: Restart the control planes, one at a time
  hosts: nodemend_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the cluster's lock, if the API answers
      cluster_lock: { optional: true }

    - import_role: { name: hooks, tasks_from: before_drain }

    - name: Wait until every etcd member is healthy
      etcd_quorum:

    - name: Restart etcd, and check the certificates that it serves
      static_pods:
        components: [etcd]
        restart: '{{ renewed.etcd }}'

    - name: Restart what is older than its certificates, and check what it serves
      static_pods:

    - import_role: { name: hooks, tasks_from: after_return }

- name: Verify the repair
  hosts: nodemend_control_planes
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Wait until every etcd member is healthy
      etcd_quorum:

    - name: Recreate the other pods that mount a renewed file
      recreate_stale_pods:
      throttle: 1

    - name: Fetch pod logs through each API server
      verify_logs:

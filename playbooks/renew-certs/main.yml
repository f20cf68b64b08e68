# Renew the certificates that have expired or soon will, also when the cluster is already down for it.
#
# Covers the certificates of the control plane and etcd, those in kubeconfigs and each kubelet's client certificate. Any
# host of the inventory that has a CA's key signs for the others, and what none can sign is listed. The CAs
# themselves are left to renew-ca. The control planes and etcd hosts are restarted one at a time.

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

    - import_role: { name: certificates }

- name: Restart the control planes, one at a time
  hosts: nodemend_control_planes
  serial: 1
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_role: { name: certificates, tasks_from: restart }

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

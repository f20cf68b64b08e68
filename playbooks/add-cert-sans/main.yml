# Add names and addresses to the certificate of every API server, and to kubeadm-config.
#
# With a name in the certificates and the kubeconfigs, the next change of address is cheaper. Nothing is restarted:
# an API server reloads its certificate.

- name: Add names to the API servers' certificates
  hosts: all
  validate_argspec: add-cert-sans
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    nodemend_can_leave_out_hosts: true
  tasks:
    - name: Check that each certificate can be reissued
      api_server_sans: { sans: '{{ sans }}', preflight: true }

    - name: Check that kubeadm-config can be edited
      kubeadm_config_sans: { sans: '{{ sans }}', preflight: true }
      run_once: true

    - name: Show the plan and ask
      confirm:
        prompt: Add these names?

    - name: Reissue the certificates, and wait until they are served
      api_server_sans: { sans: '{{ sans }}' }
      throttle: 1

    - name: Add the names to kubeadm-config, so that new control planes get them
      kubeadm_config_sans: { sans: '{{ sans }}' }
      run_once: true

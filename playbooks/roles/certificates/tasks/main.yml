# Renews the certificates that expire within `renew_within_days`. restart.yml then brings them into force.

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

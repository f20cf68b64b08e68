- name: Make a new key for each kubelet whose certificate expires within 60 days
  kubelet_renewal_request:
    within_days: 60
  register: renewal

- name: Have it signed where the CA's key is
  sign_kubelet_renewal:
    request: '{{ renewal.request }}'
  register: signed
  when: renewal.request is defined

- name: Give kubelet its new certificate
  kubelet_client_certificate:
    certificate: '{{ signed.certificate | default(omit) }}'

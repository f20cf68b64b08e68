- name: Read the cluster's CA certificate
  slurp:
    src: /etc/kubernetes/pki/ca.crt
  register: ca

- name: Print it
  debug:
    msg: '{{ ca.content | b64decode }}'

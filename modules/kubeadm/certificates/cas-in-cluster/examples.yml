- name: Publish the CA that sign_cas has renewed
  cas_in_cluster:
    certificates: '{{ signed.certificates }}'
  run_once: true
